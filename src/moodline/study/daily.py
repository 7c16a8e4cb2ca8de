"""The days that have posts, and comparisons of one run of them with the next."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import polars as pl

from moodline.evaluation.batches import Keys
from moodline.evaluation.changes import swing
from moodline.evaluation.metrics import Labels, Numbers
from moodline.posts.table import counted
from moodline.study.difference import compare
from moodline.study.groups import Grouped

COMPARISON = pl.Schema(
    {"label": pl.String}
    | dict.fromkeys(["before", "after", "change", "low", "high"], pl.Float64)
    | dict.fromkeys(["n_before", "n_after"], pl.Int64)
)
_NAMES = {
    "first": "before",
    "second": "after",
    "difference": "change",
    "n_first": "n_before",
    "n_second": "n_after",
}


@dataclass(frozen=True)
class Daily:
    grouped: Grouped
    days: list[date]
    posts: Labels
    shares: Numbers
    variances: Numbers
    swing: float
    day_of_post: Keys
    """Its position in `days`."""

    @classmethod
    def of(cls, table: pl.DataFrame, tz: str) -> "Daily | None":
        """None where no scored post has a time."""
        if "time" not in table.columns:
            return None
        dated = table.filter(counted(table), pl.col("time").is_not_null())
        if dated.is_empty():
            return None
        grouped = Grouped.of(dated, "day", tz)
        posts = grouped.counts.sum(axis=1)
        held = posts > 0
        shares, variances = grouped.shares[held], grouped.variances[held].max(axis=1)
        return cls(
            grouped,
            grouped.groups.filter(held).to_list(),
            posts[held],
            shares,
            variances,
            swing(shares, variances),
            (held.cumsum() - 1).astype(np.int32)[grouped.group],
        )

    def compare(self, start: int, turn: int, end: int) -> pl.DataFrame:
        """The days from `turn` up to `end` against those before, allowing for daily swings."""
        inside = (self.day_of_post >= start) & (self.day_of_post < end)
        after = self.day_of_post[inside] >= turn
        posts = self.grouped.posts.select("^(label|author)$").filter(inside)
        part = replace(self.grouped, posts=posts)
        sides = self.posts[start:turn], self.posts[turn:end]
        swings = self.swing * np.array([((side / side.sum()) ** 2).sum() for side in sides])
        return compare(part, ~after, after, more=swings).rename(_NAMES).select(*COMPARISON)
