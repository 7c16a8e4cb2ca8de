"""`model.json`: what a model folder says of itself."""

import json
from pathlib import Path
from typing import Any

from moodline.errors import MoodlineError
from moodline.models.preparation import STEPS

FORMAT = 2
MANIFEST = "model.json"
KINDS = ("linear", "weighted-sum", "trees", "transformer", "transformer-pair", "network")
LONGEST_WINDOW, LARGEST_OFFSET = 4096, 20


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT} | manifest, indent=2, ensure_ascii=False)
    (folder / MANIFEST).write_text(text + "\n", "utf-8", "replace")


def read_manifest(folder: Path) -> dict[str, Any]:
    """A damaged one may raise anything."""
    manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
    if (
        manifest["format"] > FORMAT
        or manifest["kind"] not in KINDS
        or (_are_names(manifest["preparation"]) and set(manifest["preparation"]) - set(STEPS))
    ):
        raise MoodlineError(f"A newer moodline wrote the model {folder}. Upgrade to use it.")
    classes, steps, window = manifest["classes"], manifest["preparation"], manifest.get("window", 1)
    offsets = [entry["neutral_offset"] for entry in manifest["languages"].values()]
    sound = {
        "format": manifest["format"] in range(1, FORMAT + 1),
        "classes": _are_names(classes) and len(set(classes)) == len(classes) > 1,
        "preparation": _are_names(steps) and len(steps) <= len(STEPS),
        "window": isinstance(window, int) and 0 < window <= LONGEST_WINDOW,
        "features": manifest.get("features", "counts") in ("counts", "one-hot", "tfidf"),
        "languages": all(abs(offset) <= LARGEST_OFFSET for offset in offsets),
        "trained_on": _are_names(manifest.get("trained_on", [])),
    }
    for key, is_sound in sound.items():
        if not is_sound:
            raise ValueError(f"{MANIFEST} has an impossible value for {key}")
    return manifest


def _are_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)
