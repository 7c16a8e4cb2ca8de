"""Read one file or table, chunk by chunk, onto a shelf: in memory, or on disk."""

import hashlib
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Protocol, TypeVar

import polars as pl

from moodline.errors import MoodlineError
from moodline.options import Options
from moodline.progress import progress
from moodline.sources import files
from moodline.sources.ahead import Ahead, blocks_of
from moodline.sources.columns import NoColumnError, find
from moodline.sources.convert import convert
from moodline.sources.filler import only_records
from moodline.sources.finding import STDIN
from moodline.sources.formats import OWN
from moodline.sources.frames import read_frame
from moodline.sources.limits import check_posts
from moodline.sources.raw import Origin, Raw, sliced
from moodline.sources.shielding import unshielded
from moodline.sources.source import Conversion, Source, sum_up
from moodline.sources.survey import Survey, second_looks

Item = TypeVar("Item")
_VIEWS = 150
"""Bytes a row that Polars leaves out of its estimate of a posts table's size."""


class Shelf(Protocol):
    def __getitem__(self, name: str, /) -> pl.DataFrame: ...

    def __setitem__(self, name: str, table: pl.DataFrame, /) -> None: ...


@dataclass
class Shelved:
    """Where one table lies on the shelf.

    Chunk n is `name-n.records` and `name-n.posts`. `name.others` has the user's other columns.
    """

    name: str
    source: Source
    rows: list[int] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    """Of each chunk's posts, in bytes."""
    deletions: list[str] = field(default_factory=list)
    """The names of tables of deleted ids and accounts."""
    long_texts: list[str] = field(default_factory=list)


def shelve(
    item: object, prefix: str, shelf: Shelf, options: Options, name: str = ""
) -> list[Shelved]:
    """`item` is a path or a table. `name` is what to call it, if not by its own."""
    if not isinstance(item, Path):
        return _shelve([("table", read_frame(item))], prefix, shelf, options)
    piped = str(item) == STDIN
    is_file = not piped and item.is_file()
    name = name or ("standard input" if piped else item.name)
    name = name.encode(errors="replace").decode()
    digest = hashlib.sha256()

    def hashed(blocks: Iterator[bytes]) -> Iterator[bytes]:
        for block in blocks:
            digest.update(block)
            yield block

    def chunks(stream: Ahead) -> files.Named:
        try:
            yield from files.chunks(name, stream, options, item if is_file else None)
        except MoodlineError as error:
            raise MoodlineError(f"{name}: {error}") from None

    with ExitStack() as stack:
        blocks = hashed(
            blocks_of(sys.stdin.buffer if piped else stack.enter_context(item.open("rb")))
        )
        tables = _shelve(chunks(Ahead(blocks)), prefix, shelf, options, is_file)
        deque(blocks, 0)
    for table in tables:
        table.source.sha256 = digest.hexdigest()
    return tables


def _shelve(
    named: Iterable[tuple[str, Raw]],
    prefix: str,
    shelf: Shelf,
    options: Options,
    ahead: bool = False,
) -> list[Shelved]:
    """A pipe is not read `ahead`: Ctrl-C could not stop another thread's wait for it."""
    records = _records(named)
    tables: list[_Table] = []
    with progress("Reading", None) as advance, ThreadPoolExecutor(1) as beside:
        for name, raw in _one_ahead(records, beside) if ahead else records:
            if not tables or tables[-1].origin is not raw.origin:
                shelved = Shelved(f"{prefix}-{len(tables)}", Source(name, None))
                tables.append(_Table(shelved, raw.origin, shelf, options))
            tables[-1].add(raw)
            advance(raw.table.height)
    return [table.finish() for table in tables]


def _records(named: Iterable[tuple[str, Raw]]) -> files.Named:
    for (name, origin), run in groupby(named, lambda each: (each[0], each[1].origin)):
        for raw in only_records(piece for _, whole in run for piece in sliced(whole)):
            is_own = origin.grid and all(find(raw.table, [mark]) for mark in OWN.marks)
            yield name, replace(raw, table=unshielded(raw.table)) if is_own else raw


def _one_ahead(items: Iterator[Item], beside: ThreadPoolExecutor) -> Iterator[Item]:
    """The next is made while this one is used."""
    coming = beside.submit(next, items, None)
    while (item := coming.result()) is not None:
        coming = beside.submit(next, items, None)
        yield item


@dataclass
class _Table:
    """A table that is being converted."""

    shelved: Shelved
    origin: Origin
    shelf: Shelf
    options: Options
    raws: list[Raw] = field(default_factory=list)
    """Each chunk, without its rows."""
    surveys: list[Survey] = field(default_factory=list)
    outcomes: dict[int, Conversion | str] = field(default_factory=dict)
    """A chunk may be refused only for want of what a later one shows."""
    empty: Raw | None = None

    def add(self, raw: Raw) -> None:
        shelved = self.shelved
        if raw.deletions:
            shelved.deletions.append(f"{shelved.name}-{len(shelved.deletions)}.deletions")
            self.shelf[shelved.deletions[-1]] = pl.DataFrame({"deleted": raw.deletions})
        if raw.table.height:
            self._take(raw)
        else:
            self.empty = raw

    def _take(self, raw: Raw) -> None:
        shelved, place = self.shelved, len(self.raws)
        shelved.source.unreadable_lines += raw.damaged.values()
        shelved.rows.append(raw.table.height)
        shelved.sizes.append(0)
        self.shelf[f"{shelved.name}-{place}.records"] = raw.table
        self.raws.append(replace(raw, table=pl.DataFrame(), deletions=[]))
        self.surveys.append(Survey(place, self.surveys[0].totals if place else {}))
        self._convert(raw, self.surveys[-1])

    def _convert(self, raw: Raw, survey: Survey) -> None:
        shelved = self.shelved
        try:
            posts, self.outcomes[survey.place] = convert(raw, self.options, survey)
        except MoodlineError as error:
            self.outcomes[survey.place] = refusal = f"{shelved.source.name}: {error}"
            if isinstance(error, NoColumnError) and raw.format is None:  # all chunks are alike
                raise MoodlineError(refusal) from None
            return
        check_posts(posts["text"], shelved.source.name, sum(shelved.rows[: survey.place]))
        self.shelf[f"{shelved.name}-{survey.place}.posts"] = posts
        shelved.sizes[survey.place] = int(posts.estimated_size()) + _VIEWS * posts.height

    def finish(self) -> Shelved:
        shelved, source = self.shelved, self.shelved.source
        if self.empty and not self.raws:
            self._take(self.empty)
        for survey in second_looks(self.surveys):
            table = self.shelf[f"{shelved.name}-{survey.place}.records"]
            self._convert(replace(self.raws[survey.place], table=table), survey)
        chunks = []
        for outcome in self.outcomes.values():
            if isinstance(outcome, str):
                raise MoodlineError(outcome)
            chunks.append(outcome)
        try:
            self.shelf[f"{shelved.name}.others"] = sum_up(source, self.origin, chunks, shelved.rows)
        except MoodlineError as error:
            raise MoodlineError(f"{source.name}: {error}") from None
        shelved.long_texts = self.origin.long_texts
        return shelved
