"""A source's records, chunk by chunk, before its columns have been given meaning."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from moodline.sources.formats import Format
from moodline.sources.limits import check_width

CHUNK_ROWS = 65_536
CHUNK_BYTES = 16 * 2**20
"""Of a file's text."""


@dataclass(eq=False)
class Origin:
    """What the chunks of one table share. It is complete once their file has been read."""

    container: str
    """CSV, JSON, Excel and so on."""
    grid: bool = False
    """Whether it is rows of text as in a spreadsheet, where not every row is a record."""
    skipped: Counter[str] = field(default_factory=Counter)
    """What held no post, such as empty rows, by kind."""
    problems: list[str] = field(default_factory=list)
    long_texts: list[str] = field(default_factory=list)
    """The whole texts of posts that another file has cut short."""


@dataclass
class Raw:
    table: pl.DataFrame
    origin: Origin
    format: Format | None = None
    """Recognised from the column names where None."""
    damaged: dict[int, int] = field(default_factory=dict)
    """The rows that stand for broken records, each with its line in the file."""
    deletions: list[str] = field(default_factory=list)
    """The ids of posts, and the accounts, that the source says were deleted."""


def sliced(raw: Raw) -> Iterator[Raw]:
    """The chunk in pieces of no more than CHUNK_ROWS rows."""
    for start in range(0, raw.table.height or 1, CHUNK_ROWS):
        end = start + CHUNK_ROWS
        damaged = {row - start: line for row, line in raw.damaged.items() if start <= row < end}
        deletions = [] if start else raw.deletions
        yield replace(raw, table=raw.table[start:end], damaged=damaged, deletions=deletions)


def side_by_side(columns: list[pl.Series], height: int) -> pl.DataFrame:
    """A table that has its height even with no columns."""
    return pl.DataFrame(columns or None, height=height)


def distinct_names(header: Sequence[object]) -> list[str]:
    """Column names with none blank, repeated, or such that Polars would take it for a pattern."""
    check_width(len(header))
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = (
            _whole(str("" if cell is None else cell)).strip().lstrip("^*") or f"column_{position}"
        )
        while name in names:
            name += f"_{position}"
        names[name] = None
    return list(names)


def series(values: list[Any], as_text: bool = False) -> pl.Series:
    """Python values as one column: of their own type if they share one, else as text."""
    kinds = set(map(type, values)) - {type(None)}
    if not as_text and kinds == {int} and all(abs(value) < 2**63 for value in values if value):
        return pl.Series(values, dtype=pl.Int64)
    if not as_text and kinds in ({bool}, {float}):
        return pl.Series(values)
    if kinds - {str}:
        values = [None if value is None else _as_text(value) for value in values]
    try:
        return pl.Series(values, dtype=pl.String)
    except UnicodeEncodeError:
        return pl.Series([value and _whole(value) for value in values])


def _whole(text: str) -> str:
    """Without half an emoji, left where an API cut the text."""
    return text.encode(errors="ignore").decode()


def _as_text(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
