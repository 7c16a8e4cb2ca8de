"""A collection on disk, which is read back and scored chunk by chunk in constant memory."""

import json
import logging
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

import polars as pl

from moodline.models.protocol import Model
from moodline.options import Options
from moodline.posts.partition import OnePart, Parts
from moodline.scoring.distinct import Scorer, score_distinct, spread
from moodline.scoring.earlier import score_columns, scores_in
from moodline.scoring.scorer import with_scores
from moodline.scoring.selection import selected
from moodline.scoring.store import LocalFolder, Store
from moodline.scoring.work import Local, StoredParts, Work, stored
from moodline.sources.reading import Chunk, Collection, Input, Shelves, describe, expanded
from moodline.sources.shelving import Shelf, Shelved, shelve
from moodline.sources.source import Source

log = logging.getLogger(__name__)

PART_BYTES = 32 * 2**20
MOST_PARTS = 512
"""Every part sends rows to every other, so past this number the parts grow instead."""

Reader = Callable[[int, str, Shelf], list[Shelved]]
"""Puts the input with this number on the shelf, under names that start with this prefix."""


@contextmanager
def spool(source: Input, options: Options, folder: Path | None = None) -> Iterator["Spool"]:
    """Read the posts into a temporary folder, which is inside `folder` if that is given."""
    items = expanded(source)
    paths = [item for item in items if isinstance(item, Path)]
    with tempfile.TemporaryDirectory(prefix="moodline-", dir=folder) as scratch:
        work = Work(Store(LocalFolder(Path(scratch), lasting=False)), Local())
        read = read_inputs(
            work, len(items), lambda at, prefix, shelf: shelve(items[at], prefix, shelf, options)
        )
        yield Spool(work, Shelves(work.store, read, paths), options, paths)


def read_inputs(work: Work, count: int, reader: Reader) -> list[Shelved]:
    store, names = work.store, work.files(count)

    def read(number: int) -> None:
        tables = reader(number, names[number], store)
        store.folder.write(names[number], [json.dumps(list(map(asdict, tables))).encode()])

    work.make(names, read, "Reading files")
    found = []
    for name in names:
        with store.folder.open(name) as file:
            found += json.loads(file.read())
    return [Shelved(**table | {"source": Source(**table["source"])}) for table in found]


class Spool:
    def __init__(self, work: Work, shelves: Shelves, options: Options, paths: list[Path]) -> None:
        self.sources, self.paths, self.rows = shelves.sources, paths, shelves.rows
        self.other_columns = shelves.other_columns
        self.new_texts = 0
        """How many texts the last scoring gave to the model."""
        self._work, self._shelves = work, shelves
        self._parts = _in_parts(shelves.chunks)
        describe(self.sources)
        store, deleted = work.store, shelves.deletions
        posts = self._stored(self._parts, lambda chunk: chunk.posts(store))
        if len(self._parts) == 1:
            deletions = OnePart(pl.concat(store[name] for name in deleted)) if deleted else None
            only = selected(shelves.merged(OnePart(posts[0]), deletions), options)[0]
            self._posts = replace(posts, load=lambda _: only)
        else:
            listed = replace(posts, load=lambda index: store[deleted[index]], length=len(deleted))
            chosen = selected(shelves.merged(posts, listed if deleted else None), options)
            self._posts = replace(posts, load=stored(chosen).load)

    def chunks(self) -> Iterator[Collection]:
        """The posts, as `select` gives them."""
        for posts, others in self._with_others(self._posts, self._shelves):
            yield Collection(posts, others, self.sources, self.paths)

    def scored(self, model: Model, reuse: bool = False) -> Iterator[pl.DataFrame]:
        """The posts, as `score_collection` gives them.

        With `reuse`, the scores that the input has from this model stand, and replace its columns.
        """
        self._work.engine = Local(model)
        return self.scored_by(Scorer.of(self._work.engine), reuse)

    def scored_by(self, model: Scorer, reuse: bool = False) -> Iterator[pl.DataFrame]:
        """The same, for the model of the work's engine."""
        shelves, known = self._known(model) if reuse else (self._shelves, None)
        firsts, self.new_texts = score_distinct(self._posts, model, known)
        both: Parts = self._posts.map(
            lambda posts, scores: posts.with_columns(scores=spread(posts, scores).to_struct()),
            firsts,
        )
        if not isinstance(self._work.engine, Local):
            both = both.kept()  # the workers put the parts together, and this process only writes
        return (
            with_scores(
                posts.drop("scores"), posts["scores"].struct.unnest(), others, model.signature
            )
            for posts, others in self._with_others(both, shelves)
        )

    def _stored(
        self, parts: list[list[Chunk]], load: Callable[[Chunk], pl.DataFrame]
    ) -> StoredParts:
        starts = [part[0].start for part in self._parts]
        return StoredParts(
            self._work, starts, lambda index: pl.concat(map(load, parts[index])), len(parts)
        )

    def _with_others(
        self, posts: Parts, shelves: Shelves
    ) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        for index, chunks in enumerate(self._parts):
            part = posts[index].drop("row")
            for chunk in chunks:
                rows = part.slice(chunk.start - chunks[0].start, chunk.rows)
                yield rows, shelves.others(chunk, rows["status"])

    def _known(self, model: Scorer) -> tuple[Shelves, Parts | None]:
        """The texts that the input itself says this model scored, with their scores.

        The shelves lose those columns, unless they hold edits of the user's.
        """
        shelves, columns = self._shelves, score_columns(model.schema)
        store, sources = self._work.store, shelves.having(columns)
        chunks = [chunk for chunk in shelves.chunks if chunk.source in sources]
        if not chunks:
            return shelves, None
        found = self._stored(
            _in_parts(chunks),
            lambda chunk: scores_in(chunk.records(store), model.schema, model.signature),
        )
        whole, edited = found.count(~pl.col("edited"), pl.col("edited"))
        if edited:
            log.warning("Posts to score again, since they were edited: %s.", f"{edited:,}")
        known = found.map(lambda part: part.filter(edited=False).drop("edited").unique("text"))
        return shelves.without(columns) if whole and not edited else shelves, known


def _in_parts(chunks: Sequence[Chunk]) -> list[list[Chunk]]:
    """Runs of chunks, each of about the size that is worked on at once."""
    size = max(PART_BYTES, sum(chunk.size for chunk in chunks) // MOST_PARTS)
    parts: dict[int, list[Chunk]] = {}
    before = 0
    for chunk in chunks:
        parts.setdefault(before // size, []).append(chunk)
        before += chunk.size
    return list(parts.values())
