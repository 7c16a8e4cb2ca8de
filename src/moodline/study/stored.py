"""A table that may be too large for memory, read a part or a few rows at a time."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate

import polars as pl

from moodline.scoring.scratch import Scratch

IN_MEMORY = 200_000
"""The rows after these go to disk."""
_PART_BYTES = 24_000_000


@dataclass(frozen=True)
class Stored:
    pieces: list[pl.LazyFrame]
    heights: list[int]
    scratch: Scratch | None = None
    """Holds the pieces that are on disk, for as long as any table needs them."""
    changed: dict[str, pl.Series] = field(default_factory=dict)
    """Whole columns in memory, which replace or follow those of the pieces."""

    @classmethod
    def of(cls, table: pl.DataFrame) -> "Stored":
        return cls([table.lazy()], [table.height])

    @classmethod
    def spilled(cls, tables: Iterable[pl.DataFrame], scratch: Scratch) -> "Stored":
        pieces, heights = list[pl.LazyFrame](), list[int]()
        for number, table in enumerate(_joined(tables)):
            heights.append(table.height)
            if sum(heights) <= IN_MEMORY:
                pieces.append(table.lazy())
                continue
            path = scratch.path / f"{number}.parquet"
            # Through memory, so that a full disk is an OSError.
            table.write_parquet(packed := io.BytesIO(), compression="lz4", statistics=False)
            path.write_bytes(packed.getbuffer())
            pieces.append(pl.scan_parquet(path, glob=False, hive_partitioning=False))
        return cls(pieces, heights, scratch if sum(heights) > IN_MEMORY else None)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.pieces[0].collect_schema(), *self.changed]))

    def with_columns(self, columns: Iterable[pl.Series]) -> "Stored":
        """Categories are read back as text."""
        return replace(self, changed=self.changed | {each.name: each for each in columns})

    def parts(self, *columns: str | pl.Expr) -> Iterator[pl.DataFrame]:
        return (piece.select(columns or pl.all()).collect() for _, piece in self._pieces())

    def select(self, *columns: str | pl.Expr) -> pl.DataFrame:
        """Each expression sees one part at a time."""
        return pl.concat(self.parts(*columns), rechunk=True)

    def take(self, rows: pl.Series, *columns: str | pl.Expr) -> pl.DataFrame:
        """These rows, in this order."""
        wanted, found = rows.sort(), [self._empty(*columns)]
        for (start, piece), height in zip(self._pieces(), self.heights, strict=True):
            inside = wanted.filter(wanted.is_between(start, start + height, "left")) - start
            if len(inside):
                found.append(_compact(piece.select(columns or pl.all()).collect()[inside]))
        return pl.concat(found)[rows.arg_sort().arg_sort()]

    def _empty(self, *columns: str | pl.Expr) -> pl.DataFrame:
        return next(self._pieces())[1].select(columns or pl.all()).collect_schema().to_frame()

    def _pieces(self) -> Iterator[tuple[int, pl.LazyFrame]]:
        starts = accumulate(self.heights, initial=0)
        for start, height, piece in zip(starts, self.heights, self.pieces, strict=False):
            own = [pl.lit(_plain(each.slice(start, height))) for each in self.changed.values()]
            yield start, piece.with_columns(own)


def _joined(tables: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Small tables, as many small files give, are quicker to work on together."""
    waiting, size = [], 0.0
    for table in tables:
        waiting.append(table)
        if (size := size + table.estimated_size()) >= _PART_BYTES:
            yield pl.concat(waiting)
            waiting, size = [], 0
    if waiting:
        yield pl.concat(waiting)


def _plain(column: pl.Series) -> pl.Series:
    return column.cast(pl.String) if column.dtype in (pl.Enum, pl.Categorical) else column


def _compact(rows: pl.DataFrame) -> pl.DataFrame:
    """Copy the texts, which would otherwise keep all those of their part in memory."""
    return rows.with_columns(pl.col(pl.String) + "")
