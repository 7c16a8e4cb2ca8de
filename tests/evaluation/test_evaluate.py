import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import moodline
from moodline import MoodlineError
from moodline.evaluation.evaluate import measure

CLASSES = ["negative", "neutral", "positive"]
TEXTS = [
    "I hate this awful mess",
    "The office opens on Monday at nine",
    "I love this wonderful day",
]


def simulated(seed, posts):
    random = np.random.default_rng(seed)
    truth = np.r_[0, 1, 2, random.integers(3, size=posts - 3)]
    chances = (random.dirichlet([1, 1, 1], posts) + 0.3 * np.eye(3)[truth]).round(1)
    scores = pl.DataFrame(chances, [f"p_{name}" for name in CLASSES], orient="row")
    scores = scores.with_columns(label=pl.Series(CLASSES).gather(chances.argmax(1)))
    return truth, chances, measure(pl.Series(CLASSES).gather(truth), scores, CLASSES)


@given(st.integers(0, 1000), st.integers(4, 60))
def test_figures_match_scikit_learn(seed, posts):
    truth, chances, found = simulated(seed, posts)
    guess = chances.argmax(1)
    by_class = metrics.precision_recall_fscore_support(truth, guess, zero_division=0)
    for figure, values in zip(["precision", "recall", "f1"], by_class, strict=False):
        assert [found["per_class"][name][figure] for name in CLASSES] == pytest.approx(values)
        assert found[f"macro_{figure}"] == pytest.approx(values.mean())
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(truth, guess))
    assert found["roc_auc"] == pytest.approx(metrics.roc_auc_score(np.eye(3)[truth], chances))
    assert (
        np.array(found["confusion"]["counts"])[:, :3].tolist()
        == metrics.confusion_matrix(truth, guess).tolist()
    )


def test_the_accuracy_interval_is_as_wide_as_theory_says():
    found = simulated(0, 2000)[2]
    share, (low, high) = found["accuracy"], found["intervals"]["accuracy"]
    assert high - low == pytest.approx(2 * 1.96 * (share * (1 - share) / 2000) ** 0.5, rel=0.1)
    assert found["intervals"]["roc_auc"][0] < found["roc_auc"] < found["intervals"]["roc_auc"][1]


def test_a_declined_post_is_an_error_and_an_unlabelled_one_is_counted():
    posts = pl.DataFrame(
        {"text": [*TEXTS, "とても嬉しいです", "Hm"], "label": [*CLASSES, "positive", None]}
    )
    found = moodline.evaluate(posts, "fast")
    assert (found["n"], found["declined"], found["accuracy"]) == (4, 1, 0.75)
    assert found["share_error"] == pytest.approx((1 / 12 + 1 / 12 + 1 / 6) / 3)
    assert found["left_out"] == {"no label": 1}


def test_split_and_lang_choose_the_rows():
    posts = pl.DataFrame(
        {
            "text": TEXTS,
            "label": CLASSES,
            "split": ["test", "Test", "train"],
            "lang": ["en", "es", "en"],
        }
    )
    assert moodline.evaluate(posts, "fast", split="test")["n"] == 2
    assert moodline.evaluate(posts, "fast", split="test", lang="en")["n"] == 1
    with pytest.raises(MoodlineError, match="test, train"):
        moodline.evaluate(posts, "fast", split="val")


@pytest.mark.parametrize(
    "labels",
    [
        ["NEG", " Neutro", "Positiva"],
        [-1, 0, 1],
        [0.0, 2.0, 4.0],
        ["Extremely Negative", "Neutral", "very positive"],
    ],
)
def test_usual_spellings_of_labels(labels):
    assert (
        moodline.evaluate(pl.DataFrame({"text": TEXTS, "Sentiment": labels}), "fast")["accuracy"]
        == 1
    )


def test_codes_that_could_mean_two_things_need_a_map():
    posts = pl.DataFrame({"text": TEXTS, "label": [0, 1, 2]})
    with pytest.raises(MoodlineError, match="--label-map"):
        moodline.evaluate(posts, "fast")
    assert moodline.evaluate(posts, "fast", label_map=dict(enumerate(CLASSES)))["accuracy"] == 1


def test_a_scored_table_is_never_graded_on_its_own_predictions():
    scored = moodline.score(pl.DataFrame({"text": TEXTS, "label": CLASSES[::-1]}), "fast")
    assert moodline.evaluate(scored, "fast")["accuracy"] == pytest.approx(1 / 3)
    with pytest.raises(MoodlineError, match="No label column"):
        moodline.evaluate(scored.drop("label_original"), "fast")
