"""Model folders: `model.json`, beside weights and a tokenizer. Opening one runs no code."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from moodline.errors import MoodlineError, first_line
from moodline.models import language
from moodline.models.bag import Trees, WeightedSum
from moodline.models.classes import neutral_of
from moodline.models.linear import Linear
from moodline.models.pipeline import Classifier, Pipeline
from moodline.models.preparation import STEPS

FORMAT = 2
MANIFEST = "model.json"
KINDS = ("linear", "weighted-sum", "trees", "transformer", "network")


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT} | manifest, indent=2, ensure_ascii=False)
    (folder / MANIFEST).write_text(text + "\n", "utf-8", "replace")


def has_stages(folder: Path) -> bool:
    """Whether the model is of the built-in transformer's kind, which can run on a GPU."""
    with _or_damaged(folder):
        return bool(_manifest(folder)["kind"] == "transformer")


def open_folder(folder: Path, threads: int | None = None, device: str | None = None) -> Pipeline:
    """With a `device`, torch runs a model that has stages."""
    with _or_damaged(folder):
        manifest = _manifest(folder)
        classify = _classifier(folder, manifest, threads, device)
        if classify(pl.Series(["a"])).shape != (1, len(manifest["classes"])):
            raise ValueError("the weights do not fit the classes")
        offsets = {
            code: float(entry["neutral_offset"]) for code, entry in manifest["languages"].items()
        }
        return Pipeline(
            str(manifest["name"]),
            str(manifest["version"]),
            tuple(manifest["classes"]),
            tuple(manifest["preparation"]),
            classify,
            offsets,
            partial(language.detect, expected=offsets) if offsets else None,
            ordered=manifest["format"] == 1 or bool(manifest["ordered"]),
            attend=getattr(classify, "attention", None) if manifest.get("attention") else None,
            trained_on=tuple(manifest.get("trained_on", ())),
        )


@contextmanager
def _or_damaged(folder: Path) -> Iterator[None]:
    try:
        yield
    except MoodlineError:
        raise
    except Exception as error:  # tokenizers and ONNX Runtime raise nothing narrower
        raise MoodlineError(f"The model {folder} is damaged ({first_line(error)}).") from error


def _manifest(folder: Path) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
    if (
        manifest["format"] > FORMAT
        or manifest["kind"] not in KINDS
        or set(manifest["preparation"]) - set(STEPS)
    ):
        raise MoodlineError(f"A newer moodline wrote the model {folder}. Upgrade to use it.")
    return manifest


def _classifier(
    folder: Path, manifest: dict[str, Any], threads: int | None, device: str | None
) -> Classifier:
    if manifest["kind"] == "linear":
        return Linear.load(folder)
    if manifest["kind"] == "weighted-sum":
        return WeightedSum(folder, manifest["features"])
    if manifest["kind"] == "trees":
        return Trees(folder, manifest["features"], threads)
    from moodline.models.transformer import Transformer

    return Transformer(folder, manifest["window"], threads, neutral_of(manifest["classes"]), device)
