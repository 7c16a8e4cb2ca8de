import json
import os
import pickle
import shutil

import numpy as np
import polars as pl
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

import moodline
from moodline import MoodlineError
from moodline.models.checkpoint import open_checkpoint
from moodline.models.on_torch import classifier

TEXTS = ["the bus was good", "they say that the queue has been slow today", "bad"]


def test_labels_are_matched_by_name_and_scores_are_the_pipelines(encoder):
    folder = encoder(labels=["POSITIVE", "neg", "Neutral"])
    model = moodline.load(folder, precision="float32")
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


SENTIMENTS = ["negative", "neutral", "positive"]


def chances(model, texts):
    return model.predict(texts).select("^p_.*$").to_numpy()


@pytest.fixture(scope="module")
def texts(labelled):
    return [*labelled()["text"][::9], "bad"]


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta", "distilbert", "electra", "albert"])
def test_each_architecture_scores_as_its_own_code_does(encoder, texts, kind, monkeypatch):
    folder = encoder(kind, SENTIMENTS)
    own = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    with torch.no_grad():
        for name, values in own.named_parameters():  # a new model's biases are all 0
            if name.endswith("bias"):
                values.normal_(std=0.3)
        own.save_pretrained(folder)
        ids = transformers.AutoTokenizer.from_pretrained(folder)(texts)["input_ids"]
        expected = torch.cat([own(torch.tensor([each])).logits for each in ids]).softmax(1)
    monkeypatch.setattr(classifier, "BATCH_TOKENS", 50)
    found = chances(moodline.load(folder, precision="float32"), texts)
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("kind", ["bert", "albert"])
@pytest.mark.parametrize("precision", [None, "int8"])
def test_rounding_changes_little_and_depends_on_no_neighbour(encoder, texts, kind, precision):
    if precision and torch.cpu.get_capabilities()["architecture"] != "x86_64":
        pytest.skip("int8 is for x86")
    folder, threads = encoder(kind, SENTIMENTS), torch.get_num_threads()
    own = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    with torch.no_grad():  # weights this large would make a chaotic network
        for layer in own.base_model.encoder.modules():
            if isinstance(layer, torch.nn.Linear):
                layer.weight /= layer.in_features**0.5 / 2
    own.save_pretrained(folder)
    together = chances(moodline.load(folder, precision=precision, threads=3), texts)
    model = moodline.load(folder, precision=precision, threads=1)
    alone = np.concatenate([chances(model, [text]) for text in texts])
    np.testing.assert_allclose(alone, together, atol=1e-3)
    exact = chances(moodline.load(folder, precision="float32"), texts)
    assert np.abs(together - exact).mean() < exact.std(axis=0).mean() / 2
    assert torch.get_num_threads() == threads


def test_the_gpus_code_scores_as_the_cpus_does(encoder, texts):
    folder = encoder("bert", SENTIMENTS)
    # "cpu:0" is the CPU to torch, and a device like any other to moodline.
    there, here = (open_checkpoint(folder, [], 1, each, "float32") for each in ("cpu:0", "cpu"))
    np.testing.assert_allclose(chances(there, texts), chances(here, texts), atol=1e-4)


@pytest.fixture(scope="module")
def original(encoder):
    return encoder(labels=SENTIMENTS)


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "gift")


def edit(path, changes):
    before = json.loads(path.read_bytes()) if path.exists() else {}
    path.write_text(json.dumps(before | changes), "utf-8")


def refused(folder, cause):
    with pytest.raises(MoodlineError, match=cause) as error:
        moodline.load(folder)
    assert folder.name in str(error.value)


