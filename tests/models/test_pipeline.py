"""A post scores the same alone, when it takes the short path, as in a crowd."""

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import moodline
from moodline.models import language
from moodline.models.lexicons import ratings
from moodline.models.preparation import has_content, prepare, with_content

PIECES = [
    *("RT ", "@ana", "@ana@example.social", ".bsky.social", ":", "http://", "HTTPS://x", "www."),
    *("<url>", "[link]", "#", "_", "StayHome", "NHSHeroes", "sooooo", "a" * 17, "!!!", "…", "´"),
    *("the ", "and ", "pero ", "muy ", "je ne suis pas ", "ich bin ", "good", "mal", "ß", "µ", "É"),
    *(":)", ";-d", ":/", "<3", "'", "19", "😷", "👍🏽", "❤️", "&amp;", "&#x30C4;", "Ã±", "\\n"),
    *(" ", " ", " ", "\n", "\xa0", "\x1c", "\u200b"),
]
posts = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
batches = st.lists(posts, min_size=20, max_size=40)


@settings(max_examples=15)
@given(batches)
def test_scores_are_the_same_alone_and_together(texts):
    model = moodline.load("fast")
    assert pl.concat(model.predict([text]) for text in texts).equals(model.predict(texts))


@settings(max_examples=15)
@given(batches)
def test_each_step_is_the_same_alone_and_together(texts):
    prepared = prepare(pl.Series(texts))
    assert [prepare(pl.Series([text])).item() for text in texts] == prepared.to_list()
    alone = [language.detect(pl.Series([text])).item() for text in prepared]
    assert alone == language.detect(prepared).to_list()
    assert with_content(texts).tolist() == has_content(pl.Series(texts)).to_list()


def test_a_run_of_links_is_no_trap_for_backtracking():
    assert with_content(["http://" * 400 + " 1"]).tolist() == [True]


def test_a_repeated_text_is_answered_in_every_place():
    texts = ["so good", None, "SO good", "awful", "so good", ""]
    scores = moodline.load("fast").predict(texts)
    assert scores["label"].to_list() == ["positive", None, "positive", "negative", "positive", None]


def test_a_lexicon_rates_a_long_post_in_pieces():
    first, second = "good " * 999 + "good.", " awful"
    *apart, whole = ratings("vader", pl.Series([first, second, first + second]))
    assert whole == sum(apart) / 2
