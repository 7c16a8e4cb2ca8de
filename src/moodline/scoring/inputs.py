"""A job's inputs, each in a form that can be read twice and on any of the engine's machines."""

import hashlib
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import polars as pl

from moodline.options import Options
from moodline.scoring import remote
from moodline.scoring.resuming import PIPED
from moodline.scoring.store import Folder, LocalFolder
from moodline.sources.ahead import blocks_of
from moodline.sources.finding import STDIN
from moodline.sources.frames import read_frame
from moodline.sources.reading import Input, expanded, listed_inputs
from moodline.sources.shelving import Shelf, Shelved, shelve


@dataclass(frozen=True)
class File:
    name: str
    open: Callable[[], IO[bytes]]
    path: Path | None = None
    """Where it lies, if on a disk."""


Item = File | pl.DataFrame


def found_inputs(source: Input) -> list[object]:
    """Paths, tables, and files in object storage."""
    found: list[object] = []
    for item in listed_inputs(source):
        if isinstance(item, str) and remote.is_address(item):
            found += remote.expand(item)
        else:
            found += expanded([item])
    return found


def held(item: object, number: int, folder: Folder) -> Item:
    """What comes through a pipe is copied into the work folder."""
    if isinstance(item, remote.RemoteFile):
        return File(item.name, item.open)
    if not isinstance(item, Path):
        return read_frame(item).table
    piped = str(item) == STDIN
    if item.is_file() and not piped:
        whole = item.absolute()
        return File(item.name, lambda: whole.open("rb"), whole)
    copy = f"{PIPED}{number}"
    with nullcontext(sys.stdin.buffer) if piped else item.open("rb") as pipe:
        folder.write(copy, blocks_of(pipe))
    path = folder.path / copy if isinstance(folder, LocalFolder) else None
    return File("standard input" if piped else item.name, partial(folder.open, copy), path)


def checksum(item: Item) -> str:
    """Of the content, and of the suffixes, which help to tell the format."""
    if isinstance(item, pl.DataFrame):
        rows = item.hash_rows().to_numpy().tobytes() if item.width else b""
        return hashlib.sha256(str(item.schema).encode() + rows).hexdigest()
    digest = hashlib.sha256()
    with item.open() as file:
        for block in blocks_of(file):
            digest.update(block)
    return digest.hexdigest() + "".join(Path(item.name).suffixes)


def read(item: Item, prefix: str, shelf: Shelf, options: Options) -> list[Shelved]:
    if isinstance(item, pl.DataFrame):
        return shelve(item, prefix, shelf, options)
    with _on_disk(item) as path:
        return shelve(path, prefix, shelf, options, item.name)


@contextmanager
def _on_disk(file: File) -> Iterator[Path]:
    if file.path:
        yield file.path
        return
    with tempfile.TemporaryDirectory(prefix="moodline-") as folder:
        with file.open() as source, (Path(folder) / "input").open("wb") as copy:
            copy.writelines(blocks_of(source))
        yield Path(copy.name)
