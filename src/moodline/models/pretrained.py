"""Open a Hugging Face model, by name or from a folder, without running its code."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any

from moodline.errors import MoodlineError, first_line, optional

LONGEST_WINDOW = 510
_MODEL_FILES = (".safetensors", ".bin", ".json", ".txt", ".model", ".codes")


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


def version_of(name: str) -> str:
    """The hub's commit, or a checksum of a folder's files."""
    if not Path(name).is_dir():
        kept = optional("transformers.utils", "train").cached_file(
            name, "config.json", local_files_only=True
        )
        return Path(kept).parent.name[:8]
    whole = hashlib.sha256()
    for path in sorted(Path(name).iterdir()):
        if path.suffix in _MODEL_FILES and path.is_file():
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:8]
