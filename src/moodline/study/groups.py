"""Scored posts, sorted into groups and turned into the arrays that estimates are made from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation.batches import Keys
from moodline.evaluation.clusters import Accounts, Tally, variances
from moodline.evaluation.metrics import Labels, Numbers
from moodline.options import check_zone
from moodline.posts.days import local_times
from moodline.posts.table import classes_of, counted
from moodline.study.periods import PERIODS, calendar, period_of

_TAKEN = ("label", "share", "low", "high", "n", "count", "n_effective")


def is_period(posts: pl.DataFrame, by: str | None) -> bool:
    """A column of the user's that is called `day` wins only where posts have no times."""
    timed = "time" in posts.columns
    return by in PERIODS and timed and bool(posts["time"].count() or by not in posts.columns)


def grouping(posts: pl.DataFrame, by: str | None, tz: str) -> tuple[pl.Series, Keys]:
    """All the groups in order, and each post's position among them."""
    check_zone(tz)
    if by is None:
        return pl.Series([0]), np.zeros(posts.height, np.uint32)
    if not isinstance(by, str):
        raise MoodlineError("Group by one period or column, given by its name.")
    if is_period(posts, by):
        if not posts["time"].count():
            raise MoodlineError(f"No scored post has a time, so there are no shares by {by}.")
        if not posts["time"].dtype.is_temporal():
            raise MoodlineError("Not all of the column time can be read. Write it as YYYY-MM-DD.")
        group = period_of(local_times(posts, tz), by)
        groups = calendar(group, by).append(group.filter(group.is_null()).head(1))
    elif by in posts.columns and by not in _TAKEN:
        group, groups = posts[by], posts[by].unique().sort(nulls_last=True)
    else:
        raise MoodlineError(f"Cannot group by {by!r}. Use {', '.join(PERIODS)} or a column.")
    return groups, positions(group, groups)


def positions(values: pl.Series, among: pl.Series) -> Keys:
    listed = among.to_frame("value").lazy().with_row_index()
    rows = values.cast(among.dtype).to_frame("value").lazy()
    found = rows.join(listed, "value", "left", nulls_equal=True, maintain_order="left")
    return found.select("index").collect(engine="streaming").to_series().to_numpy()


def as_enum(labels: pl.Series, classes: list[str]) -> pl.Series:
    known = pl.Enum(classes)
    return labels if labels.dtype == known else labels.cast(pl.String).cast(known)


def class_numbers(labels: pl.Series, classes: list[str]) -> Keys:
    return as_enum(labels, classes).to_physical().to_numpy()


def one_hot(labels: pl.Series, classes: list[str]) -> Numbers:
    return np.eye(len(classes))[class_numbers(labels, classes)]


@dataclass(frozen=True)
class Grouped:
    posts: pl.DataFrame
    classes: list[str]
    groups: pl.Series
    group: Keys
    """Each post's position in `groups`."""
    weights: Numbers | None = None
    independent: bool = False

    @classmethod
    def of(cls, table: pl.DataFrame, by: str | None = None, tz: str = "UTC") -> "Grouped":
        posts = table.filter(counted(table))
        groups, group = grouping(posts, by, tz)
        # Where the groups are the accounts, each interval speaks of that account's posts.
        return cls(posts, classes_of(table), groups, group, independent=by == "author")

    @property
    def size(self) -> int:
        return len(self.groups)

    @cached_property
    def tally(self) -> Tally:
        label = class_numbers(self.posts["label"], self.classes)
        return Tally(self.group, label, (self.size, len(self.classes)), self.weights)

    @property
    def counts(self) -> Labels:
        return self.tally.counts

    @property
    def shares(self) -> Numbers:
        return self.tally.shares

    @cached_property
    def accounts(self) -> Accounts | None:
        if self.independent or "author" not in self.posts.columns:
            return None
        accounts = Accounts.find(self.posts["author"], self.tally.label, len(self.classes))
        return None if accounts and accounts.are(self.tally) else accounts

    @cached_property
    def variances(self) -> Numbers:
        """Of the shares, in units of share × (1 − share). A group is worth at least one post."""
        found = variances(self.tally, self.accounts)
        return np.where(found > 0, np.minimum(found, 1), np.nan)
