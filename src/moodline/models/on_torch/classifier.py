"""Run a Hugging Face classifier of any architecture, on the CPU's cores or on a GPU."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from moodline.errors import MoodlineError
from moodline.models.batches import of_any_length, of_one_length, side_by_side
from moodline.models.on_torch.dense import Bfloat16, Dense, Floating, Int8, Maker, filled
from moodline.models.on_torch.layers import parts_of
from moodline.models.on_torch.packed import Packed
from moodline.models.on_torch.turns import Turns, room_on_the_gpu
from moodline.models.pipeline import Matrix
from moodline.models.tokens import Integers, Tokens

BATCH_TOKENS = 1024


def fastest_float(model: Any, device: str) -> str:
    """16 bits where the hardware multiplies them itself. Emulated, they are slower than 32."""
    if device == "cpu":
        has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16")
    elif parts_of(model):
        return "float16"  # finer than bfloat16, but some other architectures overflow it
    else:
        has_bfloat16 = "cuda" in device and torch.cuda.is_bf16_supported(including_emulation=False)
    return "bfloat16" if has_bfloat16 else "float32"


class Classifier:
    def __init__(
        self, model: Any, device: str, precision: str, threads: int, sample: Tokens
    ) -> None:
        """`sample` has the windows that set the scales for int8."""
        self._rounded: list[Int8] = []
        with room_on_the_gpu():
            dense, parts = self._maker(precision, device), parts_of(model.to(device))
            self._logits = Packed(parts, dense, device) if parts else _AsItIs(model, dense, device)
        self._is_packed, self._threads = bool(parts), threads
        self._turns = None if device == "cpu" else Turns(device)
        if self._rounded:
            # The same batches whatever the threads, so that the scales are the same too.
            self._on_cores(sample, self._batches(sample.lengths, BATCH_TOKENS // 4, 1))
            for layer in self._rounded:
                layer.fix()

    def _maker(self, precision: str, device: str) -> Maker:
        def rounded(layers: Sequence[nn.Linear], gelu: bool) -> Int8:
            self._rounded.append(Int8(layers, gelu))
            return self._rounded[-1]

        if precision == "int8":
            if torch.cpu.get_capabilities()["architecture"] != "x86_64":
                raise MoodlineError("--precision int8 needs an Intel or AMD processor.")
            return rounded
        if (precision, device) == ("bfloat16", "cpu"):
            return Bfloat16
        return partial(Floating, getattr(torch, precision))

    def __call__(self, windows: Tokens) -> Matrix:
        if self._turns:
            batches = self._batches(windows.lengths, self._turns.batch_tokens, 1)
            with self._turns.take():
                return side_by_side(self._batch, windows, batches, 1)
        return self._on_cores(windows, self._batches(windows.lengths, BATCH_TOKENS, self._threads))

    def _on_cores(self, windows: Tokens, batches: list[Integers]) -> Matrix:
        usual = torch.get_num_threads()
        try:
            return side_by_side(self._on_one_core, windows, batches, self._threads)
        finally:
            torch.set_num_threads(usual)

    def _batches(self, lengths: Integers, size: int, threads: int) -> list[Integers]:
        if self._is_packed:
            return of_any_length(lengths, size, threads)
        return of_one_length(lengths, size)

    def _on_one_core(self, batch: Tokens) -> Matrix:
        torch.set_num_threads(1)
        return self._batch(batch)

    def _batch(self, batch: Tokens) -> Matrix:
        with torch.inference_mode():
            return np.asarray(self._logits(batch).cpu())


class _AsItIs:
    """The architecture's own code, on windows of one length, with our large layers in it."""

    def __init__(self, model: Any, dense: Maker, device: str) -> None:
        self._model, self._device = model, device
        for layer in model.base_model.modules():
            if type(layer) is nn.Linear:
                layer.forward = partial(_in_place_of_linear, dense([layer], False))  # type: ignore[method-assign]

    def __call__(self, batch: Tokens) -> Tensor:
        logits: Tensor = self._model(torch.from_numpy(batch.matrix()).to(self._device)).logits
        return logits


def _in_place_of_linear(dense: Dense, states: Tensor) -> Tensor:
    rows = states.flatten(0, -2)
    return dense(filled(rows))[: len(rows)].float().view(*states.shape[:-1], -1)
