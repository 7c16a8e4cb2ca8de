import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import moodline
from moodline.study import subjectivity, typical, words
from moodline.study.corpus import Corpus
from moodline.study.own_tables import scored_texts
from moodline.study.terms import COMMON_WORDS, STOP_WORDS

SAD = [f"No hay agua en Villa Ñandú, it is not safe {n} @ana_{n}" for n in range(12)]
GLAD = [f"Qué atención médica, Villa Ñandú {n} #Gracias https://x.com/bo/{n}" for n in range(8)]
POSTS = pl.DataFrame({"text": SAD + GLAD, "label": ["negative"] * 12 + ["positive"] * 8})


def terms(table, **where):
    return table.filter(**where)["term"].to_list()


def test_phrases_keep_their_negations_and_accents():
    table = moodline.words(POSTS)
    assert {"no hay agua", "not safe"} <= set(terms(table, kind="phrase", label="negative"))
    assert terms(table, kind="phrase", label="positive") == ["atención médica"]
    assert terms(table, kind="hashtag") == ["#gracias"]


def test_keywords_are_the_commonest_terms_even_where_classes_share_them():
    table = moodline.words(POSTS, "keywords")
    assert table.filter(term="ñandú")["label", "posts", "share"].rows() == [
        ("negative", 12, 1),
        ("positive", 8, 1),
    ]
    assert not table["term"].str.contains("ana|com|bo").any()


def test_no_phrase_crosses_punctuation_or_cuts_a_name():
    texts = [f"Villa Ñandú {n}" for n in range(20)]
    texts += [f"vecinos de Villa Ñandú. Lluvia {n}" for n in range(3)]
    table = moodline.words(pl.DataFrame({"text": texts, "label": "neutral"}), "keywords")
    assert terms(table, kind="phrase") == ["villa ñandú"]


def test_a_word_may_have_digits():
    posts = pl.DataFrame({"text": [f"2nd dose, N95 {n}" for n in range(3)], "label": "neutral"})
    assert terms(moodline.words(posts, "keywords")) == ["dose", "2nd", "n95", "2nd dose"]


def test_a_pasted_text_is_one_voice_whatever_its_links_and_handles():
    texts = [f"@user{n} buy pumpkins https://t.co/{n}" for n in range(30)]
    posts = pl.concat([POSTS, pl.DataFrame({"text": texts, "label": "positive"})])
    assert "pumpkins" not in terms(moodline.words(posts, "keywords"), kind="word")


def test_lengths():
    table = moodline.words(POSTS, "lengths")
    assert table["label", "posts", "words_median"].rows() == [
        ("negative", 12, 10),
        ("positive", 8, 6),
    ]
    ranges = moodline.words(POSTS, "length_ranges").filter(label="positive")
    assert ranges["words_from", "words_to", "posts"].rows() == [(0, 4, 0), (5, 9, 8), (10, 14, 0)]


def test_the_terms_and_posts_that_set_any_rows_apart():
    corpus, later = Corpus.of(scored_texts(POSTS)), POSTS["label"] == "positive"
    found = words.contrast(corpus, later, ~later)["term"].to_list()
    assert found == ["atención médica", "#gracias"]
    [text] = typical.examples(corpus, later, found)["text"]
    assert text.endswith("#Gracias [link]")


def test_narrowing_gives_what_starting_again_would():
    scored = scored_texts(POSTS)
    fewer = scored.with_columns(
        status=pl.when(pl.int_range(20) % 3 == 0).then(pl.lit("advert")).otherwise("status")
    )
    narrowed = words.tables(Corpus.of(scored).narrowed(fewer), False)
    again = words.tables(Corpus.of(fewer), False)
    assert all(table.equals(again[name]) for name, table in narrowed.items())


def test_no_negation_is_dropped():
    assert not {"no", "not", "never", "ni", "nunca", "sin"} & {*STOP_WORDS, *COMMON_WORDS}


def test_files_and_pandas_tables(example):
    scored = moodline.score(example)
    assert moodline.words(example).equals(moodline.words(scored))
    assert moodline.words(pd.DataFrame(POSTS.to_dicts())).equals(moodline.words(POSTS))
    with pytest.raises(moodline.MoodlineError, match="no table 'clouds'"):
        moodline.words(POSTS, "clouds")


PIECES = [
    "no",
    "vacuna",
    "but",
    "mask",
    "#a",
    "@b",
    "http://c.d/e",
    "😀",
    "…",
    ".",
    ",",
    "\n",
    "\x1f",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map(" ".join)


@given(st.lists(st.tuples(TEXTS, st.sampled_from(["bad", "good"])), min_size=1, max_size=8))
def test_any_texts_give_tables_that_count_every_post(rows):
    scored = scored_texts(pl.DataFrame(rows, ["text", "label"], orient="row"))
    assert moodline.words(scored, "lengths")["posts"].sum() == len(rows)
    effect = moodline.noise(scored, "noise_effect")
    assert effect.filter(pl.col("posts") != "all")["count"].sum() == len(rows)
    assert moodline.topics(scored).is_empty()
    assert subjectivity.of_rows(scored).is_between(0, 1).all()
    table = moodline.aspects(scored, model="fast")
    assert (table["n"] == table["mentions"]).all()
