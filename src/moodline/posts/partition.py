"""A table in parts, so that work that compares rows is written once for memory, disk and cluster.

Every table here has a column `row`, which numbers the rows of the whole collection.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import polars as pl

Step = Callable[..., pl.DataFrame]


class Parts(Protocol):
    def __getitem__(self, index: int) -> pl.DataFrame: ...

    def map(self, step: Step, *others: "Parts") -> "Parts":
        """Apply `step` to each part, with the same part of each of the others."""
        ...

    def grouped(
        self, key: Sequence[str | pl.Expr], step: Step, beside: "Parts | None" = None
    ) -> "Parts":
        """Apply `step` to tables that hold every row with some values of the key, in order.

        It also gets the rows of `beside` that have those values. Each row that it gives goes to
        the part that holds its `row`, in no set order.
        """
        ...

    def count(self, *conditions: pl.Expr) -> list[int]:
        """How many rows meet each."""
        ...

    def kept(self) -> "Parts":
        """The same, for a table that is costly to make and is used several times."""
        ...


@dataclass(frozen=True)
class OnePart:
    """A table in memory."""

    table: pl.DataFrame

    def __getitem__(self, index: int) -> pl.DataFrame:
        return [self.table][index]

    def map(self, step: Step, *others: Parts) -> Parts:
        return OnePart(step(self.table, *(other[0] for other in others)))

    def grouped(
        self, key: Sequence[str | pl.Expr], step: Step, beside: Parts | None = None
    ) -> Parts:
        return self.map(step, *([beside] if beside else []))

    def count(self, *conditions: pl.Expr) -> list[int]:
        sums = (condition.sum().alias(str(at)) for at, condition in enumerate(conditions))
        return list(self.table.select(sums).row(0))

    def kept(self) -> Parts:
        return self


def among(found: pl.DataFrame) -> pl.Expr:
    """Whether a row is one of those found."""
    row = pl.col("row")
    return row.is_in(found["row"].implode()) if found.height else row.is_null()
