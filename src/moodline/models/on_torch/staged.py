"""The built-in model on a GPU, with the same int8 arithmetic as its ONNX graph.

Whole numbers add up to the same in any order, so no choice of kernel can make a post's scores
depend on its batch. A post is padded to a width that its own length decides.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from moodline.models.batches import of_one_length, side_by_side
from moodline.models.on_torch.recovered import Block, Dense, Pair, recover
from moodline.models.on_torch.turns import Turns
from moodline.models.pipeline import Matrix
from moodline.models.tokens import Integers, Tokens

WIDTH_STEP = 8
_GATE_STEPS = 2.0**24


class Staged:
    def __init__(self, graph: bytes, device: str) -> None:
        self._model, self._turns = recover(graph, device), Turns(device)
        self._device = device

    def __call__(self, windows: Tokens) -> Matrix:
        batches = of_one_length(self._widths(windows.lengths), self._turns.batch_tokens)
        with self._turns.take():
            return side_by_side(self._batch, windows, batches, 1)

    def _widths(self, lengths: Integers) -> Integers:
        return np.minimum(-(-lengths // WIDTH_STEP) * WIDTH_STEP, len(self._model.positions))

    def _batch(self, batch: Tokens) -> Matrix:
        model, width = self._model, int(self._widths(batch.lengths)[0])
        padded = np.zeros((len(batch.lengths), width), np.int64)
        padded[np.arange(width) < batch.lengths[:, None]] = batch.ids
        ids, counts = (torch.from_numpy(each).to(self._device) for each in (padded, batch.lengths))
        states = self._normalise(model.words[ids] + model.positions[:width], model.norm)
        gate = _masked(states.new_zeros(ids.shape), counts)
        rows, summary = torch.arange(len(ids), device=self._device), states.new_zeros(len(ids), 1)
        answers = states.new_empty(len(ids), len(model.stages[0].classify[1]))
        for stage in model.stages:
            for block in stage.blocks:
                states = self._normalise(_block(states, gate, block).add_(states), block.norm)
            gate = gate + (states * (stage.gate * _GATE_STEPS)).long().sum(-1) / _GATE_STEPS
            pooled = (gate.softmax(-1)[:, None] @ states)[:, 0]
            summary = summary + functional.gelu(functional.linear(pooled, *stage.summarise))
            answers[rows] = logits = functional.linear(summary, *stage.classify)
            if not stage.exit:
                break
            unsure = (logits.softmax(-1).amax(-1) <= stage.exit.sure).nonzero()[:, 0]
            if not len(unsure):
                break
            rows, summary, counts = rows[unsure], summary[unsure], stage.exit.kept(counts[unsure])
            width = int(stage.exit.kept(torch.tensor(width)))
            gate, best = gate[unsure].sort(dim=1, descending=True, stable=True)
            gate = _masked(gate[:, :width], counts)
            states = states[unsure[:, None], best[:, :width]]
        return np.asarray(answers.cpu())

    def _normalise(self, states: Tensor, norm: Pair) -> Tensor:
        return functional.layer_norm(states, states.shape[-1:], *norm, self._model.epsilon)


def _masked(gate: Tensor, counts: Tensor) -> Tensor:
    places = torch.arange(gate.shape[1], device=gate.device)
    return gate.masked_fill(places >= counts[:, None], -torch.inf)


def _block(states: Tensor, gate: Tensor, block: Block) -> Tensor:
    inner = _dense(states, block.first)
    if not block.heads:
        return _dense(functional.gelu(inner), block.second)
    query, key, value = torch.unflatten(inner, -1, (3, block.heads, -1)).permute(2, 0, 3, 1, 4)
    mixed = functional.scaled_dot_product_attention(query, key, value, gate[:, None, None])
    return _dense(mixed.transpose(1, 2).flatten(2), block.second)


def _dense(states: Tensor, layer: Dense) -> Tensor:
    steps = (states.flatten(0, 1) * (layer.even / layer.scale)).round_()
    steps.clamp_(-layer.zero, 255 - layer.zero)
    if steps.is_cuda:  # 16 bits hold a byte exactly, and the sums are made in 32
        sums = torch.mm(steps.half(), layer.weights.half(), out_dtype=torch.float32)
    else:
        sums = steps @ layer.weights.float()
    return torch.addcmul(layer.bias, sums, layer.scale * layer.scales).view(*states.shape[:2], -1)
