import numpy as np
import polars as pl
import pytest
import transformers

import moodline
from moodline import MoodlineError

TEXTS = ["the bus was good", "they say that the queue has been slow today", "bad"]


def test_labels_are_matched_by_name_and_scores_are_the_pipelines(encoder):
    folder = encoder(labels=["POSITIVE", "neg", "Neutral"])
    model = moodline.load(folder)
    assert model.classes == ("negative", "neutral", "positive")
    theirs = transformers.pipeline("text-classification", folder, device="cpu")(TEXTS, top_k=None)
    expected = [
        [
            next(each["score"] for each in row if each["label"] == name)
            for name in ("neg", "Neutral", "POSITIVE")
        ]
        for row in theirs
    ]
    found = model.predict(TEXTS).select(pl.col("^p_.*$")).to_numpy()
    np.testing.assert_allclose(found, expected, atol=1e-3)
    assert model.predict(["good bus " * 300])["status"].item() == "scored"


def test_nameless_labels_are_not_guessed(encoder):
    folder = encoder(labels=["LABEL_0", "LABEL_1"])
    with pytest.raises(MoodlineError, match="LABEL_0, LABEL_1, which could mean anything"):
        moodline.load(folder)
    one, other = (
        moodline.load(f"{folder}:{names}").predict(TEXTS)
        for names in ("negative,positive", "positive,negative")
    )
    assert one["p_negative"].to_list() == pytest.approx(other["p_positive"].to_list())
    with pytest.raises(MoodlineError, match="has 2 outputs"):
        moodline.load(f"{folder}:negative,neutral,positive")


def test_a_model_of_two_poles_is_measured_without_the_neutral_posts(encoder, labelled):
    found = moodline.evaluate(labelled(), encoder(labels=["NEGATIVE", "POSITIVE"]))
    assert (found["n"], found["left_out"]) == (108, {"neutral": 54})


def test_an_encoder_with_no_head_is_refused(encoder):
    with pytest.raises(MoodlineError, match="does not classify"):
        moodline.load(encoder())


@pytest.mark.parametrize("name", ["defualt", "models/absent", "a/b/c"])
def test_a_mistyped_name_is_not_sent_to_the_hub(name, tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("moodline.models.checkpoint.fetch", None)
    with pytest.raises(MoodlineError, match="No model"):
        moodline.load(name)
