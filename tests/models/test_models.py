"""What holds for every model, and for model folders."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import moodline
from moodline import MoodlineError
from moodline.models.folder import BUILT_IN
from moodline.models.loading import NAMES

COLUMNS = ["label", "p_negative", "p_neutral", "p_positive", "polarity", "status"]


@pytest.mark.parametrize("name", NAMES)
def test_one_row_for_each_text(name):
    texts = [
        "What a wonderful, happy day",
        None,
        "What a horrible, sad day",
        " ",
        "@ana https://example.org",
        float("nan"),
    ]
    scores = moodline.load(name).predict(texts)
    assert scores.columns == COLUMNS
    assert scores["label"].to_list() == ["positive", None, "negative", None, None, None]
    assert scores["status"].to_list() == ["scored", "empty", "scored", "empty", "empty", "empty"]
    assert scores["polarity"][0] > 0 > scores["polarity"][2]
    assert moodline.load(name).predict([]).schema == scores.schema


@pytest.mark.parametrize("name", ["default", "fast"])
@given(texts=st.lists(st.text(max_size=40), max_size=4))
def test_any_text_gets_probabilities_or_a_reason(name, texts):
    for label, *chances, polarity, status in moodline.load(name).predict(texts).rows():
        if status == "scored":
            assert sum(chances) == pytest.approx(1, abs=1e-5)
            assert f"p_{label}" == COLUMNS[1 + np.argmax(chances)]
            assert polarity == pytest.approx(chances[2] - chances[0], abs=1e-5)
        else:
            assert {label, polarity, *chances} == {None}


def test_vader_follows_its_authors_thresholds(example):
    texts = moodline.read(example)["text"].to_list()
    rate = SentimentIntensityAnalyzer().polarity_scores
    for text, label in zip(texts, moodline.load("vader").predict(texts)["label"], strict=True):
        score = rate(text)["compound"]
        assert label in (
            None,
            "positive" if score >= 0.05 else "negative" if score <= -0.05 else "neutral",
        )


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Сегодня я наконец сделал прививку", "language"),
        ("오늘 백신 맞았어요 #COVID", "language"),
        ("Je n'en peux plus de ce confinement", "language"),
        ("Hoje finalmente tomei a vacina, estou muito feliz", "language"),
        ("Non ne posso più di stare chiuso in casa", "language"),
        ("Ik ben vandaag eindelijk gevaccineerd en heel blij", "language"),
        ("Abeg make dem open school, pikin don tire for house", "scored"),
        ("Saw Matoma, Zlatko and Ljubica with the Djokovics", "scored"),
        ("Oh well ¯\\_(ツ)_/¯", "scored"),
        ("Ya me vacuné and I feel great", "scored"),
        *((f"The new tram is lovely, says passenger {number}", "scored") for number in (181, 216)),
    ],
)
def test_other_languages_are_declined(text, status):
    assert moodline.load("fast").predict([text])["status"].item() == status


def test_a_post_past_the_limit_is_refused():
    with pytest.raises(MoodlineError, match="1,000,000 characters"):
        moodline.load("fast").predict(["ab" * 500_001])


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUILT_IN / "fast", tmp_path / "model")


def test_a_folder_loads_by_path(folder):
    assert (
        moodline.load(folder)
        .predict(["so good"])
        .equals(moodline.load("fast").predict(["so good"]))
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 99}, "newer"),
        ({"kind": "oracle"}, "newer"),
        ({"classes": ["a", "b"]}, "damaged"),
    ],
)
def test_a_manifest_that_does_not_fit_is_refused(folder, change, cause):
    manifest = folder / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | change))
    with pytest.raises(MoodlineError, match=cause):
        moodline.load(folder)


def test_damaged_weights_are_refused(folder):
    (folder / "weights.safetensors").write_bytes(b"not weights")
    with pytest.raises(MoodlineError, match="model is damaged"):
        moodline.load(folder)


def test_each_language_has_its_own_neutral_offset(folder):
    def neutral_odds(offsets):
        manifest = folder / "model.json"
        languages = {code: {"neutral_offset": offset} for code, offset in offsets.items()}
        manifest.write_text(
            json.dumps(json.loads(manifest.read_bytes()) | {"languages": languages})
        )
        scores = moodline.load(folder).predict(["this is the day", "hoy es el día"])
        return (scores["p_neutral"] / scores["p_positive"]).to_numpy()

    moved = neutral_odds({"en": 1, "es": 0.5}) / neutral_odds({"en": 0, "es": 0})
    assert np.log(moved) == pytest.approx([1, 0.5], abs=1e-4)
