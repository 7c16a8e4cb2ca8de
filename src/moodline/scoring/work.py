"""A job as numbered steps of tasks. Each task leaves a file, and one whose file exists is done.

So a job resumes by running again, and a task may run twice or on any machine that sees the store.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import polars as pl

from moodline.models.protocol import Model
from moodline.posts.partition import OnePart, Parts, Step
from moodline.progress import progress
from moodline.scoring.store import Store

Load = Callable[[int], pl.DataFrame]


class Engine(Protocol):
    """Where tasks run."""

    def run(self, task: Callable[[int], Any], items: Sequence[int]) -> Iterator[tuple[int, Any]]:
        """Each item with its result, in any order."""
        ...

    def run_with_model(
        self, task: Callable[[Model, int], Any], items: Sequence[int]
    ) -> Iterator[tuple[int, Any]]: ...


@dataclass(frozen=True)
class Local:
    """One task at a time, in this process: each uses the cores by itself."""

    model: Model | None = None

    def run(self, task: Callable[[int], Any], items: Sequence[int]) -> Iterator[tuple[int, Any]]:
        return ((item, task(item)) for item in items)

    def run_with_model(
        self, task: Callable[[Model, int], Any], items: Sequence[int]
    ) -> Iterator[tuple[int, Any]]:
        assert self.model
        return ((item, task(self.model, item)) for item in items)


@dataclass
class Work:
    store: Store
    engine: Engine
    prefix: str = "step"
    done: set[str] = field(default_factory=set)
    """The files that an earlier run left."""
    steps: int = 0
    has_scores: bool = False

    def files(self, count: int) -> list[str]:
        """Names for the next step's files. A job must ask for them in the same order each time."""
        self.steps += 1
        return [f"{self.prefix}-{self.steps}.{index}" for index in range(count)]

    def missing(self, names: Sequence[str]) -> list[int]:
        return [index for index, name in enumerate(names) if name not in self.done]

    def make(self, names: Sequence[str], task: Callable[[int], object], doing: str) -> None:
        """Run the task for each file that is missing."""
        missing = self.missing(names)
        with progress(doing, len(missing), show=len(names) > 1) as advance:
            for _ in self.engine.run(task, missing):
                advance(1)

    def keep(self, load: Load, count: int, doing: str) -> Load:
        store, names = self.store, self.files(count)
        self.make(names, lambda index: store.__setitem__(names[index], load(index)), doing)
        return lambda index: store[names[index]]


@dataclass(frozen=True)
class StoredParts:
    """A table of which one part is in memory at a time. `map` waits until a part is asked for."""

    work: Work
    starts: Sequence[int]
    """The first `row` of each of the collection's parts."""
    load: Load
    length: int

    def __getitem__(self, index: int) -> pl.DataFrame:
        return self.load(index)

    def map(self, step: Step, *others: Parts) -> "StoredParts":
        loads = [stored(each).load for each in (self, *others)]
        return replace(self, load=lambda index: step(*(load(index) for load in loads)))

    def kept(self) -> Parts:
        return replace(self, load=self.work.keep(self.load, self.length, "Sorting out"))

    def count(self, *conditions: pl.Expr) -> list[int]:
        counts = self.map(
            lambda part: pl.DataFrame([OnePart(part).count(*conditions)], orient="row")
        ).kept()
        return list(pl.concat(counts[index] for index in range(self.length)).sum().row(0))

    def grouped(
        self, key: Sequence[str | pl.Expr], step: Step, beside: Parts | None = None
    ) -> "StoredParts":
        store, starts, names = self.work.store, self.starts, self.work.files(self.buckets)
        self.by_bucket(
            key,
            names,
            lambda bucket, *tables: send_home(store, names[bucket], step(*tables), starts),
            beside,
        )
        return replace(self, load=lambda index: store.pieces(names, index))

    @property
    def buckets(self) -> int:
        return math.ceil(len(self.starts) / 2)

    def by_bucket(
        self,
        key: Sequence[str | pl.Expr],
        names: Sequence[str],
        task: Callable[..., None],
        beside: Parts | None = None,
    ) -> None:
        """Deal the rows into buckets by key. `task(bucket, *tables)` writes each one's file."""
        work, store, buckets = self.work, self.work.store, self.buckets
        sides = [self, stored(beside)] if beside else [self]
        dealt = [work.files(side.length) for side in sides]
        files = [name for side in dealt for name in side]
        parts = [(side.load, index) for side in sides for index in range(side.length)]

        def deal(number: int) -> None:
            load, index = parts[number]
            table = load(index)
            store.put_pieces(files[number], table, table.select(key).hash_rows() % buckets, buckets)

        def gather(bucket: int) -> None:
            task(bucket, *(store.pieces(side, bucket) for side in dealt))

        if work.missing(names):
            work.make(files, deal, "Sorting out")
            work.make(names, gather, "Comparing")
        store.folder.delete(files)


def send_home(store: Store, name: str, rows: pl.DataFrame, starts: Sequence[int]) -> None:
    """Store the rows with one piece for each part of the collection."""
    places = pl.Series(starts, dtype=pl.Int64).search_sorted(rows["row"], "right") - 1
    store.put_pieces(name, rows, places, len(starts))


def stored(parts: Parts) -> StoredParts:
    assert isinstance(parts, StoredParts)
    return parts
