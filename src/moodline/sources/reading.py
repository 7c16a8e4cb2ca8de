"""Read any number of files and tables as one collection of posts."""

import logging
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import polars as pl

from moodline.errors import MoodlineError
from moodline.options import Options
from moodline.posts.deletions import without_deleted
from moodline.posts.duplicates import mark_duplicates
from moodline.posts.partition import OnePart, Parts
from moodline.posts.table import SCHEMA, Status, make_room
from moodline.sources.finding import expand
from moodline.sources.schemas import common, conformed
from moodline.sources.shelving import Shelf, Shelved, shelve
from moodline.sources.source import Source
from moodline.sources.texts import complete_from_notes

if TYPE_CHECKING:
    import pandas

log = logging.getLogger(__name__)

OneInput: TypeAlias = "str | PathLike[str] | pl.DataFrame | pl.LazyFrame | pandas.DataFrame"
Input: TypeAlias = "OneInput | Sequence[OneInput]"


@dataclass
class Collection:
    posts: pl.DataFrame
    """The posts table; until reposts are tied up, with `counted` (by an earlier run) for `echo`."""
    others: pl.DataFrame
    """The user's other columns, row for row."""
    sources: list[Source]
    paths: list[Path]

    def table(self) -> pl.DataFrame:
        return self.posts.hstack(make_room(self.others, SCHEMA))


@dataclass(frozen=True)
class Chunk:
    """Some rows of a collection, on a shelf."""

    table: str
    number: int
    source: int
    start: int
    rows: int
    size: int

    def records(self, shelf: Shelf) -> pl.DataFrame:
        return shelf[f"{self.table}-{self.number}.records"]

    def posts(self, shelf: Shelf) -> pl.DataFrame:
        row = pl.int_range(self.start, self.start + self.rows)
        posts = shelf[f"{self.table}-{self.number}.posts"]
        return posts.with_columns(row=row, source=pl.lit(self.source, pl.UInt32))


class Shelves:
    """A collection's tables, once each has been read."""

    def __init__(self, shelf: Shelf, tables: list[Shelved], names: Sequence[object]) -> None:
        """`names` are those of the files."""
        self.shelf, self.tables = shelf, tables
        self.sources = [table.source for table in tables]
        self.deletions = [name for table in tables for name in table.deletions]
        self.chunks: list[Chunk] = []
        self.rows = 0
        for source, table in enumerate(tables):
            for number, (rows, size) in enumerate(zip(table.rows, table.sizes, strict=True)):
                if rows:
                    self.chunks.append(Chunk(table.name, number, source, self.rows, rows, size))
                self.rows += rows
        if not self.rows:
            where = ", ".join(map(str, names[:3])) or "the table"
            raise MoodlineError(f"There are no posts in {where}.")
        # A table with no rows never showed which of its columns are the user's own.
        self._own = [
            shelf[f"{table.name}.others"].schema if any(table.rows) else pl.Schema()
            for table in tables
        ]

    @cached_property
    def other_columns(self) -> pl.Schema:
        return pl.Schema(common(column for own in self._own for column in own.items()))

    def having(self, columns: Sequence[str]) -> set[int]:
        """The sources that have all of these among their other columns."""
        return {source for source, own in enumerate(self._own) if set(columns) <= set(own)}

    def without(self, columns: Sequence[str]) -> "Shelves":
        """The same, less these columns where a source has them all."""
        fewer, having = copy(self), self.having(columns)
        vars(fewer).pop("other_columns", None)
        fewer._own = [
            pl.Schema(
                {name: own[name] for name in own if source not in having or name not in columns}
            )
            for source, own in enumerate(self._own)
        ]
        return fewer

    def others(self, chunk: Chunk, status: pl.Series) -> pl.DataFrame:
        """The user's other columns. Nothing is left of a deleted post's."""
        if not self.other_columns:
            return pl.DataFrame(height=chunk.rows)
        own = conformed(chunk.records(self.shelf), self._own[chunk.source])
        others, kept = conformed(own, self.other_columns), status.ne_missing(Status.DELETED.value)
        return others if kept.all() else others.select(pl.when(kept).then(pl.all()).name.keep())

    def merged(self, posts: Parts, deletions: Parts | None) -> Parts:
        """The chunks' posts, with what one record says of another applied."""
        if deletions:
            posts = without_deleted(posts, deletions)
        if notes := [text for table in self.tables for text in table.long_texts]:
            posts = posts.map(
                lambda part: part.with_columns(text=complete_from_notes(part["text"], notes))
            )
        return mark_duplicates(posts)


def listed_inputs(inputs: Input) -> list[object]:
    return list(inputs) if isinstance(inputs, list | tuple) else [inputs]


def expanded(inputs: Input) -> list[object]:
    """Each file's path, and each table."""
    return [
        found
        for item in listed_inputs(inputs)
        for found in (expand(Path(item)) if isinstance(item, str | PathLike) else [item])
    ]


def read_collection(inputs: Input, options: Options) -> Collection:
    """In memory. The posts have a column `row`, which numbers them."""
    items, shelf = expanded(inputs), dict[str, pl.DataFrame]()
    paths = [item for item in items if isinstance(item, Path)]
    tables = [
        table
        for number, item in enumerate(items)
        for table in shelve(item, str(number), shelf, options)
    ]
    read = Shelves(shelf, tables, paths)
    deletions = [shelf[name] for name in read.deletions]
    posts = read.merged(
        OnePart(pl.concat([chunk.posts(shelf) for chunk in read.chunks])),
        OnePart(pl.concat(deletions)) if deletions else None,
    )[0]
    others = [
        read.others(chunk, posts["status"].slice(chunk.start, chunk.rows)) for chunk in read.chunks
    ]
    return Collection(posts, pl.concat(others), read.sources, paths)


def describe(sources: list[Source]) -> None:
    """Log what was chosen, and warn of what was wrong."""
    for source in sources:
        chosen = ", ".join(
            f"{role} from {' or '.join(names)}" for role, names in source.columns.items()
        )
        skipped = [f"passed over {what}: {count:,}" for what, count in source.skipped.items()]
        details = "; ".join(filter(None, [chosen, *source.notes, *skipped]))
        log.info("%s: %s, %s rows. %s", source.name, source.format, f"{source.rows:,}", details)
        for problem in source.problems:
            log.warning("%s: %s", source.name, problem)
