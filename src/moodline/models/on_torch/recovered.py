"""Read the built-in model's stages, weights and thresholds back from its ONNX graph."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import onnx
import torch
from torch import Tensor

Pair = tuple[Tensor, Tensor]
"""A layer's weight and bias."""


@dataclass(frozen=True)
class Dense:
    """An int8 layer. Its input is multiplied by `even`, then rounded to steps of `scale`."""

    even: Tensor
    scale: Tensor
    zero: int
    weights: Tensor
    """By input and output."""
    scales: Tensor
    bias: Tensor

    def unrounded(self) -> Pair:
        return (self.weights * self.scales * self.even[:, None]).T, self.bias


@dataclass(frozen=True)
class Block:
    first: Dense
    second: Dense
    norm: Pair
    heads: int
    """0 for a feed-forward block."""


@dataclass(frozen=True)
class Exit:
    """A post leaves if it is surer than `sure`. If not, it goes on with some of its tokens."""

    sure: float
    keep_tenths: int
    keep_at_least: int

    def kept(self, tokens: Tensor) -> Tensor:
        return tokens.minimum(((self.keep_tenths * tokens + 9) // 10).clamp(min=self.keep_at_least))


@dataclass(frozen=True)
class Stage:
    blocks: list[Block]
    gate: Tensor
    summarise: Pair
    classify: Pair
    exit: Exit | None


@dataclass(frozen=True)
class Recovered:
    words: Tensor
    positions: Tensor
    norm: Pair
    epsilon: float
    stages: list[Stage]


class _Nodes:
    """One stage's operations. The next stage is a branch within it."""

    def __init__(self, graph: onnx.GraphProto, device: str) -> None:
        self._constants = {
            each.name: torch.tensor(onnx.numpy_helper.to_array(each), device=device)
            for each in graph.initializer
        }
        self._makers = {name: node for node in graph.node for name in node.output}
        self.of: dict[str, list[onnx.NodeProto]] = defaultdict(list)
        for node in graph.node:
            self.of[node.op_type].append(node)
        branches = (_setting(node, "then_branch").g for node in self.of["If"])
        self.deeper = next((_Nodes(branch, device) for branch in branches), None)

    def constants(self, node: onnx.NodeProto) -> list[Tensor]:
        return [self._constants[name] for name in node.input if name in self._constants]

    def pair(self, node: onnx.NodeProto) -> Pair:
        weight, bias = self.constants(node)
        return weight, bias

    def before(self, node: onnx.NodeProto, steps: int = 1) -> onnx.NodeProto:
        """The operation that made this one's first input."""
        for _ in range(steps):
            node = self._makers[node.input[0]]
        return node

    def dense(self, node: onnx.NodeProto) -> Dense:
        weights, scale, scales, zero, bias = self.constants(node)
        (even,) = self.constants(self.before(node, 2))
        return Dense(even, scale, int(zero), weights, scales, bias)

    def stages(self) -> list[Stage]:
        dense, blocks = self.of["MatMulIntegerToFloat"], []
        norms = self.of["LayerNormalization"][-(len(dense) // 2) :]
        for first, second, norm in zip(dense[::2], dense[1::2], norms, strict=True):
            between = self.before(second, 3)
            heads = 0 if between.op_type == "Gelu" else _setting(between, "num_heads").i
            blocks.append(Block(self.dense(first), self.dense(second), self.pair(norm), heads))
        (gate,) = self.constants(self.before(self.of["ReduceSum"][0]))
        summarise, classify = map(self.pair, self.of["Gemm"])
        if not (deeper := self.deeper):
            return [Stage(blocks, gate, summarise, classify, None)]
        (sure,) = self.constants(self.of["LessOrEqual"][0])
        (floor,) = deeper.of["Max"]
        (tenths,), (least,) = deeper.constants(deeper.before(floor, 3)), deeper.constants(floor)
        leaving = Exit(float(sure), int(tenths), int(least))
        return [Stage(blocks, gate, summarise, classify, leaving), *deeper.stages()]


def _setting(node: onnx.NodeProto, name: str) -> Any:
    return {each.name: each for each in node.attribute}[name]


def recover(graph: bytes, device: str = "cpu") -> Recovered:
    nodes = _Nodes(onnx.load_from_string(graph).graph, device)
    (words,), (scales,) = map(nodes.constants, nodes.of["Gather"])
    positions, norm = nodes.constants(nodes.of["Slice"][0])[0], nodes.of["LayerNormalization"][0]
    epsilon = _setting(norm, "epsilon").f
    return Recovered(words * scales, positions, nodes.pair(norm), epsilon, nodes.stages())
