"""Open a Hugging Face model, by name or from a folder, without running its code."""

import os
from functools import cache
from typing import Any

from moodline.errors import MoodlineError, first_line, optional

LONGEST_WINDOW = 510


def fetch(kind: str, name: str, **settings: Any) -> Any:
    """`kind` is a class of transformers, such as AutoConfig."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # or it asks the hub to convert old weights
    optional("torch", "train")
    transformers = optional("transformers", "train")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, kind).from_pretrained(
            name, trust_remote_code=False, **settings
        )
    except Exception as error:  # the hub, its client and each model raise their own
        raise MoodlineError(f"Could not open the model {name!r} ({first_line(error)}).") from error


@cache
def device() -> str:
    """`cuda`, `mps` or the like, if there is one; or else `cpu`."""
    found = optional("torch", "train").accelerator.current_accelerator(check_available=True)
    return str(found.type) if found else "cpu"


def window_of(config: Any) -> int:
    """RoBERTa keeps two positions for itself, and XLNet says -1 for no limit."""
    positions = getattr(config, "max_position_embeddings", -1)
    return min(positions - 2, LONGEST_WINDOW) if positions > 0 else LONGEST_WINDOW
