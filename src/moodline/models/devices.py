"""Where a model runs. Only a question about a GPU imports torch."""

import re

from moodline.errors import MoodlineError, optional
from moodline.models.pretrained import device


def find_device(wanted: str) -> str:
    """torch's name for the device that a user asked for."""
    named = re.fullmatch(r"cpu|(gpu|cuda|mps|xpu)(?::(\d{1,3}))?", str(wanted).lower())
    if not named:
        raise MoodlineError(f"The device is cpu, gpu, cuda, cuda:1 or mps, not {wanted!r}.")
    if not named[1]:
        return "cpu"
    kind, number = device(), int(named[2] or 0)
    count = optional("torch", "train").accelerator.device_count()
    if kind == "cpu" or named[1] not in ("gpu", kind) or number >= count:
        raise MoodlineError(
            f"torch finds no device {wanted!r} here. It needs a GPU, its driver, and a build of "
            "torch for it. Without --device, the CPU is used."
        )
    return f"{kind}:{number}" if named[2] else kind
