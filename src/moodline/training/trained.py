"""A trained model, held as the files of its folder."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.models.folder import WEIGHTS, checksum, open_folder
from moodline.models.manifest import FORMAT, MANIFEST, write_manifest
from moodline.models.pipeline import Pipeline
from moodline.scoring.output import staging


@dataclass(frozen=True)
class Trained:
    """It scores through the very files that `save` writes."""

    manifest: dict[str, Any] = field(repr=False)
    files: dict[str, bytes] = field(repr=False)

    @classmethod
    def gather(cls, folder: Path, manifest: dict[str, Any]) -> "Trained":
        files = {name: (folder / name).read_bytes() for name in WEIGHTS if (folder / name).exists()}
        return cls(manifest | {"version": checksum(files.values())}, files)

    @cached_property
    def pipeline(self) -> Pipeline:
        with TemporaryDirectory() as folder:
            return open_folder(self.save(folder))

    @property
    def name(self) -> str:
        return str(self.manifest["name"])

    @property
    def version(self) -> str:
        return str(self.manifest["version"])

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.manifest["classes"])

    @property
    def attention(self) -> Callable[[str], pl.DataFrame] | None:
        return self.pipeline.attention

    @property
    def trained_on(self) -> tuple[str, ...]:
        return tuple(self.manifest.get("trained_on", ()))

    def predict(self, texts: Iterable[str | None]) -> pl.DataFrame:
        return self.pipeline.predict(texts)

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write a model folder. It may replace a trained model, and nothing else."""
        target = Path(folder).expanduser()
        check_folder(target)
        with staging(target) as stage:
            for name, content in self.files.items():
                (stage / name).write_bytes(content)
            write_manifest(stage, self.manifest)
            for name in (*self.files, MANIFEST):
                (stage / name).replace(target / name)
        for name in set(WEIGHTS) - set(self.files):
            (target / name).unlink(missing_ok=True)
        return target

    def __reduce__(self) -> tuple[Any, ...]:
        return Trained, (self.manifest, self.files)

    def __repr__(self) -> str:
        return f"<Trained {self.name}: {', '.join(self.classes)}>"


def _earlier_manifest(folder: Path) -> dict[str, Any] | None:
    """The manifest of the model that `train` left in this folder, if it did."""
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        if manifest["training"]["moodline"]:
            return manifest
    return None


def trained_before(folder: Path, key: str) -> Trained | None:
    """The model in the folder, if the same work made it and its weights are whole."""
    manifest = _earlier_manifest(folder)
    if not manifest or manifest["training"].get("key") != key:
        return None
    model = Trained.gather(folder, manifest)
    return model if model.version == manifest.get("version") else None


def check_folder(folder: Path) -> None:
    if folder.is_file():
        raise MoodlineError(f"{folder} is a file. A model is a folder.")
    is_used = folder.exists() and any(not file.name.startswith(".") for file in folder.iterdir())
    manifest = _earlier_manifest(folder)
    if is_used and not manifest:
        raise MoodlineError(f"{folder} is not empty and holds no trained model. Choose another.")
    if manifest and isinstance(version := manifest.get("format"), int) and version > FORMAT:
        raise MoodlineError(f"A newer moodline wrote the model {folder}. Choose another folder.")
