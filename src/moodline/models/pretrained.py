"""Open a Hugging Face model, by name or from a folder, without running its code."""

import hashlib
import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from moodline.errors import MoodlineError, first_line, optional
from moodline.models.distrust import check_file, refusal
from moodline.models.settings_files import faults, stale_paths

LONGEST_WINDOW = 510
_WEIGHTS = (".safetensors", ".bin")
_MODEL_FILES = (*_WEIGHTS, ".json", ".txt", ".model", ".codes")
_SETTINGS = {
    "AutoConfig": ["config.json"],
    "AutoTokenizer": ["tokenizer_config.json", "special_tokens_map.json"],
}


def fetch(kind: str, name: str, **settings: Any) -> Any:
    """`kind` is a class of transformers, such as AutoConfig. Fetch that one first."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # or it asks the hub to convert old weights
    optional("torch", "train")
    transformers = optional("transformers", "train")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if kind.startswith("AutoModel"):
        settings["weights_only"] = True  # an old .bin is a pickle, and may hold only tensors
    try:
        if kind == "AutoConfig" and Path(name).is_dir():
            _inspect_folder(Path(name))
        for file in _SETTINGS.get(kind, ["adapter_config.json"]):
            with suppress(OSError):  # a file that is needed is missed again below
                if path := transformers.utils.cached_file(name, file):
                    settings |= _inspect_settings(name, Path(path))
        found = getattr(transformers, kind).from_pretrained(
            name, trust_remote_code=False, **settings
        )
        if kind == "AutoConfig" and Path(name).is_dir():
            _check_size(Path(name), found)
        if kind == "AutoTokenizer" and len(found) <= len(found.all_special_ids) + 1:
            raise ValueError("its tokenizer's files are missing")  # transformers makes do without
        return found
    except (MoodlineError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # the hub, its client and each model raise their own
        raise MoodlineError(f"Could not open the model {name!r} ({first_line(error)}).") from error


def _inspect_folder(folder: Path) -> None:
    hub = Path(optional("huggingface_hub.constants", "train").HF_HUB_CACHE).resolve()
    # The hub's own client keeps a model's files as links within its cache, wherever that is.
    real = folder.resolve()
    own = real.parents[1] if real.match("models--*/snapshots/*") else folder
    home = hub if real.is_relative_to(hub) else own
    for path in (*folder.iterdir(), *folder.glob("additional_chat_templates/*")):
        if not path.is_dir():
            check_file(home, path)
    for path in (*folder.glob("*.index.json"), *folder.glob("config.*.json")):
        _inspect_settings(str(folder), path)


def _inspect_settings(name: str, path: Path) -> dict[str, None]:
    """Gives the arguments that must overrule the file."""
    settings = json.loads(path.read_bytes())
    overruled = stale_paths(settings) if path.name == "tokenizer_config.json" else {}
    if fault := next(faults(settings | overruled), None):
        raise refusal(name, f"its {path.name} {fault}")
    return overruled


def _check_size(folder: Path, config: Any) -> None:
    """transformers would fill the memory with whatever weights the files lack."""
    with optional("torch", "train").device("meta"):
        empty = optional("transformers", "train").AutoModel.from_config(
            config, trust_remote_code=False
        )
    wanted = sum(each.numel() for each in (*empty.parameters(), *empty.buffers()))
    if wanted > sum(path.stat().st_size for path in folder.iterdir() if path.suffix in _WEIGHTS):
        raise ValueError("config.json describes more weights than the folder holds")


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
        utils = optional("transformers.utils", "train")
        return Path(utils.cached_file(name, "config.json", local_files_only=True)).parent.name[:8]
    whole = hashlib.sha256()
    for path in sorted(Path(name).iterdir()):
        if path.suffix in _MODEL_FILES and path.is_file():
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:8]
