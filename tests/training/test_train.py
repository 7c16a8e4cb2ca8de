import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import moodline
from moodline import MoodlineError
from moodline.training import learning
from moodline.training.recipe import Recipe
from moodline.training.task import Task


@pytest.mark.parametrize(
    ("change", "chosen", "message"),
    [
        (lambda posts: posts.filter(label="neutral"), {}, "It takes two classes"),
        (lambda posts: posts[52:], {}, "'negative' has 2"),
        (lambda posts: posts.with_columns(label="text"), {}, "162 different labels"),
        (lambda posts: posts.with_columns(label=None), {}, "no label: 162"),
        (lambda posts: posts.drop("label"), {}, "No label column"),
        (
            lambda posts: pl.concat([posts, posts[:1].with_columns(label=pl.lit("postive"))]),
            {},
            "postive, which looks like a slip",
        ),
        (None, {"classes": "negative,neutral,positive,mixed"}, "No post is labelled mixed"),
        (None, {"classes": "negative,positive"}, "lacks the labels neutral"),
        (None, {"method": "logistc"}, "Did you mean logistic"),
        (None, {"steps": "stemms"}, "No text step 'stemms'"),
        (None, {"params": "c=high"}, "c cannot be 'high'"),
        (None, {"params": "c=-1"}, "out of range"),
        (None, {"epochs": 3}, "'epochs' does not apply to logistic"),
        (None, {"balance": "yes"}, "--balance is one of"),
        (None, {"folds": 1}, "--folds runs from 2"),
        (None, {"method": "cnn", "embeddings": "absent.txt"}, "No file 'absent.txt'"),
    ],
)
def test_a_mistake_is_named_before_any_training(labelled, monkeypatch, change, chosen, message):
    monkeypatch.delattr(learning.Learner, "learn")
    posts = change(labelled()) if change else labelled()
    with pytest.raises(MoodlineError, match=message):
        moodline.train(posts, **{"method": "logistic"} | chosen)


def test_the_command_trains_a_model_that_scores_without_torch(labelled, command, tmp_path):
    source, folder = tmp_path / "labelled.csv", tmp_path / "model"
    labelled().write_csv(source, separator=";")
    _, printed, notices = command("train", source, "--method", "cnn", "-o", folder)
    assert "cnn on 33 test posts" in printed
    assert "Training should take" in notices
    found = json.loads(command("evaluate", source, "--model", folder, "--json")[1])
    assert found["accuracy"] > 0.95
    script = (
        "import sys, moodline; print(moodline.load(sys.argv[1]).predict('the bus was bad')[0, 0], "
        "{'torch', 'sklearn', 'onnx'} & set(sys.modules))"
    )
    scored = subprocess.run([sys.executable, "-c", script, folder], capture_output=True, text=True)
    assert scored.stdout.strip() == "negative set()"


