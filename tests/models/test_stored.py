from pathlib import Path

import pytest

import moodline

STORED = Path(__file__).parent


@pytest.mark.parametrize(
    "folder",
    [
        "format_1/linear",
        "format_1/transformer",
        "format_2/logistic",
        "format_2/tree",
        "format_2/transformer-pair",
        "format_2/bilstm-attention",
    ],
)
def test_a_model_folder_of_each_format_still_opens(folder):
    texts = ["the bus was annoying", "the bus was scheduled", "the bus was pleasant"]
    scores = moodline.load(STORED / folder).predict(texts)
    assert scores["label"].to_list() == ["negative", "neutral", "positive"]
    assert scores["polarity"][0] < 0 < scores["polarity"][2]
