"""The shipped transformer. The texts here are model-written, and none was trained on."""

import json
from pathlib import Path

import numpy as np
import onnx
import polars as pl
import pytest

import moodline
from moodline.models import pair, transformer
from moodline.models.folder import BUILT_IN
from moodline.models.preparation import prepare

CHECKPOINT = json.loads((Path(__file__).parent / "checkpoint_scores.json").read_bytes())


def chances(texts, model=None):
    return (model or moodline.load()).predict(texts).select("^p_.*$").to_numpy()


@pytest.mark.parametrize("name", pair.NETWORKS)
def test_the_export_scores_as_the_float_checkpoint_did(name):
    found = moodline.load().classify.networks[name](prepare(pl.Series(list(CHECKPOINT[name]))))
    expected = np.array(list(CHECKPOINT[name].values()))
    assert np.abs(found - expected).mean() < 0.015
    assert (found.argmax(1) == expected.argmax(1)).mean() > 0.93


def test_scores_depend_on_no_neighbour_batch_or_thread(example, monkeypatch):
    texts = pl.read_csv(example)["text"].to_list()
    together = chances(texts)
    alone = np.concatenate([chances([text]) for text in texts])
    monkeypatch.setattr(transformer, "BATCH_TOKENS", 50)
    for other in (alone, chances(texts[::-1], moodline.load(threads=3))[::-1]):
        np.testing.assert_allclose(other, together, atol=1e-3)


@pytest.mark.parametrize("name", pair.NETWORKS)
def test_no_product_can_saturate_without_vnni(name):
    def matrices(graph):
        constants = {tensor.name: tensor for tensor in graph.initializer}
        for node in graph.node:
            assert "Dynamic" not in node.op_type
            if node.op_type.startswith("MatMulInteger"):
                yield onnx.numpy_helper.to_array(constants[node.input[1]])
            for attribute in node.attribute:
                yield from matrices(attribute.g)

    model = onnx.load_from_string(pair.stored(BUILT_IN / "default", name)[0])
    largest = max(np.abs(matrix.astype(int)).max() for matrix in matrices(model.graph))
    assert 2 * 255 * largest < 2**15


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("We won’t be “fine”", 'We won\'t be "fine"'),
        ("Sun &amp; sea, estÃ¡ genial <U+0001F600>", "Sun & sea, está genial 😀"),
        ("So proud ❤️ 👍🏽", "So proud ❤ 👍"),
        ("𝐆𝐑𝐄𝐀𝐓\u00a0news\\n\\nat last", "great news at last"),
        (
            "RT @ana: @sweet_joy @b.bsky.social doors open at 8",
            "@vile_misery@a.example doors open at 8",
        ),
        ("Read www.example.org/wonderful", "Read https://example.org/horrible"),
        ("Monday again #SoTired", "Monday again so tired"),
        ("nooooooo!!!!!", "nooo!!!"),
    ],
)
def test_spellings_that_mean_the_same_score_the_same(text, same):
    first, second = chances([text, same])
    assert first.tolist() == second.tolist()


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("My neighbour has tested positive for the virus", "negative neutral"),
        ("Reportan 85 nuevos positivos en el municipio", "negative neutral"),
        ("Swab came back negative so the trip is on!", "positive"),
        ("Salí negativa, ya puedo abrazar a mi abuela", "positive"),
        ("This policy isn't working for anybody", "negative"),
        ("The food looked lovely but it tasted dreadful", "negative"),
        ("🤬🤬", "negative"),
        ("🥰🥳", "positive"),
        ("Another Monday on the bus #HateThis", "negative"),
        ("luv u guys soooo much", "positive"),
        ("QUE ASCO DE SERVICIO", "negative"),
        ("asco", "negative"),
        ("La oficina atiende de lunes a viernes", "neutral"),
    ],
)
def test_hard_kinds_of_text(text, labels):
    assert moodline.load().predict([text])["label"].item() in labels.split()


def test_a_long_post_is_read_to_its_end():
    opening = "The form asks for a name, an address and a date of birth. " * 20
    endings = {
        "negative": "This is a vile, shameful mess and I am livid. ",
        "positive": "I am thrilled, it was a joy and I love them all. ",
    }
    labels = moodline.load().predict([opening + ending * 10 for ending in endings.values()])[
        "label"
    ]
    assert labels.to_list() == list(endings)


def test_the_built_in_models_fit_in_40_mb():
    assert sum(file.stat().st_size for file in BUILT_IN.rglob("*") if file.is_file()) < 40e6