def test_only_a_trained_model_is_replaced(labelled, tmp_path):
    moodline.train(labelled(), "tree", tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    moodline.train(labelled(), "svm", tmp_path)
    assert moodline.load(tmp_path).name == "svm"
    kept = {"model.json", "words.json", "weights.safetensors", "notes.txt"}
    assert {file.name for file in tmp_path.iterdir()} == kept
    (tmp_path / "model.json").unlink()
    with pytest.raises(MoodlineError, match="holds no trained model"):
        moodline.train(labelled(), "svm", tmp_path)


def test_a_model_that_loses_to_the_built_in_one_says_so(example, caplog):
    scored = moodline.score(example).filter(status="scored").select("text", "label")
    quality = moodline.train(scored, "tree").manifest["quality"]
    assert quality["recommended"] == "default"
    assert "We recommend --model default" in caplog.text


def test_steps_are_stored_and_used_in_scoring(labelled, tmp_path):
    model = moodline.train(labelled(), "logistic", tmp_path, steps="accents,no-stop-words")
    assert model.manifest["preparation"][-3:] == ["stems:en", "negation:en", "accents"]
    assert "stop-words:en" not in model.manifest["preparation"]
    scores = moodline.load(tmp_path).predict(["the bus was annoying", "the bus was annoyed"])
    assert scores.row(0) == scores.row(1)


@pytest.mark.parametrize(
    ("how", "counts", "weights"),
    [
        ("none", [2, 6], [1, 1]),
        ("weights", [2, 6], [2, 2 / 3]),
        ("oversample", [6, 6], [1, 1]),
        ("undersample", [2, 2], [1, 1]),
    ],
)
def test_balancing(how, counts, weights):
    texts, labels = pl.Series(list("abcdefgh")), np.array([0, 0, 1, 1, 1, 1, 1, 1])
    task = Task(texts, labels, texts, labels, ("x", "y"), False, "en", 0).balanced(how)
    assert np.bincount(task.labels).tolist() == counts
    assert task.class_weights == pytest.approx(weights)
    assert set(task.texts.filter(task.labels == 0)) == {"a", "b"}
    assert len(task.val_labels) == 8


@pytest.mark.parametrize("search", ["grid", "random", "optuna"])
def test_a_search_keeps_the_best_and_the_users_values(labelled, search):
    training = moodline.train(labelled(), "naive-bayes", search=search, features="counts").manifest[
        "training"
    ]
    tried = [trial["params"] for trial in training["trials"]]
    assert len(tried) > 3
    assert {params["features"] for params in tried} == {"counts"}
    assert training["validation"]["macro_f1"] == max(
        each["macro_f1"] for each in training["trials"]
    )
    if search == "grid":
        assert len({(params["alpha"], params["pairs"]) for params in tried}) == 6


def test_a_search_starts_nothing_past_its_budget(labelled):
    model = moodline.train(labelled(), "tree", search="grid", search_minutes=0)
    assert len(model.manifest["training"]["trials"]) == 1


def test_folds_report_each_ones_figures(labelled):
    quality = moodline.train(labelled(), "svm", folds=3).manifest["quality"]
    assert quality["n"] == 162
    assert len(quality["folds"]["accuracy"]["values"]) == 3


def test_self_training_keeps_only_a_round_that_helps(caplog):
    def posts(words, label, count, split="train"):
        texts = [f"it was {words} for the {n} of you" for n in range(count)]
        return pl.DataFrame({"text": texts}).with_columns(label=pl.lit(label), split=pl.lit(split))

    # Only the unlabelled posts tie the validation posts' words to the training posts'.
    val = {"dire": "negative", "fab": "positive", "very grim": "negative", "very ace": "positive"}
    known = pl.concat(
        [
            posts("grim", "negative", 20),
            posts("ace", "positive", 20),
            *(
                posts(words, label, 20 if " " in words else 5, "val")
                for words, label in val.items()
            ),
        ]
    )
    pool = pl.concat([posts("grim dire", "", 50), posts("ace fab", "", 50), known]).select("text")
    with caplog.at_level("INFO", "moodline"):
        model = moodline.train(known, "naive-bayes", unlabelled=pool, test_share=0, confidence=0.6)
    assert "draws on 100 of 190 posts" in caplog.text
    rounds = model.manifest["training"]["self_training"]
    assert [each["kept"] for each in rounds] == [True, False]
    assert rounds[0]["added"] == 80
    assert model.manifest["quality"]["accuracy"] == 1


def test_the_estimator_works_with_scikit_learn(labelled, tmp_path):
    frame = pd.DataFrame(
        labelled(names=[2, 0, 1]).sample(fraction=1, shuffle=True, seed=0).to_dict()
    )
    estimator = moodline.SentimentClassifier("logistic", features="counts")
    pipeline = make_pipeline(FunctionTransformer(lambda table: table[["text"]]), estimator)
    assert (
        cross_val_score(pipeline, frame, frame["label"], cv=3, scoring="roc_auc_ovr").min() > 0.99
    )

    fitted = clone(estimator).fit(frame["text"], frame["label"])
    assert fitted.classes_.tolist() == [0, 1, 2]
    texts = ["the bus was bad", "the bus was good", "", None]
    assert fitted.predict(texts)[:2].tolist() == [2, 1]
    chances = fitted.predict_proba(texts)
    np.testing.assert_allclose(chances[2:], 1 / 3)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(texts), chances)
    assert moodline.load(fitted.save(tmp_path)).predict(texts)[0, "label"] == "2"


def test_self_training_leaves_out_the_audit_that_the_corpus_was_exported_beside(
    example, tmp_path, caplog
):
    labels = moodline.label(example, tmp_path / "labels", "fast", audit=50)
    moodline.label(example, tmp_path / "labels", "fast")
    labels.export(tmp_path / "corpus.csv")
    with pytest.raises(MoodlineError, match="holds no post that is not"):
        moodline.train(tmp_path / "corpus.csv", "svm", unlabelled=example, lang="en,es")


def test_neutral_has_no_polarity_even_as_the_last_class(labelled):
    model = moodline.train(labelled(["negative", "neutral"]), "svm")
    bad, listed = model.predict(["the bus was bad", "the bus was listed"])["polarity"]
    assert bad < -0.8 and -0.2 < listed <= 0


def test_evaluating_on_the_training_file_is_called_out(labelled, tmp_path, caplog):
    labelled().write_csv(tmp_path / "labelled.csv")
    moodline.train(tmp_path / "labelled.csv", "svm", tmp_path / "model")
    moodline.evaluate(tmp_path / "labelled.csv", tmp_path / "model")
    assert "was trained on this file" in caplog.text


def test_the_built_in_model_is_tried_on_a_sample_of_many_posts(labelled, monkeypatch):
    monkeypatch.setattr("moodline.training.train.MOST_COMPARED", 20)
    quality = moodline.train(labelled(), "svm").manifest["quality"]
    assert (quality["n"], quality["built_in"]["n"]) == (33, 20)


def test_a_large_file_tries_its_variants_on_a_sample(labelled, monkeypatch):
    monkeypatch.setattr("moodline.training.search.TRIAL_POSTS", 45)
    *tried, final = moodline.train(labelled(), "logistic").manifest["training"]["trials"]
    assert len(tried) == 4
    assert all(45 <= each["posts"] <= 48 for each in tried)
    assert "posts" not in final
    assert final["params"] == max(tried, key=lambda each: each["macro_f1"])["params"]


def test_the_time_estimate_counts_the_networks_that_will_be_trained():
    def cost(**fixed):
        return Recipe("bilstm", (), fixed, "en", []).cost

    assert cost(embeddings="none") == cost() / 2
    assert cost(embeddings="none", members=6) == 3 * cost()
