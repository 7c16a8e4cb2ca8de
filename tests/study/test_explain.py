import io
import json
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import moodline
from moodline.models.manifest import MANIFEST
from moodline.study.fragments import for_fragments
from moodline.training.trained import Trained


class Counting:
    """A model from outside, in which each word adds a known amount."""

    name, version, classes = "counting", "1", ("calm", "cross")

    def predict(self, texts):
        text = pl.Series(texts)
        cross = 0.4 + 0.5 * text.str.contains("grr") - 0.2 * text.str.contains("tea")
        label = (cross > 0.5).replace_strict({True: "cross", False: "calm"}, return_dtype=pl.String)
        return pl.DataFrame(
            {"label": label, "p_calm": 1 - cross, "p_cross": cross, "status": "scored"}
        )


@pytest.mark.parametrize("filler", [0, 3, 60, 290])
def test_known_parts_are_recovered_from_any_model(filler):
    found = moodline.explain("grr, " + "um " * filler + "tea", Counting())
    assert (found.label, found.baseline) == ("cross", pytest.approx(0.4))
    assert found.words.filter(pl.col("weight") != 0)["word", "weight"].rows() == [
        ("grr", 0.5),
        ("tea", -0.2),
    ]
    assert found.marked() == "[+grr], " + "um " * filler + "[-tea]"


@pytest.mark.parametrize("model", ["default", "fast", "vader", "textblob"])
def test_the_word_that_drove_the_label(model):
    found = moodline.explain("The queue at the clinic on Monday was horrible", model)
    assert found.label == "negative"
    assert found.words.sort("weight")["word"][-1] == "horrible"


@given(
    st.lists(st.sampled_from(["good", "not", "😡", "<b>", "@ana", "día", "\n", "!"]), max_size=14)
)
def test_the_weights_add_up_and_the_text_stays_whole(parts):
    text = " ".join(["this is the", *parts])
    found = moodline.explain(text, "vader")
    total = found.baseline + found.words["weight"].sum()
    assert total == pytest.approx(found.probabilities[found.label], abs=0.002)
    assert "".join(part for part, _ in found.parts()) == found.text
    assert found._repr_html_().count("<b>") == 1


def test_the_command(command):
    status, output, _ = command("explain", "qué día tan horrible \x1b[31m")
    assert status == 0
    assert output.startswith("Label: negative")
    assert "[+horrible]" in output
    assert "\x1b" not in output


def test_json_from_standard_input(command, monkeypatch):
    typed = io.BytesIO("I love café\n".encode())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(typed, "cp1252"))
    found = json.loads(command("explain", "-", "--json", "-m", "fast")[1])
    assert [word["word"] for word in found["words"]] == ["I", "love", "café"]
    assert found["label"] == "positive"


def test_attention_is_shown_beside_the_weights(command, monkeypatch):
    model = Counting()
    model.attention = lambda text: pl.DataFrame({"word": text.split(), "weight": [0.75, 0.25]})
    monkeypatch.setattr("moodline.study.explain.load", lambda name: model)
    lines = command("explain", "grr tea")[1].splitlines()
    assert "attention" in lines[-3]
    assert [(line.split()[0], line.split()[-1]) for line in lines[-2:]] == [
        ("75", "grr"),
        ("25", "tea"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), ("@ana", "empty"), ("Сегодня хорошая погода", "language"), ("a " * 301, "300")],
)
def test_what_cannot_be_explained(command, text, cause):
    status, _, notice = command("explain", text)
    assert status == 1
    assert cause in notice


def test_a_model_fresh_from_training_declines_no_fragment():
    folder = Path(__file__).parent.parent / "models" / "format_2" / "logistic"
    model = Trained.gather(folder, json.loads((folder / MANIFEST).read_bytes()))
    fragment = ["ich weiß nicht, ob das eine gute Entscheidung war"]
    assert model.predict(fragment)["status"].item() == "language"
    assert for_fragments(model).predict(fragment)["status"].item() == "scored"


def test_a_model_from_outside_serves_a_whole_study():
    posts = pl.DataFrame({"text": ["grr, the queue", "tea at last", "grr"]})
    study = moodline.analyze(posts, Counting(), set_aside=True)
    assert study.tables["shares"]["label", "count"].rows() == [("calm", 1), ("cross", 2)]
