"""A few texts and many go through different libraries, which must agree."""

import sys
import unicodedata

import numpy as np
import polars as pl
import pytest

from moodline.posts import parts, strings

EVERY = "".join(chr(code) for code in range(sys.maxunicode + 1) if not 0xD800 <= code < 0xE000)
SETTLED = list(parts.UNSETTLED.sub("", EVERY))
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
