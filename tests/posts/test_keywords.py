import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from moodline.posts.keywords import mentions
from moodline.sources.collectors.keywords import Keywords

PIECES = [
    "tram",
    "TRÁM",
    "año",
    "ano",
    "n\u0303",
    "電車",
    "'",
    "’",
    "#",
    "ß",
    "ﬁ",
    "fi",
    "🚋",
    "_",
    "1",
]


def found(text, *terms):
    return pl.select(mentions(pl.lit(text), terms)).item()


def test_whole_words_outside_links():
    assert found("¡El TRANVÍA!", "bus", "tranvia")
    assert found("I don’t know", "don't")
    assert found("a trampoline", "tram*")
    assert not found("a trampoline", "tram")
    assert not found("see https://example.org/tram", "tram")


@given(
    st.lists(st.sampled_from([*PIECES, " ", "\n", "."])).map("".join),
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=2).map(" ".join),
    st.sampled_from(["", "*"]),
)
def test_a_stream_and_a_file_are_filtered_alike(text, term, ending):
    assert Keywords(f'"{term}{ending}"').match(text) == found(text, term + ending)
