import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import moodline
from moodline import MoodlineError
from moodline.labelling import wordlists
from moodline.labelling.first_labels import SCHEMES, Labeller, first_labels, labeller


def cut(scores, classes, thresholds=None):
    rule = Labeller("rule", moodline.load("fast"), lambda _: np.array(scores, float), 0.05)
    texts = pl.Series(["fine"] * len(scores))
    return first_labels(texts, rule, SCHEMES[classes], thresholds)["label"].to_list()


def test_thresholds():
    assert cut([-0.05, -0.04, 0, 0.05], 3) == ["negative", "neutral", "neutral", "positive"]
    assert cut([-0.6, -0.59, 0, 0.59, 0.6], 5) == SCHEMES[5]
    assert cut([-0.01, 0, 0.01], 3, [0, 0]) == SCHEMES[3]
    assert cut([-0.01, 0, 0.01], 2) == ["negative", None, "positive"]
    assert cut([0.2, 0.3, 0.4], 2, [0.3]) == ["negative", None, "positive"]
    assert cut([-0.5, -0.4, 0.4, 0.5], 2, [-0.5, 0.5]) == ["negative", None, None, "positive"]


@given(st.lists(st.floats(-1, 1), min_size=4, max_size=4).map(sorted))
def test_a_higher_score_never_gets_a_lower_class(thresholds):
    steps = [SCHEMES[5].index(name) for name in cut(np.linspace(-1, 1, 21), 5, thresholds)]
    assert steps == sorted(steps)


@pytest.mark.parametrize("thresholds", [[0.1], [0.2, 0.1], [-2, 2], [float("nan"), 0]])
def test_bad_thresholds_are_refused(thresholds):
    with pytest.raises(MoodlineError, match="3 classes need 2 thresholds"):
        cut([0], 3, thresholds)


@pytest.mark.parametrize(
    ("name", "source"), [("vader", "rule"), ("textblob", "rule"), ("fast", "model")]
)
def test_three_classes_are_the_labellers_own(name, source, example):
    texts = moodline.score(example, name).drop_nulls("label")["text"]
    found = first_labels(texts, labeller(name), SCHEMES[3])
    assert found["label"].equals(moodline.load(name).predict(texts)["label"])
    assert set(found["label_source"].drop_nulls()) == {source}


def test_a_rules_likely_mistake_is_the_most_doubtful():
    words = pl.DataFrame({"word": ["pretty", "love", "hate"], "score": [1, 1, -1]})
    texts = pl.Series(["I love it", "pretty awful and disgusting", "I hate it"])
    assert first_labels(texts, labeller(None, words), SCHEMES[3])["doubt"].arg_max() == 1


def test_classes_of_the_users_own_have_no_first_label():
    found = first_labels(pl.Series(["I love it"]), labeller("fast"), ["against", "favor"])
    assert found.rows() == [(None, None, None)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("¡Qué MARAVILLOSO día, mil gracias!", "positive"),
        ("estoy hartísima, qué vergüenza", "negative"),
        ("El centro abre a las nueve", "neutral"),
        ("no estoy nada contenta", "negative"),
        ("No, estoy contentísima y feliz", "positive"),
        ("por fin vacunada 🥳", "positive"),
        ("Salud publicó el contenido", "neutral"),
        ("@feliz_wren lee https://example.org/genial", "neutral"),
    ],
)
def test_the_spanish_list(text, expected):
    assert first_labels(pl.Series([text]), labeller("spanish"), SCHEMES[3])["label"][0] == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("w.csv", "word,score\nchévere,2\nmal rollo,-2\nlat*,-1\n"),
        ("w.txt", "chévere\t4\nmal rollo\t-4\nlat*\t-2\n"),
        ("w.csv", "Mi lista\n\nPalabra;Valor\nCHEVERE;0,5\nmal rollo;-0,5\n\nlat*;-0,25\n"),
    ],
)
def test_a_word_list_in_any_form_and_scale(file, name, content):
    words = wordlists.read_words(file(content.encode("cp1252"), name))
    texts = pl.Series(["qué chévere", "mal rollo, mal rollo", "latoso", "mal", "", "muy chévere"])
    sums = np.array([3, -6, -1.5, 0, 0, 4.2])
    assert wordlists.rate(texts, words) == pytest.approx(sums / np.sqrt(sums**2 + 15), abs=1e-5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("good\nbad\n", "two columns"),
        ("word,score\ngood,lots\nbad,-1\n", "'good' has 'lots'"),
        ("word,score\ngood,9\nbad,1\n", "centred on 0"),
    ],
)
def test_a_fault_in_a_word_list_is_named(file, content, message):
    with pytest.raises(MoodlineError, match=message):
        wordlists.read_words(file(content))


@given(st.lists(st.text(max_size=30), min_size=1, max_size=5))
def test_any_text_has_a_score_of_its_own(texts):
    words = pl.DataFrame({"word": ["a", "b*", "0 1"], "score": [1.0, -2, 3]})
    together = wordlists.rate(pl.Series(texts), words)
    assert together.tolist() == [wordlists.rate(pl.Series([text]), words)[0] for text in texts]
    assert (np.abs(together) <= 1).all()


def test_a_word_list_may_mix_numbers_and_sentiments():
    table = pl.DataFrame({"word": ["fine", "bad", "meh"], "score": ["positive", "-2", "neutral"]})
    assert wordlists.read_words(table)["score"].to_list() == [1.5, -3, 0]
