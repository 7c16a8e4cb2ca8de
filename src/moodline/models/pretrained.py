"""Open a Hugging Face model, by name or from a folder, without running its code."""

import os
from typing import Any

from tokenizers import Tokenizer

from moodline.errors import MoodlineError, first_line, optional
from moodline.models.windows import as_written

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


def tokenizer_of(name: str) -> Tokenizer:
    return as_written(fetch("AutoTokenizer", name).backend_tokenizer)


def window_of(config: Any) -> int:
    """RoBERTa keeps two positions for itself, and XLNet says -1 for no limit."""
    positions = getattr(config, "max_position_embeddings", -1)
    return min(positions - 2, LONGEST_WINDOW) if positions > 0 else LONGEST_WINDOW