def test_the_version_changes_whenever_the_scores_would(folder):
    names = [folder, folder, f"{folder}:positive,neutral,negative"]
    versions = [moodline.load(name, device="cpu").version for name in names]
    edit(folder / "config.json", {"layer_norm_eps": 0.1})
    assert versions[0] == versions[1]
    assert len({*versions, moodline.load(folder, device="cpu").version}) == 3


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_old_weights_open_but_no_code_in_them_runs(folder):
    expected = chances(moodline.load(folder), TEXTS)
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    np.testing.assert_allclose(chances(moodline.load(folder), TEXTS), expected, atol=1e-6)
    trap = pickle.dumps([Trap(folder / "ran"), bytes(10**5)], protocol=2)
    (folder / "pytorch_model.bin").write_bytes(trap)
    refused(folder, "UnpicklingError")
    assert not (folder / "ran").exists()


def test_code_in_the_folder_is_not_run(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')", "utf-8")
    edit(folder / "config.json", {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}})
    refused(folder, "custom code")
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("tokenizer_config.json", {"vocab": "../private"}, "another file"),
        ("tokenizer_config.json", {"init_inputs": ["../private"]}, "another file"),
        ("tokenizer_config.json", {"fast_tokenizer_files": ["../tokenizer.1.json"]}, "points out"),
        ("special_tokens_map.json", {"tokenizer_file": "../private"}, "another file"),
        ("config.json", {"configuration_files": ["config.1.json/../../private"]}, "points out"),
        ("config.json", {"transformers_weights": "../private.safetensors"}, "points out"),
        ("model.safetensors.index.json", {"weight_map": {"a": "../private"}}, "points out"),
        ("adapter_config.json", {"base_model_name_or_path": "../private"}, "adapter"),
        ("config.json", {"attn_implementation": "../private/kernel"}, "code to be downloaded"),
        ("config.json", {"quantization_config": {"quant_method": "gptq"}}, "already quantised"),
        ("config.json", {"num_hidden_layers": 10**9}, "over the limit"),
        ("config.json", {"num_labels": 10**9}, "over the limit"),
        ("config.json", {"vocab_size": 10**10}, "more weights than the folder holds"),
        ("config.json", {"num_hidden_layers": 3}, "has no weights for"),
    ],
)
def test_settings_that_reach_out_or_do_not_fit_are_refused(folder, name, changes, cause):
    edit(folder / name, changes)
    refused(folder, cause)


def test_paths_left_by_the_authors_machine_are_ignored(folder):
    expected = chances(moodline.load(folder), TEXTS)
    (folder.parent / "private").write_text("not a tokenizer", "utf-8")
    keys = ["tokenizer_file", "vocab_file", "special_tokens_map_file"]
    edit(folder / "tokenizer_config.json", dict.fromkeys(keys, str(folder.parent / "private")))
    assert chances(moodline.load(folder), TEXTS).tolist() == expected.tolist()


@pytest.mark.skipif(os.name == "nt", reason="links need special rights")
def test_only_the_hubs_cache_may_hold_links(folder, monkeypatch):
    (folder / "tokenizer.json").rename(folder.parent / "blob")
    (folder / "tokenizer.json").symlink_to(folder.parent / "blob")
    refused(folder, "tokenizer.json is a link out of it")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(folder.parent))
    assert moodline.load(folder).classes == tuple(SENTIMENTS)


@pytest.mark.skipif(os.name == "nt", reason="links need special rights")
def test_a_cache_in_another_place_may_link_within_the_model(folder):
    cached = folder.parent / "models--ana--mood"
    snapshot = cached / "snapshots" / "abc"
    snapshot.mkdir(parents=True)
    for path in folder.rename(cached / "blobs").iterdir():
        (snapshot / path.name).symlink_to(path)
    assert moodline.load(snapshot).classes == tuple(SENTIMENTS)
    (cached / "blobs").symlink_to((cached / "blobs").rename(folder))
    with pytest.raises(moodline.MoodlineError, match="is a link out of it"):
        moodline.load(snapshot)


def test_nothing_that_is_missing_is_made_up(folder):
    weights = load_file(folder / "model.safetensors")
    headless = {name: each.clone() for name, each in weights.items() if "classifier" not in name}
    save_file(headless, folder / "model.safetensors")
    refused(folder, "no weights for classifier")
    for path in folder.glob("tokenizer*"):
        path.unlink()
    refused(folder, "tokenizer's files are missing")
