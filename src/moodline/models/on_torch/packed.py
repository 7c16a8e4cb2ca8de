"""An encoder of BERT's kind on windows that lie end to end, with no padding between them.

The large layers see one tall matrix. Attention sees each run of windows of one length.
"""

from itertools import groupby

import torch
from torch import Tensor
from torch.nn import functional

from moodline.models.on_torch.dense import Maker, filled
from moodline.models.on_torch.layers import Layer, Parts
from moodline.models.tokens import Tokens

Runs = list[tuple[int, int]]
"""A number of windows, and their length."""


class _Whole:
    """A layer for every token. The states between its steps keep 32 bits."""

    def __init__(self, layer: Layer, heads: int, dense: Maker) -> None:
        self._project = dense([layer.query, layer.key, layer.value], False)
        self._mix, self._narrow = dense([layer.mix], False), dense([layer.narrow], False)
        self._widen = dense([layer.widen], True)
        self._norms, self._heads = (layer.first_norm, layer.second_norm), heads

    def __call__(self, states: Tensor, runs: Runs) -> Tensor:
        projected = self._project(states)
        mixed = projected.new_zeros(states.shape)
        for run, out in zip(_by_run(projected, runs), _by_run(mixed, runs), strict=True):
            query, key, value = torch.unflatten(run, -1, (3, self._heads, -1)).permute(
                2, 0, 3, 1, 4
            )
            found = functional.scaled_dot_product_attention(query, key, value)
            out.view(*out.shape[:2], self._heads, -1).copy_(found.transpose(1, 2))
        states = self._norms[0](states.add_(self._mix(mixed)))
        normalised: Tensor = self._norms[1](states.add_(self._narrow(self._widen(states))))
        return normalised


def _by_run(rows: Tensor, runs: Runs) -> list[Tensor]:
    sizes = [count * length for count, length in runs]
    parts = torch.split(rows[: sum(sizes)], sizes)
    return [part.view(*run, -1) for part, run in zip(parts, runs, strict=True)]


def _first_tokens(layer: Layer, heads: int, states: Tensor, runs: Runs) -> Tensor:
    """The last layer, for the one token of each window that the head reads.

    With one query, the key's weights can multiply the query, and the value's the mixed states.
    The key's bias adds the same to every score, so it changes nothing.
    """
    windows = _by_run(states, runs)
    first, width = torch.cat([run[:, 0] for run in windows]), states.shape[1]
    query = layer.query(first).unflatten(1, (heads, -1)) * (width / heads) ** -0.5
    probes = torch.einsum("phd,hdw->phw", query, layer.key.weight.view(heads, -1, width))
    by_run = zip(torch.split(probes, [count for count, _ in runs]), windows, strict=True)
    pooled = torch.cat([(probe @ run.mT).softmax(-1) @ run for probe, run in by_run])
    mixed = torch.einsum("phw,hdw->phd", pooled, layer.value.weight.view(heads, -1, width))
    first = layer.first_norm(first + layer.mix(mixed.flatten(1) + layer.value.bias))
    last: Tensor = layer.second_norm(first + layer.narrow(functional.gelu(layer.widen(first))))
    return last


class Packed:
    def __init__(self, parts: Parts, dense: Maker, device: str) -> None:
        self._embed, self._last, self._head = parts.embed, parts.layers[-1], parts.head
        self._layers = [_Whole(layer, parts.heads, dense) for layer in parts.layers[:-1]]
        self._heads, self._device = parts.heads, device

    def __call__(self, batch: Tokens) -> Tensor:
        runs = [(len(list(same)), length) for length, same in groupby(batch.lengths.tolist())]
        ids = torch.from_numpy(batch.ids).to(self._device)
        states = torch.cat([self._embed(run[..., 0]).flatten(0, 1) for run in _by_run(ids, runs)])
        states = filled(states)
        for layer in self._layers:
            states = layer(states, runs)
        logits: Tensor = self._head(_first_tokens(self._last, self._heads, states, runs)[:, None])
        return logits
