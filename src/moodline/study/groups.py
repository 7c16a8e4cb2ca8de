"""Scored posts, sorted into groups and turned into the arrays that estimates are made from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation.clusters import Accounts, first_rows, standardised, sums, variances
from moodline.evaluation.metrics import Labels, Numbers
from moodline.options import check_zone
from moodline.posts.days import local_times
from moodline.posts.table import classes_of, counted
from moodline.sources.frames import read_frame
from moodline.study.own_tables import as_scored
from moodline.study.periods import PERIODS, calendar, period_of

_TAKEN = ("label", "share", "low", "high", "n", "count", "n_effective")


def scored_table(scored: Any) -> pl.DataFrame:
    table = read_frame(scored).table
    if "label" not in table.columns:
        raise MoodlineError("These posts have no labels yet. Pass them to moodline.score first.")
    return as_scored(table)


def is_period(posts: pl.DataFrame, by: str | None) -> bool:
    """A column of the user's that is called `day` wins only where posts have no times."""
    timed = "time" in posts.columns
    return by in PERIODS and timed and bool(posts["time"].count() or by not in posts.columns)


def grouping(posts: pl.DataFrame, by: str | None, tz: str) -> tuple[pl.Series, pl.Series]:
    """Each post's group, and all the groups in order."""
    check_zone(tz)
    if by is None:
        return pl.repeat(0, posts.height, dtype=pl.Int64, eager=True), pl.Series([0])
    if not isinstance(by, str):
        raise MoodlineError("Group by one period or column, given by its name.")
    if is_period(posts, by):
        if not posts["time"].count():
            raise MoodlineError(f"No scored post has a time, so there are no shares by {by}.")
        if not posts["time"].dtype.is_temporal():
            raise MoodlineError("Not all of the column time can be read. Write it as YYYY-MM-DD.")
        group = period_of(local_times(posts, tz), by)
        return group, calendar(group, by).append(group.filter(group.is_null()).head(1))
    if by in posts.columns and by not in _TAKEN:
        return posts[by], posts[by].unique().sort(nulls_last=True)
    raise MoodlineError(f"Cannot group by {by!r}. Use {', '.join(PERIODS)} or a column.")


def positions(values: pl.Series, among: pl.Series) -> Labels:
    listed = among.to_frame("value").with_row_index()
    rows = values.cast(among.dtype).to_frame("value")
    found = rows.join(listed, "value", "left", nulls_equal=True, maintain_order="left")
    return found["index"].cast(pl.Int64).to_numpy()


def one_hot(labels: pl.Series, classes: list[str]) -> Numbers:
    return np.eye(len(classes))[labels.cast(pl.String).cast(pl.Enum(classes)).to_physical()]


@dataclass(frozen=True)
class Grouped:
    posts: pl.DataFrame
    classes: list[str]
    groups: pl.Series
    group: Labels
    """Each post's position in `groups`."""
    weights: Numbers
    independent: bool = False

    @classmethod
    def of(cls, table: pl.DataFrame, by: str | None = None, tz: str = "UTC") -> "Grouped":
        posts = table.filter(counted(table))
        group, groups = grouping(posts, by, tz)
        # Where the groups are the accounts, each interval speaks of that account's posts.
        alone = by == "author"
        return cls(
            posts, classes_of(table), groups, positions(group, groups), np.ones(len(group)), alone
        )

    @property
    def size(self) -> int:
        return len(self.groups)

    @cached_property
    def hits(self) -> Numbers:
        """A row for each post, with a 1 under its label."""
        return one_hot(self.posts["label"], self.classes)

    @cached_property
    def counts(self) -> Labels:
        return sums(self.group, self.hits, self.size).astype(np.int64)

    @cached_property
    def parts(self) -> Numbers:
        """The part of its group that each post is."""
        totals = np.bincount(self.group, self.weights, self.size)
        return np.asarray(self.weights / np.where(totals > 0, totals, 1)[self.group])

    @cached_property
    def shares(self) -> Numbers:
        """NaN for a group with nothing in it."""
        totals = sums(self.group, self.hits * self.weights[:, None], self.size)
        with np.errstate(invalid="ignore"):
            return np.asarray(totals / totals.sum(axis=1, keepdims=True))

    @cached_property
    def errors(self) -> Numbers:
        return standardised(self.hits, np.nan_to_num(self.shares)[self.group])

    @cached_property
    def accounts(self) -> Accounts | None:
        if self.independent or "author" not in self.posts.columns:
            return None
        accounts = Accounts.find(self.posts["author"], self.hits)
        # Groups that are the accounts under another name.
        if accounts and np.array_equal(accounts.of_post, first_rows(self.group)):
            return None
        return accounts

    @cached_property
    def variances(self) -> Numbers:
        """Of the shares, in units of share × (1 − share). A group is worth at least one post."""
        found = variances(self.errors, self.parts, self.group, self.size, self.accounts)
        return np.where(found > 0, np.minimum(found, 1), np.nan)
