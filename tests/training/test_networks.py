from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch

import moodline
from moodline.models.pipeline import softmax
from moodline.models.preparation import prepare
from moodline.models.runtime import session
from moodline.training.judging import Check
from moodline.training.methods import METHODS
from moodline.training.networks import encoders, export, fitted, loop, small, words
from moodline.training.networks.heads import Head
from moodline.training.networks.network import Network, table_of
from moodline.training.task import Task

SENTIMENTS = ("negative", "neutral", "positive")


def task_of(posts):
    texts, labels = prepare(posts["text"]), np.arange(posts.height) // 54
    return Task(texts, labels, texts[::5], labels[::5], SENTIMENTS, True, "en", 0)


@pytest.mark.parametrize("method", [name for name, each in METHODS.items() if each.builder])
def test_padding_changes_nothing(method, labelled, encoder, monkeypatch):
    monkeypatch.setattr(loop, "precision", lambda: torch.autocast("cpu", enabled=False))
    builder = {"words": words, "encoders": encoders, "small": small}[METHODS[method].builder]
    params = METHODS[method].values | {"base": encoder(), "embeddings": "none"}
    built = builder.build(method, task_of(labelled()), params)
    texts = ["good", "the queue was bad", "they say that the bus has been slow today " * 3]
    ids = [torch.tensor(built.tokenizer.encode(text).ids) for text in texts]
    alone = np.concatenate([loop.predict(built.network, [each]) for each in ids])
    np.testing.assert_allclose(loop.predict(built.network, ids), alone, atol=1e-4)


def test_small_starts_as_the_built_in_model(labelled, example):
    posts = moodline.score(example, lang="en").filter(status="scored")
    built = small.build("small", task_of(labelled()), METHODS["small"].values)
    logits = fitted.FittedNetwork(built, None).logits(prepare(posts["text"]))
    expected = posts.select(pl.col("^p_.*$")).to_numpy()
    assert (logits.argmax(1) == expected.argmax(1)).mean() > 0.9
    assert np.abs(softmax(logits) - expected).mean() < 0.06


def test_an_interrupted_run_resumes_and_ends_the_same(labelled, tmp_path, monkeypatch, caplog):
    given = {"embeddings": "none"}
    whole = moodline.train(labelled(), "cnn", tmp_path / "whole", **given)
    steps, shrink = [], loop._shrink

    def interrupted(*arguments):
        steps.append(1)
        if len(steps) == 20:
            raise KeyboardInterrupt
        shrink(*arguments)

    monkeypatch.setattr(loop, "SAVE_SECONDS", 0)
    monkeypatch.setattr(loop, "_shrink", interrupted)
    with pytest.raises(KeyboardInterrupt):
        moodline.train(labelled(), "cnn", tmp_path / "cut", **given)
    with pytest.raises(moodline.MoodlineError, match="No model"):
        moodline.load(tmp_path / "cut")
    monkeypatch.setattr(loop, "SAVE_SECONDS", 1000)
    with caplog.at_level("INFO", "moodline"):
        resumed = moodline.train(labelled(), "cnn", tmp_path / "cut", **given)
    assert "Resuming at step 19" in caplog.text
    assert resumed.version == whole.version
    assert not (tmp_path / "cut" / ".moodline-checkpoints").exists()


def test_a_collapse_is_caught_early_retried_and_reported(labelled, monkeypatch):
    build, seeds = words.build, []

    def dead_at_first(method, task, params):
        built = build(method, task, params)
        if not seeds:
            built.network.body.register_forward_hook(lambda _, __, features: features * 0)
        seeds.append(task.seed)
        return built

    monkeypatch.setattr(words, "build", dead_at_first)
    monkeypatch.setitem(METHODS, "mlp", replace(METHODS["mlp"], variants=[{}]))
    training = moodline.train(labelled(), "mlp").manifest["training"]
    assert seeds == [0, 1]
    assert training["collapses"] == ["It gave every post one class after 32 of 128 steps."]
    assert training["params"]["sparsity"] == 0
    assert training["validation"]["accuracy"] > 0.9


