from pathlib import Path

import pytest

import moodline

STORED = Path(__file__).parent / "format_2"


@pytest.mark.parametrize("method", ["logistic", "tree", "bilstm-attention"])
def test_a_model_folder_of_format_2_still_opens(method):
    texts = ["the bus was annoying", "the bus was scheduled", "the bus was pleasant"]
    labels = moodline.load(STORED / method).predict(texts)["label"]
    assert labels.to_list() == ["negative", "neutral", "positive"]
