"""Recover the built-in model's weights from its ONNX graph, to train on from them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import onnx
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from moodline.models.loading import BUILT_IN
from moodline.training.networks.staged import EPSILON, STAGES, WIDTH, Stage

FOLDER = BUILT_IN / "default"


@dataclass(frozen=True)
class BuiltIn:
    tokenizer: Tokenizer
    words: Tensor
    positions: Tensor
    norm: nn.LayerNorm
    stages: list[Stage]


def _steps(graph: onnx.GraphProto) -> Iterator[tuple[str, list[Tensor]]]:
    """Each operation in order, later stages included, with the constants that it reads."""
    constants = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    for node in graph.node:
        yield (
            node.op_type,
            [torch.tensor(constants[name]) for name in node.input if name in constants],
        )
        for attribute in node.attribute:
            if attribute.name == "then_branch":
                yield from _steps(attribute.g)


def recover() -> BuiltIn:
    found: dict[str, list[list[Tensor]]] = defaultdict(list)
    multiplier: list[Tensor] = []
    for kind, constants in _steps(onnx.load(FOLDER / "model.onnx").graph):
        if kind == "Mul":
            multiplier = constants
        elif kind == "MatMulIntegerToFloat":
            weights, _, scales, _, bias = constants
            found[kind].append([(weights * scales * multiplier[0][:, None]).T, bias])
        else:
            found[kind].append([multiplier[0][None]] if kind == "ReduceSum" else constants)

    def fill(layer: nn.Module, kind: str) -> None:
        layer.load_state_dict(dict(zip(("weight", "bias"), found[kind].pop(0), strict=False)))

    norm, stages = nn.LayerNorm(WIDTH, EPSILON), [Stage(layout) for layout in STAGES]
    fill(norm, "LayerNormalization")
    for stage in stages:
        for name, layer in stage.blocks.named_modules():
            if name.endswith(("first", "second", "norm")):
                is_dense = isinstance(layer, nn.Linear)
                fill(layer, "MatMulIntegerToFloat" if is_dense else "LayerNormalization")
        fill(stage.gate, "ReduceSum")
        fill(stage.summarise, "Gemm")
        fill(stage.classify, "Gemm")
    (words,), (scales,) = found["Gather"]
    tokenizer = Tokenizer.from_file(str(FOLDER / "tokenizer.json"))
    return BuiltIn(tokenizer, words * scales, found["Slice"][0][0], norm, stages)
