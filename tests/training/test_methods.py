import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.naive_bayes import GaussianNB

import moodline
from moodline.models.pipeline import softmax
from moodline.models.preparation import prepare
from moodline.training import attempts
from moodline.training.classical.vectors import matrix
from moodline.training.methods import METHODS
from moodline.training.task import Task

FIVE = ["very negative", "negative", "neutral", "positive", "very positive"]
CLASSICAL = [name for name, method in METHODS.items() if not method.builder]
# An encoder with random weights needs a higher rate than a pretrained one.
UNTRAINED = {"rate": 2e-3, "word_rate": 5e-3, "head_rate": 5e-3}


def chances(model, texts):
    return model.predict(texts).select(pl.col("^p_.*$")).to_numpy()


def check_learned(model, posts, folder):
    scores = model.predict(posts["text"])
    assert (scores["label"] == posts["label"]).mean() >= 0.95
    loaded = moodline.load(model.save(folder))
    assert_frame_equal(loaded.predict(posts["text"]), scores)
    assert {file.suffix for file in folder.iterdir()} <= {".json", ".onnx", ".safetensors"}
    texts = [*posts["text"][::17], "the clinic was good " * 200]
    alone = np.concatenate([chances(loaded, [text]) for text in texts])
    np.testing.assert_allclose(chances(loaded, texts), alone, atol=0.001)


@pytest.mark.parametrize("method", METHODS)
def test_a_method_overfits_saves_loads_and_predicts_the_same(method, labelled, encoder, tmp_path):
    posts, given = labelled(FIVE), {}
    if "base" in METHODS[method].values:
        given = {
            "base": encoder(),
            "params": UNTRAINED,
            "epochs": 300 if "sentence" in method else 25,
        }
    if method == "small":
        given = {"params": {"stages": 2}}
    model = moodline.train(posts, method, test_share=0, **given)
    assert model.classes == tuple(FIVE)
    check_learned(model, posts, tmp_path / "model")
    if METHODS[method].builder not in ("", "words"):
        assert model.manifest["training"]["int8"]["same"] >= 0.9


@pytest.mark.parametrize("kind", ["roberta", "xlm-roberta", "albert", "xlnet"])
def test_other_encoders(kind, labelled, encoder, tmp_path):
    model = moodline.train(
        labelled(), "bert", base=encoder(kind), params=UNTRAINED | {"rate": 5e-4}
    )
    check_learned(model, labelled(), tmp_path / "model")


@pytest.mark.parametrize("method", [*CLASSICAL, "bilstm"])
def test_two_named_classes_have_no_polarity(method, labelled):
    posts = labelled(["negative", "positive"], ["=Complaint", "Praise & more"])
    scores = moodline.train(posts, method).predict(posts["text"])
    assert scores.columns[:3] == ["label", "p_=Complaint", "p_Praise & more"]
    assert (scores["label"] == posts["label"]).mean() >= 0.95
    assert scores["polarity"].count() == 0


def noisy_task(labelled):
    posts, random = labelled(), np.random.default_rng(0)
    labels = np.where(random.random(162) < 0.3, random.integers(3, size=162), np.arange(162) // 54)
    texts = prepare(posts["text"] + " " + posts["text"].shuffle(seed=0))
    return Task(texts[::2], labels[::2], texts[1::2], labels[1::2], ("a", "b", "c"), True, "en", 0)


@pytest.mark.parametrize("features", ["counts", "one-hot", "tfidf"])
@pytest.mark.parametrize("method", CLASSICAL)
def test_a_saved_classical_model_answers_as_the_library_did(method, features, labelled, tmp_path):
    from moodline.models.bag import Trees, WeightedSum

    task = noisy_task(labelled)
    fitted = attempts.attempt(
        method, task, METHODS[method].values | {"features": features}, None
    ).fitted
    kind = fitted.save(tmp_path, 2.0)["kind"]
    saved = Trees(tmp_path, features, 1) if kind == "trees" else WeightedSum(tmp_path, features)
    expected = softmax(fitted.logits(task.val_texts) / 2)
    np.testing.assert_allclose(saved(task.val_texts), expected, atol=1e-3)


def test_gaussian_naive_bayes_is_scikit_learns(labelled):
    task = noisy_task(labelled)
    fitted = attempts.attempt("gaussian-nb", task, METHODS["gaussian-nb"].values, None).fitted
    train, val = (matrix(fitted.bag, each).toarray() for each in (task.texts, task.val_texts))
    theirs = GaussianNB(var_smoothing=0.1).fit(train, task.labels).predict_proba(val)
    np.testing.assert_allclose(softmax(fitted.logits(task.val_texts)), theirs, atol=1e-3)


def test_attention_shows_the_word_that_decides(labelled):
    model = moodline.train(labelled(), "bilstm-attention")
    weights = model.attention("The queue was BAD, zzyzx")
    assert weights["word"].to_list() == ["the", "queue", "was", "[caps]", "bad", ",", "zzyzx"]
    assert weights["weight"].sum() == pytest.approx(1, abs=1e-5)
    assert weights["weight"][4] > weights["weight"][0]
    assert moodline.train(labelled(), "logistic").attention is None


@pytest.mark.parametrize("header", ["", "4 3\n"])
def test_word_vectors_come_from_a_text_file(header, labelled, tmp_path, caplog):
    lines = "bad 1 0 0\ngood -1 0 0.5\n. . . 1 2 3\nqueue 0 1 0\r\n\nzebra 1 1 1\n"
    (tmp_path / "vectors.txt").write_text(header + lines)
    with caplog.at_level("INFO", "moodline"):
        moodline.train(labelled(), "mlp", embeddings=tmp_path / "vectors.txt")
    assert "vectors for 3 of" in caplog.text
    (tmp_path / "vectors.txt").write_text("nothing here")
    with pytest.raises(moodline.MoodlineError, match="no vectors"):
        moodline.train(labelled(), "mlp", embeddings=tmp_path / "vectors.txt")


def test_a_model_declines_a_language_that_it_never_saw(labelled):
    texts = ["the bus was good", "hoy la fila de la clínica fue muy lenta y larga", "😷", "ok"]
    seen = moodline.train(labelled(), "naive-bayes").predict(texts)
    assert seen["status"].to_list() == ["scored", "language", "scored", "scored"]
    assert (
        moodline.train(labelled(), "naive-bayes", languages="any").predict(texts)["label"].count()
        == 4
    )
