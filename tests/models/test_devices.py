"""Choosing a device, and the GPU's code, which runs here on a GPU if there is one."""

import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import moodline
from moodline import MoodlineError
from moodline.models import overlap
from moodline.models.folder import BUILT_IN, open_folder
from moodline.models.loading import Choice, chunk_of
from moodline.models.pretrained import device


def chances(model, texts):
    return model.predict(texts).select("^p_.*$").to_numpy()


@pytest.fixture(scope="module")
def on_torch():
    return open_folder(BUILT_IN / "default", device=device())


@pytest.fixture(scope="module")
def texts(example):
    posts = pl.read_csv(example)["text"].unique(maintain_order=True).to_list()[:70]
    return [*posts, " ".join(posts[:12]), "ok", None]


def test_default_scores_on_torch_as_on_onnx_runtime(on_torch, texts):
    gaps = np.abs(chances(on_torch, texts) - chances(moodline.load(), texts)).max(axis=1)
    assert np.isnan(gaps[-1])
    assert np.nanmedian(gaps) < 1e-3
    assert np.nanmean(gaps) < 0.005


def test_scores_on_torch_depend_on_no_neighbour(on_torch, texts, monkeypatch):
    together = chances(on_torch, texts[-20:])
    monkeypatch.setattr(overlap, "SLICE", 1)
    np.testing.assert_allclose(chances(on_torch, texts[-20:]), together, atol=1e-5)
    assert on_torch.predict([]).schema == moodline.load().predict([]).schema


def test_only_a_gpu_asks_for_large_chunks(on_torch):
    assert chunk_of(on_torch) > 50_000
    assert chunk_of(moodline.load(device="cpu")) is None


def test_default_on_the_cpu_needs_neither_torch_nor_onnx():
    script = (
        "import sys, moodline; [moodline.load(device=d).predict(['hi']) for d in (None, 'cpu')];"
        "assert not {'torch', 'onnx'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["--device", "fastest"], "The device is cpu, gpu"),
        (["--device", "cuda:99"], "finds no device 'cuda:99'"),
        (["--precision", "int4"], "float32 or int8"),
        (["--precision", "int8"], "default is not one"),
    ],
)
def test_what_cannot_be_had_is_refused(command, example, tmp_path, given, cause):
    status, _, notices = command("score", example, "-o", tmp_path / "out.csv", *given)
    assert status
    assert cause in notices


def test_a_model_with_no_gpu_path_says_so(monkeypatch, caplog):
    monkeypatch.setattr("moodline.models.loading.find_device", str)
    assert moodline.load("fast", device="cuda").predict(["so good"])["label"].item() == "positive"
    assert "fast runs on the CPU" in caplog.text


def test_a_choice_can_be_sent_to_another_process():
    choice = pickle.loads(pickle.dumps(Choice("fast", "cuda:99")))
    assert moodline.load(choice, device="cpu").name == str(choice) == "fast"
    with pytest.raises(MoodlineError, match="no device"):
        moodline.load(choice)
