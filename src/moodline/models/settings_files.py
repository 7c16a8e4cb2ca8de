"""What the JSON files of a Hugging Face model may not ask of transformers."""

import re
from collections.abc import Iterator
from typing import Any

MOST = 1000
"""Layers, or labels."""
_READ_FROM_ANYWHERE = r"vocab|merges|init_inputs|\w+_file"
_READ_FROM_THE_FOLDER = r"\w+_files|transformers_weights|weight_map"


def stale_paths(settings: dict[str, Any]) -> dict[str, None]:
    """Many a tokenizer names files on its author's machine. These arguments overrule them."""
    return {key: None for key in settings if key.endswith("_file")}


def faults(settings: dict[str, Any]) -> Iterator[str]:
    for key, value in settings.items():
        names = list(_strings(value))
        if re.fullmatch(_READ_FROM_ANYWHERE, key) and names:
            yield f"points to another file ({key[:40]})"
        elif re.fullmatch(_READ_FROM_THE_FOLDER, key):
            if not all(re.fullmatch(r"\w[\w.-]*", name) for name in names):
                yield f"points out of its folder ({key[:40]})"
        elif "_implementation" in key and any("/" in name for name in names):
            yield "asks for code to be downloaded"
        elif key == "quantization_config" and value:
            yield "has weights that are already quantised. Use the original, with --precision int8"
        elif key == "base_model_name_or_path":
            yield "is an adapter for another model. Merge the two first"
        elif re.search("layers?$|labels$", key) and isinstance(value, int) and value > MOST:
            yield f"is over the limit of {MOST:,} ({key[:40]})"
        elif key.endswith("_config") and isinstance(value, dict):
            yield from faults(value)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
