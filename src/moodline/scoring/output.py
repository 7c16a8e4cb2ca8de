"""Write tables so that nothing earlier is damaged, and text stays text in a spreadsheet."""

import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any, cast

import polars as pl
from polars.io.plugins import register_io_source

from moodline.errors import MoodlineError
from moodline.sources.finding import STDIN
from moodline.sources.raw import series
from moodline.sources.shielding import shielded

SUFFIXES = (".parquet", ".csv", ".jsonl")

_ROW_GROUP = 65_536


def check_target(path: Path, inputs: Iterable[Path]) -> None:
    if path.suffix.lower() not in SUFFIXES or path.is_dir():
        raise MoodlineError(f"The output must be a file that ends in {', '.join(SUFFIXES)}.")
    check_not_input(path, inputs)


def check_not_input(path: Path, inputs: Iterable[Path]) -> None:
    if path.exists() and any(_is_same(source, path) for source in inputs):
        raise MoodlineError(f"{path} is an input. Choose another output.")


def _is_same(source: Path, path: Path) -> bool:
    with suppress(OSError):
        found = os.fstat(sys.stdin.fileno()) if str(source) == STDIN else source.stat()
        return os.path.samestat(found, path.stat())
    return False


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """An empty folder on the same disk, from which finished files can be moved into place."""
    folder.mkdir(parents=True, exist_ok=True)
    stage = Path(tempfile.mkdtemp(prefix=".moodline-", dir=folder))
    try:
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def write_table(table: pl.DataFrame, path: Path) -> None:
    write_tables([table], path)


def write_tables(tables: Iterable[pl.DataFrame], path: Path) -> None:
    """Write tables of one schema as one file, which appears when it is complete."""
    path = path.expanduser()
    with staging(path.parent) as stage:
        with (stage / "table").open("wb") as file:
            pour(tables, file, path.suffix)
        (stage / "table").replace(path)


def pour(tables: Iterable[pl.DataFrame], file: IO[bytes], suffix: str) -> None:
    """Write the tables in the suffix's format, holding few of them at a time."""
    relay = _Relay(file)
    try:
        _pour(relay.passing(tables), cast(IO[bytes], relay), suffix.lower())
    finally:
        if relay.failure:
            raise relay.failure from None


def _pour(tables: Iterator[pl.DataFrame], file: IO[bytes], suffix: str) -> None:
    if suffix == ".parquet":
        first = next(tables)
        rows = register_io_source(lambda *_: chain([first], tables), schema=first.schema)
        rows.sink_parquet(file, compression_level=1, row_group_size=_ROW_GROUP)
        return
    for place, table in enumerate(tables):
        if suffix == ".jsonl":
            binary = (column for column in table if "Binary" in str(column.dtype))  # at any depth
            spelled = (series(column.to_list()).alias(column.name) for column in binary)
            table.with_columns(spelled).write_ndjson(file)
        else:
            # Excel reads UTF-8 only after a byte-order mark.
            shielded(table).write_csv(file, include_bom=not place, include_header=not place)


class _Relay(io.RawIOBase):
    """Keeps a failure of the tables or the file, which Polars would report as one of its own."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.failure: BaseException | None = None

    def passing(self, tables: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        try:
            yield from tables
        except GeneratorExit:
            raise
        except BaseException as error:
            self.failure = error

    def write(self, data: Any) -> int:
        try:
            return self.file.write(data)
        except OSError as error:
            self.failure = error
            raise
