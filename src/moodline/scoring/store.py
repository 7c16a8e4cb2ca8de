"""A folder of work files, each of which is whole or absent."""

import os
import struct
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol, TypeVar

import numpy as np
import polars as pl

Result = TypeVar("Result")

_OWN_BYTES = pl.CompatLevel.oldest()
"""The oldest form of strings holds only the rows' own bytes; the newest may hold others'."""


class Folder(Protocol):
    """On this machine's disk, or in object storage."""

    def names(self) -> list[str]: ...

    def open(self, name: str) -> IO[bytes]: ...

    def write(self, name: str, data: Iterable[bytes]) -> None: ...

    def delete(self, names: Iterable[str]) -> None: ...

    def each(self, action: Callable[[str], Result], names: Iterable[str]) -> Iterable[Result]:
        """Act on many files, several at once if that is mostly waiting."""
        ...

    def publish(self, target: str) -> AbstractContextManager[IO[bytes]]:
        """A file that becomes `target`, beside this folder, if it is written to its end."""
        ...


@dataclass(frozen=True)
class LocalFolder:
    path: Path
    lasting: bool = True
    """Whether its files must survive a power cut."""

    def __str__(self) -> str:
        return str(self.path)

    def names(self) -> list[str]:
        return [file.name for file in self.path.iterdir()]

    def open(self, name: str) -> IO[bytes]:
        return (self.path / name).open("rb")

    def write(self, name: str, data: Iterable[bytes]) -> None:
        with self._becoming(self.path / name) as file:
            file.writelines(data)

    def delete(self, names: Iterable[str]) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)

    def each(self, action: Callable[[str], Result], names: Iterable[str]) -> Iterable[Result]:
        return map(action, names)

    def publish(self, target: str) -> AbstractContextManager[IO[bytes]]:
        return self._becoming(self.path.parent / target)

    @contextmanager
    def _becoming(self, target: Path) -> Iterator[IO[bytes]]:
        draft = self.path / f"draft-{uuid.uuid4().hex}"
        try:
            with draft.open("wb") as file:
                yield file
                if self.lasting:
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@dataclass(frozen=True)
class Store:
    """Tables by name. One may be stored in numbered pieces, which can be fetched one by one."""

    folder: Folder

    def __getitem__(self, name: str) -> pl.DataFrame:
        with self.folder.open(name) as file:
            return pl.read_ipc(file.read())

    def __setitem__(self, name: str, table: pl.DataFrame) -> None:
        file = table.write_ipc(None, compression="lz4", compat_level=_OWN_BYTES)
        self.folder.write(name, [file.getvalue()])

    def put_pieces(self, name: str, table: pl.DataFrame, places: pl.Series, count: int) -> None:
        """Each row goes to the piece that `places` gives it, and keeps its order there.

        The file holds where each piece starts, a table with no rows, and then the pieces.
        They are short-lived, and so not worth compressing.
        """
        sizes = np.bincount(places.to_numpy().astype(np.int64), minlength=count)
        ordered = table[np.argsort(places.to_numpy().astype(np.uint32), kind="stable")].rechunk()
        pieces = [_encoded(table.clear())] + [
            _encoded(ordered.slice(end - size, size)) if size else b""
            for end, size in zip(sizes.cumsum().tolist(), sizes.tolist(), strict=True)
        ]
        starts = np.cumsum([8 * (len(pieces) + 1), *map(len, pieces)], dtype="<u8")
        self.folder.write(name, [starts.tobytes(), *pieces])

    def pieces(self, names: Sequence[str], place: int) -> pl.DataFrame:
        """The same piece of each of these tables, as one."""
        fetched = self.folder.each(lambda name: self._piece(name, place), names)
        found = [data for data in fetched if data] or [self._piece(names[0], -1)]
        return pl.concat(map(pl.read_ipc_stream, found), rechunk=True)

    def _piece(self, name: str, place: int) -> bytes:
        with self.folder.open(name) as file:
            file.seek(8 * (place + 1))
            start, end = struct.unpack("<2Q", file.read(16))
            file.seek(start)
            return file.read(end - start) if end > start else b""


def _encoded(piece: pl.DataFrame) -> bytes:
    """Pieces are many and small, and a stream has a fifth of a file's fixed cost."""
    return piece.write_ipc_stream(None, compat_level=_OWN_BYTES).getvalue()
