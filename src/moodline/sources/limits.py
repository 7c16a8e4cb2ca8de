"""The limits on input. Each is far above what people bring, and below what exhausts a laptop."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from moodline.errors import MoodlineError

MAX_CHARACTERS = 1_000_000
"""Of a post."""
MAX_CELL = 10_000_000
MAX_RECORD, MAX_RECORD_VALUES = 64 * 2**20, 5_000_000
MAX_DOCUMENT, MAX_DOCUMENT_VALUES = 512 * 2**20, 30_000_000
"""Of a JSON file that is one object, and so is read in one piece."""
MAX_NESTING = 100
MAX_COLUMNS = 5_000
MAX_ARCHIVES = 2
"""One inside another."""
MAX_WORKBOOK = 4 * 2**30
MAX_EXPANSION = 300
"""Times a packed file's size, beyond its slack."""
SLACK, PARQUET_SLACK = 64 * 2**20, 2**30
_FREE_CELLS, _CELLS_A_BYTE = 20_000_000, 2


def check_posts(texts: pl.Series, name: str, rows_before: int) -> None:
    for row in (texts.str.len_bytes() > MAX_CHARACTERS).arg_true():
        if len(texts[row]) > MAX_CHARACTERS:
            raise MoodlineError(
                f"{name}: The post in row {rows_before + row + 1:,} is over the limit of "
                f"{MAX_CHARACTERS:,} characters."
            )


def check_record(size: int, values: int = 0) -> None:
    if size >= MAX_RECORD:
        raise MoodlineError(
            f"A line or record is over the limit of {MAX_RECORD >> 20} MiB. "
            "Save the posts as JSON Lines or CSV, one to a line."
        )
    if values > MAX_RECORD_VALUES:
        raise MoodlineError(f"A JSON record is over the limit of {MAX_RECORD_VALUES:,} values.")


def check_document(size: int, values: int) -> None:
    if size >= MAX_DOCUMENT or values > MAX_DOCUMENT_VALUES:
        raise MoodlineError(
            f"It is one JSON object, over the limit of {MAX_DOCUMENT >> 20} MiB or "
            f"{MAX_DOCUMENT_VALUES:,} values. Save it as JSON Lines, with a post on each line."
        )


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise MoodlineError(f"It has over {MAX_COLUMNS:,} columns; the limit is {MAX_COLUMNS:,}.")


def most_cells(size: int) -> int:
    """A cell takes room in a table even where it takes none of the file's `size` bytes."""
    return _FREE_CELLS + _CELLS_A_BYTE * size


def check_cells(rows: int, columns: int, size: int) -> None:
    if rows * columns > most_cells(size):
        raise MoodlineError(
            f"It spreads over {rows:,} rows and {columns:,} columns, nearly all empty, which is "
            "over the limit. Delete any stray cells, or keep only the columns that you need."
        )


@dataclass
class Expansion:
    """What has come out of one file, through any archives inside it."""

    packed: Callable[[], int]
    """The file's bytes so far."""
    slack: int = SLACK
    unpacked: int = 0

    @property
    def is_usual(self) -> bool:
        return self.unpacked <= MAX_EXPANSION * self.packed()

    @property
    def left(self) -> int:
        return MAX_EXPANSION * self.packed() + self.slack - self.unpacked

    def add(self, size: int, remedy: str = "unpack it first") -> None:
        self.unpacked += size
        if self.left < 0:
            raise MoodlineError(
                f"It unpacks to over {MAX_EXPANSION} times its size. If you trust it, {remedy}."
            )
