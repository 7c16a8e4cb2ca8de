import numpy as np
import polars as pl
import pytest

from moodline.posts import parts, strings


@pytest.mark.parametrize("size", [0, 1, 17, 1025, 20_001])
def test_parts_come_back_whole_and_in_order(size):
    texts = pl.Series("text", [f"No. {number}" for number in range(size)], pl.String)
    assert parts.rewritten(texts, strings.lowercase).equals(texts.str.to_lowercase())
    digits = parts.measured(texts, lambda part: strings.count(part, "[0-9]"))
    assert digits.tolist() == [len(str(number)) for number in range(size)]


@pytest.mark.parametrize(
    ("texts", "kind"),
    [(["año 😷"], list), (["a" * 5000], pl.Series), (["ツ"], pl.Series), ([None], pl.Series)],
)
def test_only_short_and_settled_texts_meet_the_library_that_backtracks(texts, kind):
    given = pl.Series(texts, dtype=pl.String)
    assert parts.measured(given, lambda part: np.array([isinstance(part, kind)])).all()
