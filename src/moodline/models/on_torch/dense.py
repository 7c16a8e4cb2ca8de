"""A checkpoint's large layers, in each precision."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from moodline.models.evening import WEIGHT_LIMIT, Evened

_EVENNESS = 0.5
_USUAL_ROWS = 1024
_CPU_ROWS, _GPU_ROWS = 32, 4096

Dense = Callable[[Tensor], Tensor]
Maker = Callable[[Sequence[nn.Linear], bool], Dense]
"""From layers that read the same input, and whether GELU follows, to one that does it all."""


def filled(rows: Tensor) -> Tensor:
    """Repeat the last row up to a round height.

    Libraries choose a kernel by the height, and those for low or ragged ones round differently.
    """
    spare = -len(rows) % (_CPU_ROWS if rows.is_cpu else _GPU_ROWS)
    return torch.cat([rows, rows[-1:].expand(spare, -1)])


def _joined(layers: Sequence[nn.Linear]) -> tuple[Tensor, Tensor]:
    weights = [each.weight.detach() for each in layers]
    biases = [
        each.weight.new_zeros(each.out_features) if each.bias is None else each.bias.detach()
        for each in layers
    ]
    return torch.cat(weights) if len(layers) > 1 else weights[0], torch.cat(biases)


class Floating:
    def __init__(self, dtype: torch.dtype, layers: Sequence[nn.Linear], gelu: bool) -> None:
        self.weight, self.bias = (each.to(dtype) for each in _joined(layers))
        self.gelu = gelu

    def __call__(self, states: Tensor) -> Tensor:
        found = functional.linear(states.to(self.weight.dtype), self.weight, self.bias)
        return functional.gelu(found) if self.gelu else found


class Bfloat16:
    """oneDNN lays the weights out once, and applies GELU while the products are in the cache."""

    def __init__(self, layers: Sequence[nn.Linear], gelu: bool) -> None:
        weight, self._bias = (each.bfloat16() for each in _joined(layers))
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)
        self._then = _then(gelu)

    def __call__(self, states: Tensor) -> Tensor:
        given = states.bfloat16(), self._weight, self._bias
        found: Tensor = torch.ops.mkldnn._linear_pointwise(*given, *self._then)
        return found


class Int8:
    """It answers in floats and watches its inputs, until `fix` sets its scales by them."""

    def __init__(self, layers: Sequence[nn.Linear], gelu: bool) -> None:
        self._floating: Floating | None = Floating(torch.float32, layers, gelu)
        self._seen: list[Tensor] = []
        self._then = _then(gelu)

    def __call__(self, rows: Tensor) -> Tensor:
        if self._floating:
            self._seen.append(torch.stack([rows.mean(0), rows.amin(0), rows.amax(0)]))
            return self._floating(rows)
        steps = torch.addcmul(self._rounding, rows, self._factors).clamp_(0, 255).byte()
        found: Tensor = torch.ops.onednn.qlinear_pointwise(steps, *self._operands, *self._then)
        return found

    def fix(self) -> None:
        if not self._floating or not self._seen:
            return
        seen = torch.stack(self._seen).sort(0).values.numpy()  # threads added them in any order
        has_vnni = any(map(torch.cpu.get_capabilities().get, ("avx512_vnni", "avx_vnni")))
        weights, extremes = self._floating.weight.numpy().T, np.concatenate(seen[:, 1:])
        fixed = Evened.of(weights, extremes, _EVENNESS, 127 if has_vnni else WEIGHT_LIMIT)
        rounded = fixed.weights.round()
        lost = (seen[:, 0].mean(0) * fixed.even) @ (fixed.weights - rounded) * fixed.scales
        whole = torch.from_numpy(rounded.T).to(torch.int8).contiguous()
        self._factors = torch.from_numpy(fixed.even / fixed.scale)
        self._rounding = torch.tensor(fixed.zero + 0.5, dtype=torch.float32)
        self._operands = (
            *(float(fixed.scale), int(fixed.zero)),
            torch.ops.onednn.qlinear_prepack(whole, [_USUAL_ROWS, len(weights)]),
            *(torch.from_numpy(fixed.scales), torch.zeros(len(whole), dtype=torch.long)),
            *(self._floating.bias + torch.from_numpy(lost), 1.0, 0, torch.float32),
        )
        self._floating, self._seen = None, []


def _then(gelu: bool) -> tuple[str, list[float], str]:
    return ("gelu", [], "none") if gelu else ("none", [], "")