def test_when_training_stops():
    plan = loop.Plan(1, 1, 1, 1, 1, 0, 0, patience=3, max_gap=0.15, seed=0)
    close, far = Check(1, 0.8, 0, 0.7, 0, 0.7), Check(1, 0.9, 0, 0.7, 0, 0.7)

    def reason(checks, best, plan=plan):
        return loop._reason_to_stop(loop.History(checks, best), plan)

    assert reason([close, far], best=0) == "gap"
    assert reason([close, far], best=1) is None
    assert reason([close, far], best=0, plan=replace(plan, max_gap=1)) is None
    assert reason([close] * 3, best=0) is None
    assert reason([close] * 4, best=0) == "no gain"


def test_an_exported_ordinal_head_keeps_small_chances_exact():
    head, features = Head(1, 5, 0, ordinal=True).eval(), torch.linspace(-6, 6, 50)[:, None]
    torch.nn.init.ones_(head.score.weight)
    network = Network(table_of(features), Pooled(), head)
    graph = export.to_onnx(network, torch.tensor([0]), 1.0)
    ids = torch.arange(50)[:, None]
    found = session(graph).run(["logits"], {"input_ids": ids.numpy()})[0]
    np.testing.assert_allclose(found, head(features).detach(), atol=1e-3)


class Pooled(torch.nn.Module):
    def forward(self, words, mask):
        return words.mean(1)


@pytest.mark.parametrize("method", ["cnn", "bilstm-attention"])
def test_an_ensemble_gives_the_mean_of_members_that_differ(method, labelled, tmp_path):
    task = task_of(labelled())
    params = METHODS[method].values | {"embeddings": "none"}
    alone = [fitted.fit(method, replace(task, seed=seed), params) for seed in (0, 1)]
    logits = [each.logits(task.val_texts) for each in alone]
    assert np.abs(logits[0] - logits[1]).max() > 0.1

    both = fitted.fit(method, replace(task, checkpoint=tmp_path / "run"), params | {"members": 2})
    np.testing.assert_allclose(both.logits(task.val_texts), np.mean(logits, 0), atol=0.05)


def test_an_ensemble_is_saved_whole_with_its_attention(labelled, tmp_path):
    moodline.train(labelled(), "bilstm-attention", tmp_path, params="members=2,embeddings=none")
    model = moodline.load(tmp_path)
    assert (model.predict(labelled()["text"])["label"] == labelled()["label"]).mean() >= 0.95
    weights = dict(model.attention("the queue was bad").iter_rows())
    assert sum(weights.values()) == pytest.approx(1, abs=1e-5)
    assert weights["bad"] > weights["the"]


def test_the_tlft_head_tells_long_posts_from_short_in_training():
    torch.manual_seed(0)
    phrases = encoders.Phrases(8).train()
    short, long = (phrases(torch.randn(32, size, 8), torch.ones(32, size)) for size in (5, 50))
    assert long.mean() > 2 * short.mean()


def test_damping_holds_back_a_word_with_little_to_learn():
    def moved(damping):
        network = Network(table_of(torch.zeros(2, 1)), Pooled(), torch.nn.Identity())
        optimiser = loop._optimiser(network, loop.Plan(1, 1, 1, 1, 1, 0, 0, 1, 1, 0, 30, damping))
        network.words.weight.grad = torch.tensor([[1e-2], [1e-6]])
        optimiser.step()
        return (network.words.weight[1] / network.words.weight[0]).item()

    assert moved(loop.EPSILON) == pytest.approx(0.99, abs=0.001)
    assert moved(1e-4) == pytest.approx(0.01, abs=0.001)


def test_a_few_validation_posts_do_not_choose_the_word_vectors(labelled):
    posts = labelled().with_columns(pl.col("label").shuffle(seed=0))
    for given, tried in (({}, "builtin"), ({"embeddings": "none"}, "none")):
        trials = moodline.train(posts, "mlp", **given).manifest["training"]["trials"]
        assert [trial["params"]["embeddings"] for trial in trials] == [tried]
