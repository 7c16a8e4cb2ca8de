"""Run a Hugging Face classifier of any architecture, on the CPU's cores or on a GPU."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from moodline.models.batches import of_any_length, of_one_length, side_by_side
from moodline.models.on_torch.layers import parts_of
from moodline.models.on_torch.packed import Packed
from moodline.models.on_torch.turns import Turns
from moodline.models.pipeline import Matrix
from moodline.models.tokens import Integers, Tokens

BATCH_TOKENS = 1024


def fastest_float(device: str) -> str:
    """16 bits where the hardware multiplies them itself. Emulated, they are slower than 32."""
    if device != "cpu":
        return "float16"
    return "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"


class Classifier:
    def __init__(self, model: Any, device: str, precision: str, threads: int) -> None:
        dtype, parts = getattr(torch, precision), parts_of(model.to(device))
        self._logits = (
            Packed(parts, dtype, device) if parts else partial(_as_it_is, model, dtype, device)
        )
        self._is_packed, self._threads = bool(parts), threads
        self._turns = None if device == "cpu" else Turns(device)

    def __call__(self, windows: Tokens) -> Matrix:
        if self._turns:
            batches = self._batches(windows.lengths, self._turns.batch_tokens, 1)
            with self._turns.take():
                return side_by_side(self._batch, windows, batches, 1)
        batches = self._batches(windows.lengths, BATCH_TOKENS, self._threads)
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
            return np.asarray(self._logits(batch).float().cpu())


def _as_it_is(model: Any, dtype: torch.dtype, device: str, batch: Tokens) -> Tensor:
    with torch.autocast(torch.device(device).type, dtype, enabled=dtype != torch.float32):
        logits: Tensor = model(torch.from_numpy(batch.matrix()).to(device)).logits
    return logits
