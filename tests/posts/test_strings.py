"""A few texts and many go through different libraries, which must agree."""

import sys
import unicodedata

import numpy as np
import polars as pl
import pytest

from moodline.posts import strings

EVERY = "".join(chr(code) for code in range(sys.maxunicode + 1) if not 0xD800 <= code < 0xE000)
SETTLED = list(strings.UNSETTLED.sub("", EVERY))
CLASSES = [rf"\p{{{name}}}" for name in ("L", "Ll", "Lu", "Cc", "Cf", "So", "Latin")]


@pytest.mark.parametrize("pattern", [*CLASSES, r"\w", r"\s", r"(?-u:\b)", "(?i:[a-z])"])
def test_the_libraries_agree_on_each_settled_character(pattern):
    few, many = (strings.contains(texts, pattern) for texts in (SETTLED, pl.Series(SETTLED)))
    assert few.any()
    assert np.array(SETTLED)[few != many].tolist() == []


@pytest.mark.parametrize("form", ["NFC", "NFKC"])
def test_they_agree_on_normal_forms_and_case(form):
    few, many = (
        strings.lowercase(strings.normalize(texts, form)) for texts in (SETTLED, pl.Series(SETTLED))
    )
    assert few == many.to_list()


def test_the_characters_that_skip_normalising_need_none():
    skipped = pl.Series([EVERY]).str.extract_all(f"[{strings.ALWAYS_NORMAL}]").item()
    assert skipped.str.normalize("NFKC").equals(skipped)
    assert not any(map(unicodedata.combining, skipped))


@pytest.mark.parametrize("size", [0, 1, 17, 1025, 20_001])
def test_parts_come_back_whole_and_in_order(size):
    texts = pl.Series("text", [f"No. {number}" for number in range(size)], pl.String)
    assert strings.rewritten(texts, strings.lowercase).equals(texts.str.to_lowercase())
    digits = strings.measured(texts, lambda part: strings.count(part, "[0-9]"))
    assert digits.tolist() == [len(str(number)) for number in range(size)]


@pytest.mark.parametrize(
    ("texts", "kind"),
    [(["año 😷"], list), (["a" * 5000], pl.Series), (["ツ"], pl.Series), ([None], pl.Series)],
)
def test_only_short_and_settled_texts_meet_the_library_that_backtracks(texts, kind):
    given = pl.Series(texts, dtype=pl.String)
    assert strings.measured(given, lambda part: np.array([isinstance(part, kind)])).all()
