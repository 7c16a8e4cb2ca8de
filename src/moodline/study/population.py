"""All the posts of a study: their numbers in memory, and their texts where they are stored."""

from dataclasses import dataclass, replace

import polars as pl

from moodline.evaluation.clusters import account_numbers
from moodline.posts.table import SCORED
from moodline.study.stored import Stored

_POST = ("id", "time", "author", "text")


@dataclass(frozen=True)
class Population:
    table: pl.DataFrame
    """At least what shares are made from: `time`, `author`, `label`, `status` and the like."""
    stored: Stored
    lots: pl.Series
    """A random number for each row, which does not depend on the order of the rows."""

    @classmethod
    def of(cls, scored: pl.DataFrame) -> "Population":
        stored = Stored.of(scored)
        return cls(scored, stored, _lots(stored))

    @classmethod
    def lean(cls, stored: Stored, classes: tuple[str, ...]) -> "Population":
        """With 26 bytes a post in memory. The classes are those of the Enum `label`."""
        lots, author = _lots(stored), account_numbers(stored.select("author").to_series())
        label = pl.col("label").cast(pl.Enum(classes))
        status = pl.col("status").cast(pl.Categorical)
        table = stored.select("time", "date_only", "echo", label, status)
        return cls(table.with_columns(author), stored, lots)

    def changed(self, columns: pl.DataFrame) -> "Population":
        """With these columns in place of those of their names."""
        kinds = self.table.schema
        held = [each.cast(kinds[each.name]) for each in columns if each.name in kinds]
        stored = self.stored.with_columns(columns)
        return replace(self, table=self.table.with_columns(held), stored=stored)

    @property
    def scored(self) -> pl.Series:
        return self.table.select(SCORED.fill_null(False)).to_series()

    def draw(self, among: pl.Series, size: int) -> pl.Series:
        """The numbers of a seeded random sample of these rows, in order."""
        rows, lots = among.arg_true(), self.lots.filter(among)
        return rows if len(rows) <= size else rows.filter(lots <= lots.bottom_k(size).max())


def _lots(stored: Stored) -> pl.Series:
    """From what a post is. Twins draw in turn, in an order that their other columns give."""
    hashes = stored.select(
        pl.struct(_POST).hash(0).alias("post"), pl.struct(pl.all()).hash(0).alias("whole")
    )
    lots = hashes["post"].alias("lot")
    ranked = lots.sort()
    repeated = ranked.filter(ranked == ranked.shift()).unique()
    twins = hashes.with_row_index("row").filter(pl.col("post").is_in(repeated.implode()))
    twins = twins.sort("post", "whole").with_row_index("place")
    first = pl.when(pl.col("post").ne_missing(pl.col("post").shift())).then("place").forward_fill()
    drawn = twins.select("row", lot=pl.struct("post", turn=pl.col("place") - first).hash(0))
    return lots.scatter(drawn["row"], drawn["lot"])
