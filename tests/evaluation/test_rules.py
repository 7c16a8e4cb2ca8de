import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import moodline
from moodline.evaluation.rules import _thresholded, label_origin
from moodline.labelling.audits import match_audit


@pytest.fixture(scope="module")
def scored(example):
    return moodline.score(example, "fast").drop_nulls("label")


@pytest.mark.parametrize(
    ("name", "kind", "title"),
    [("vader", "rule", "VADER"), ("textblob", "rule", "TextBlob"), ("default", "model", "default")],
)
def test_the_maker_of_the_labels_is_named(scored, name, kind, title):
    labels = moodline.load(name).predict(scored["text"])["label"]
    origin = label_origin(scored["text"], labels.replace({"negative": "7", "positive": "0"}))
    assert (origin.kind, origin.name) == (kind, title)
    assert title in origin.sentence


def test_other_thresholds_and_some_corrections_do_not_hide_a_lexicon(scored):
    polarity = moodline.load("vader").predict(scored["text"])["polarity"].to_numpy()
    labels = np.digitize(polarity, [-0.8, -0.1, 0.1, 0.8])
    labels[::12] = 2
    assert label_origin(scored["text"], pl.Series(labels)).name == "VADER"


def test_agreeing_with_a_lexicon_on_easy_posts_is_no_sign():
    texts = [f"{opinion} number {n}" for n in range(100) for opinion in ("I love", "I hate")]
    origin = label_origin(pl.Series(texts), pl.Series(["positive", "negative"] * 100))
    assert (origin.agreement["vader"], origin.kind, origin.sentence) == (1, None, None)


def test_lopsided_labels_that_nothing_predicts_are_no_sign(scored):
    labels = np.random.default_rng(0).random(scored.height) < 0.05
    assert label_origin(scored["text"], pl.Series(labels)).kind is None


def test_a_file_that_names_its_sources_is_believed():
    sources = pl.Series(["rule", "person", "rule", "model"])
    origin = label_origin(sources, sources, sources)
    assert origin.kind == "rule"
    assert "2 from a rule and 1 from a model" in origin.sentence


def test_a_lexicons_labels_are_no_audit(scored):
    audit = scored.select("id", moodline.load("vader").predict(scored["text"])["label"])
    with pytest.raises(moodline.MoodlineError, match="follow VADER"):
        match_audit(audit, scored)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 2)), min_size=1, max_size=12))
def test_the_thresholds_are_the_best_there_are(pairs):
    scores, truth = np.array(pairs).T
    present = np.unique(truth)
    order = present[np.argsort([scores[truth == each].mean() for each in present])]
    best = max(
        (order[(scores[:, None] >= np.array(cuts)).sum(axis=1)] == truth).sum()
        for cuts in itertools.combinations_with_replacement(range(7), len(order) - 1)
    )
    assert (_thresholded(scores, truth) == truth).sum() == best
