"""The shares of the groups that an analysis finds, given a group for each row."""

import polars as pl

from moodline.errors import MoodlineError
from moodline.posts.table import SCORED, classes_of
from moodline.study.groups import positions
from moodline.study.shares import shares


def _slim(posts: pl.DataFrame, by: str | None = None) -> pl.DataFrame:
    """Only the columns that `shares` reads."""
    read = ("time", "date_only", "author", "status", "label", "polarity", by)
    return posts.select(name for name in posts.columns if name in read or name.startswith("p_"))


def shares_by(posts: pl.DataFrame, groups: pl.Series) -> pl.DataFrame:
    """The labels' shares in each group."""
    return shares(_slim(posts).with_columns(groups), groups.name)


def portion(posts: pl.DataFrame, groups: pl.Series, among: pl.Series) -> pl.DataFrame:
    """The share of the scored posts that is in each of the groups `among`."""
    names = [str(number) for number in range(len(among))]
    label = pl.Series(names, dtype=pl.Enum(names)).gather(positions(groups, among))
    found = shares(posts.select("author", "status", label=label))
    return found.select(among.alias(groups.name), pl.exclude("label"))


def part_of(posts: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    """These rows' share of the scored posts, in one row, even if there are none."""
    return portion(posts, rows.alias("part"), pl.Series([False, True])).tail(1).drop("part")


def shares_across(
    scored: pl.DataFrame,
    rows: pl.DataFrame,
    parts: list[pl.Series],
    keys: pl.DataFrame,
    by: str,
    tz: str,
) -> pl.DataFrame:
    """The shares in each part of `rows`, over every period or value of `by` that `scored` has.

    `keys` has a row that names each part. `total` is the number of scored posts there.
    """
    whole = shares(_slim(scored, by), by, tz=tz)
    if by in (*keys.columns, "total", "posts"):
        raise MoodlineError(f"Rename the column {by!r} to group by it: the result has one too.")
    labels, rows = pl.Series("label", classes_of(rows), pl.String).to_frame(), _slim(rows, by)
    groups = whole.select(by, total="n").unique(maintain_order=True)
    grid = groups.join(labels, how="cross", maintain_order="left_right")

    def spread(key: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
        joined = grid.join(own, [by, "label"], "left", nulls_equal=True, maintain_order="left")
        n = pl.col("n").fill_null(0).max().over(by)
        filled = joined.with_columns(n, pl.col("count").fill_null(0))
        return key.join(filled, how="cross", maintain_order="left_right")

    found = [spread(keys.clear(), whole.clear())]
    for number, wanted in enumerate(parts):
        part = rows.filter(wanted, SCORED)
        usable = part.height if by in part.columns else part["time"].count()
        found.append(spread(keys[number], shares(part, by, tz=tz) if usable else whole.clear()))
    return pl.concat(found)
