"""Train any network on a task, and save it in the form that scores without torch."""

import logging
import time
from dataclasses import asdict, dataclass, field, fields, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from moodline.models.pipeline import Matrix
from moodline.models.pretrained import device
from moodline.models.transformer import Transformer
from moodline.training.judging import quality
from moodline.training.methods import METHODS
from moodline.training.networks import export, loop
from moodline.training.networks.ensemble import ATTENDING, joined
from moodline.training.networks.network import Built, Network
from moodline.training.networks.rewrite import to_int8
from moodline.training.task import Params, Task

log = logging.getLogger(__name__)

CALIBRATION_TOKENS, CHECK_POSTS = 5000, 2000
INT8_MAY_LOSE, INT8_MAY_CHANGE = 0.01, 0.03


def _encode(built: Built, texts: pl.Series, length: int) -> list[Tensor]:
    built.tokenizer.enable_truncation(length)
    encodings = built.tokenizer.encode_batch_fast(texts.to_list())
    built.tokenizer.no_truncation()
    return [torch.tensor(each.ids) for each in encodings]


@dataclass(frozen=True)
class FittedNetwork:
    built: Built
    task: Task
    record: dict[str, Any] = field(default_factory=dict)

    def logits(self, texts: pl.Series) -> Matrix:
        return _outputs(self.built.network, _encode(self.built, texts, self.built.window))

    def save(self, folder: Path, temperature: float) -> dict[str, Any]:
        built, file, pieces = self.built, folder / "model.onnx", folder / "tokenizer.json"
        built.tokenizer.save(str(pieces), pretty=False)
        order = np.random.default_rng(0).permutation(len(self.task.texts))
        samples = _encode(built, self.task.texts.gather(order[:1000]), built.window)
        graph = export.to_onnx(built.network, max(samples, key=len), temperature)
        file.write_bytes(graph)

        ids = _encode(built, self.task.val_texts[:CHECK_POSTS], built.window)
        labels, before = self.task.val_labels[:CHECK_POSTS], _outputs(built.network, ids)

        def exported(count: int) -> Matrix:
            saved = Transformer(file.read_bytes(), pieces.read_bytes(), built.window)
            return saved.logits([each.tolist() for each in ids[:count]])

        export.verify(before[:8] / temperature, exported(8))
        if built.int8:
            enough = np.cumsum([len(each) for each in samples]) <= CALIBRATION_TOKENS
            file.write_bytes(to_int8(graph, [each.numpy() for each in samples[: enough.sum()]]))
            after = exported(CHECK_POSTS)
            old, new = (quality(each, labels)["accuracy"] for each in (before, after))
            same = float((before.argmax(1) == after.argmax(1)).mean())
            kept = old - new <= INT8_MAY_LOSE or 1 - same <= INT8_MAY_CHANGE
            self.record["int8"] = {"before": old, "after": new, "same": same, "kept": kept}
            if not kept:
                file.write_bytes(graph)
        attends = isinstance(built.network.body, ATTENDING)
        return {"kind": "network", "window": built.window, "attention": attends}


def _outputs(network: nn.Module, inputs: list[Tensor]) -> Matrix:
    outputs = loop.predict(network.to(device()), inputs)
    network.cpu()
    return outputs


class _HeadAlone(nn.Module):
    """Its inputs are the features that a frozen encoder gave."""

    def __init__(self, head: nn.Module) -> None:
        super().__init__()
        self.head = head

    def forward(self, features: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self.head(features)
        return logits


def fit(method: str, task: Task, params: Params) -> FittedNetwork:
    """An ensemble's record is its first member's, with the seconds of all."""
    if (count := params.get("members", 1)) == 1:
        return _fit_one(method, task, params)
    members = []
    for number in range(count):
        log.info("Network %d of %d.", number + 1, count)
        checkpoint = task.checkpoint and Path(f"{task.checkpoint}-{number}")
        own = replace(task, seed=task.seed * count + number, checkpoint=checkpoint)
        members.append(_fit_one(method, own, params))
    built = replace(members[0].built, network=joined([each.built.network for each in members]))
    seconds = sum(each.record["seconds"] for each in members)
    return FittedNetwork(built, task, members[0].record | {"seconds": seconds})


def _fit_one(method: str, task: Task, params: Params) -> FittedNetwork:
    began = time.monotonic()
    torch.manual_seed(task.seed)
    builder = import_module(f"moodline.training.networks.{METHODS[method].builder}")
    built: Built = builder.build(method, task, params)
    network = built.network
    lengths = [len(each.ids) for each in built.tokenizer.encode_batch_fast(task.texts.to_list())]
    length = min(built.window, int(np.quantile(lengths, params["length"], method="higher")))
    inputs = [_encode(built, task.texts, length), _encode(built, task.val_texts, built.window)]
    plan = loop.Plan(
        **{each.name: params[each.name] for each in fields(loop.Plan) if each.name in params},
        seed=task.seed,
        starts_trained=built.starts_trained,
    )

    def run(part: nn.Module, train: list[Tensor], val: list[Tensor]) -> loop.History:
        examples = loop.Examples(train, task.labels), loop.Examples(val, task.val_labels)
        preparing = time.monotonic() - began
        history = loop.fit(part, *examples, task.class_weights, plan, task.checkpoint)
        return replace(history, seconds=history.seconds + preparing)

    if built.frozen:
        encoder = Network(network.words, network.body, nn.Identity())
        features = (list(torch.from_numpy(_outputs(encoder, each))) for each in inputs)
        history = run(_HeadAlone(network.head), *features)
    else:
        with network.trimmed(torch.unique(torch.cat(inputs[0] + inputs[1]))) as renumbered:
            history = run(network, *([renumbered[ids] for ids in each] for each in inputs))
    record = asdict(history) | {
        "length": length,
        "cut_in_training": sum(each > length for each in lengths),
        "vocabulary": built.tokenizer.get_vocab_size(),
        "device": device(),
    }
    return FittedNetwork(built, task, record)
