import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from moodline.models import lookup

numbers = st.integers(-20, 20) | st.integers(-(2**63), 2**63 - 1)


def places(known, asked):
    return [known.index(each) + 1 if each in known else 0 for each in asked]


@given(st.lists(numbers, unique=True), st.lists(numbers))
def test_numbers_are_found_where_they_stand(known, others):
    found = lookup.Numbers(np.array(known, np.int64)).places(np.array(known + others, np.int64))
    assert found.tolist() == places(known, known + others)


@given(st.lists(st.text(), unique=True), st.lists(st.text()))
def test_few_words_and_many_are_found_alike(known, others):
    words, asked = lookup.Words(known), known + others
    assert words.places(asked).tolist() == places(known, asked)
    assert words.places(pl.Series(asked, dtype=pl.String)).tolist() == places(known, asked)
