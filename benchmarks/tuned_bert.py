"""BERT tuned for speed: converted, in 8 bits, sorted by length, and on every core."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from itertools import groupby
from pathlib import Path

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"  # read by both libraries when they start
import nncf
import numpy as np
import openvino
import polars as pl
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic

from benchmarks.timing import rates
from moodline.models.runtime import cores, session

BATCH_TOKENS = (256, 1024)
CALIBRATION_POSTS, TRIAL_POSTS = 40, 150

Run = Callable[[list[str]], pl.DataFrame]
Engine = Callable[[list[np.ndarray]], list[np.ndarray]]
"""Batches of token ids in, their logits out."""


class _Logits(torch.nn.Module):
    """Nothing is padded, so there is no mask to apply."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = transformers.AutoModelForSequenceClassification.from_pretrained(name)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.model(ids).logits


def converted(name: str, work_dir: Path, samples: list[np.ndarray]) -> Path:
    """A folder of the model in ONNX, and in 8 bits for each runtime. It is made once."""
    folder = work_dir / f"{Path(name).name}-converted"
    if not (folder / "int8.xml").exists():
        folder.mkdir(parents=True, exist_ok=True)
        whole = folder / "float.onnx"
        torch.onnx.export(
            _Logits(name).eval(),
            (torch.tensor(samples[0]),),
            whole,
            input_names=["ids"],
            dynamic_axes={"ids": [0, 1]},
            dynamo=False,
        )
        quantize_dynamic(whole, folder / "int8.onnx", ["MatMul"], weight_type=QuantType.QInt8)
        small = nncf.quantize(
            openvino.convert_model(_Logits(name).eval(), example_input=torch.tensor(samples[0])),
            nncf.Dataset(samples),
            model_type=nncf.ModelType.TRANSFORMER,
            subset_size=len(samples),
        )
        openvino.save_model(small, folder / "int8.xml")
    return folder


def on_openvino(path: Path) -> Engine:
    model = openvino.compile_model(path, "CPU", {"PERFORMANCE_HINT": "THROUGHPUT"})
    queue = openvino.AsyncInferQueue(model)
    queue.set_callback(lambda done, slot: slot.append(done.get_output_tensor().data.copy()))

    def run(batches: list[np.ndarray]) -> list[np.ndarray]:
        slots: list[list[np.ndarray]] = [[] for _ in batches]
        for batch, slot in zip(batches, slots, strict=True):
            queue.start_async([batch], slot)
        queue.wait_all()
        return [slot[0] for slot in slots]

    return run


def on_onnx_runtime(path: Path) -> Engine:
    model = session(path.read_bytes())

    def run(batches: list[np.ndarray]) -> list[np.ndarray]:
        with ThreadPoolExecutor(cores()) as workers:
            return list(workers.map(lambda ids: model.run(None, {"ids": ids})[0], batches))

    return run


def to_table(engine: Engine, tokenizer: Callable, tokens: int) -> Run:
    def run(texts: list[str]) -> pl.DataFrame:
        ids = tokenizer(texts, truncation=True)["input_ids"]
        order = sorted(range(len(ids)), key=lambda row: -len(ids[row]))
        batches = []
        for _, rows in groupby(order, lambda row: len(ids[row])):
            same = np.array([ids[row] for row in rows])
            batches += np.array_split(same, min(len(same), -(-same.size // tokens)))
        logits = np.concatenate(engine(batches))[np.argsort(order)]
        return pl.DataFrame({"label": logits.argmax(axis=1)})

    return run


def fastest(name: str, work_dir: Path, texts: list[str]) -> tuple[str, Run]:
    """The best of the set-ups in a short trial, and its name."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    samples = [np.array([ids]) for ids in tokenizer(texts[:CALIBRATION_POSTS])["input_ids"]]
    with redirect_stdout(sys.stderr):  # nncf draws progress bars
        folder = converted(name, work_dir, samples)
    engines = {
        "OpenVINO int8": on_openvino(folder / "int8.xml"),
        "ONNX Runtime int8": on_onnx_runtime(folder / "int8.onnx"),
    }
    if "BF16" in openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        engines["OpenVINO bfloat16"] = on_openvino(folder / "float.onnx")
    runs = {
        f"{title}, {tokens} tokens a batch": to_table(engine, tokenizer, tokens)
        for title, engine in engines.items()
        for tokens in BATCH_TOKENS
    }
    # Posts of one length fill the batches, as those of a large collection do.
    lengths = list(map(len, tokenizer(texts)["input_ids"]))
    middling = sorted(zip(lengths, texts, strict=True))[len(texts) // 2 :][:TRIAL_POSTS]
    trial = rates({title: (run, [text for _, text in middling]) for title, run in runs.items()}, 1)
    best = max(trial, key=trial.get)
    return best, runs[best]
