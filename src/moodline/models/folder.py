"""Model folders: `model.json`, beside weights and a tokenizer. Opening one runs no code."""

import hashlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from moodline.models import language, pair
from moodline.models.bag import Trees, WeightedSum
from moodline.models.classes import neutral_of
from moodline.models.distrust import Checked, check_file, or_damaged, refusal
from moodline.models.linear import Linear
from moodline.models.manifest import MANIFEST, read_manifest
from moodline.models.overlap import Overlapped
from moodline.models.pipeline import Classifier, Pipeline

BUILT_IN = Path(__file__).parent / "builtin"
WEIGHTS = ("model.onnx", "tokenizer.json", "weights.safetensors", "words.json")
LARGEST_WEIGHTS = 2**31


def checksum(contents: Iterable[bytes]) -> str:
    """A trained model's version, from its files in the order of `WEIGHTS`."""
    whole = hashlib.sha256()
    for content in contents:
        whole.update(content)
    return whole.hexdigest()[:8]


def open_folder(folder: Path, threads: int | None = None, device: str | None = None) -> Pipeline:
    """With a `device`, torch runs a model of a `transformer` kind, which `default` is."""
    is_ours = folder.parent == BUILT_IN  # an installer may link these files from elsewhere
    with or_damaged(folder):
        manifest = read_manifest(folder) if is_ours else _inspected(folder)
        device = device if manifest["kind"].startswith("transformer") else None
        classify = _classifier(folder, manifest, threads, device)
        checked = Checked(folder, classify, len(manifest["classes"]))
        if not is_ours:
            checked(pl.Series(["a"]))
        offsets = {
            code: float(entry["neutral_offset"]) for code, entry in manifest["languages"].items()
        }
        return (Overlapped if device else Pipeline)(
            str(manifest["name"]),
            str(manifest["version"]),
            tuple(manifest["classes"]),
            tuple(manifest["preparation"]),
            classify if is_ours else checked,
            offsets,
            partial(language.detect, expected=offsets) if offsets else None,
            ordered=manifest["format"] == 1 or bool(manifest["ordered"]),
            attend=getattr(classify, "attention", None) if manifest.get("attention") else None,
            trained_on=tuple(manifest.get("trained_on", ())),
        )


def _inspected(folder: Path) -> dict[str, Any]:
    """The manifest, if the folder's files are safe to open."""
    for name in (MANIFEST, *WEIGHTS, *pair.FILES):
        check_file(folder, folder / name, LARGEST_WEIGHTS)
    manifest = read_manifest(folder)
    files = {name: (folder / name).read_bytes() for name in WEIGHTS if (folder / name).exists()}
    graphs = [files["model.onnx"]] if "model.onnx" in files else []
    if manifest["kind"] == "transformer-pair":
        graphs += [pair.stored(folder, name)[0] for name in pair.NETWORKS]
    for graph in graphs:
        from moodline.models.graphs import faults

        if fault := next(faults(graph), None):
            raise refusal(folder, fault)
    is_trained = "moodline" in manifest.get("training", ())
    if is_trained and checksum(files.values()) != manifest["version"]:
        raise ValueError("its files are not the ones that `train` wrote")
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
    neutral = neutral_of(manifest["classes"])
    if manifest["kind"] == "transformer-pair":
        return pair.Pair(folder, manifest["window"], threads, neutral, device)
    from moodline.models.transformer import Transformer

    graph, tokenizer = ((folder / name).read_bytes() for name in ("model.onnx", "tokenizer.json"))
    return Transformer(graph, tokenizer, manifest["window"], threads, neutral, device)
