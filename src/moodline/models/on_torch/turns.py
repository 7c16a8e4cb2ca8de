"""How threads share a GPU, and how much it is given at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from moodline.errors import MoodlineError

_MOST_TOKENS, _FEW_TOKENS = 131_072, 8192
_BYTES_A_TOKEN = 250_000  # several times what a large encoder holds at once
# cuDNN's attention is left out: it compiles anew for every shape of batch.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_LOCK = Lock()


class Turns:
    def __init__(self, device: str) -> None:
        self.batch_tokens = _FEW_TOKENS
        if device.startswith("cuda"):
            memory = torch.cuda.get_device_properties(device).total_memory
            self.batch_tokens = min(_MOST_TOKENS, memory // _BYTES_A_TOKEN)

    @contextmanager
    def take(self) -> Iterator[None]:
        """One thread feeds the GPU, while the others prepare their texts."""
        with _LOCK, room_on_the_gpu(), torch.inference_mode(), sdpa_kernel(_KERNELS):
            yield


@contextmanager
def room_on_the_gpu() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise MoodlineError("The GPU's memory is full. Free it, or use --device cpu.") from None
