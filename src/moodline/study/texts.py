"""Users' scored tables on their way into a text analysis, and its groups' shares on the way out."""

from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.models.loading import ModelChoice
from moodline.posts.table import SCHEMA, SCORED, Status, classes_of, make_room
from moodline.scoring.scorer import score
from moodline.sources.frames import read_frame
from moodline.study.shares import shares


def as_scored(source: Any, model: ModelChoice = "default") -> pl.DataFrame:
    """A table with `text` and `label` as it is. Files and other tables are scored first."""
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if {"text", "label"} <= set(getattr(source, "columns", ())):
        return read_frame(source).table
    return score(source, model)


def scored_texts(table: pl.DataFrame) -> pl.DataFrame:
    """With the columns of the posts table that it lacks."""
    lacking = [name for name in ("id", "time", "author", "date_only") if name not in table.columns]
    table = table.with_columns(
        pl.col("text").cast(pl.String).fill_null(""),
        pl.col("label").cast(pl.String),
        *(pl.lit(None, SCHEMA[name]).alias(name) for name in lacking),
    )
    if "status" not in table.columns:
        labelled = pl.when(pl.col("label").is_not_null()).then(pl.lit(Status.SCORED.value))
        table = table.with_columns(status=labelled.otherwise(pl.lit(Status.EMPTY.value)))
    if not table.select(SCORED.any()).item():
        raise MoodlineError("None of these posts was scored.")
    return table


def beside(scored: pl.DataFrame, added: pl.DataFrame) -> pl.DataFrame:
    """The user's table with more columns. One of theirs whose name clashes is renamed."""
    return make_room(scored, added.columns).hstack(added)


def one_of(tables: dict[str, pl.DataFrame], name: str) -> pl.DataFrame:
    if name not in tables:
        raise MoodlineError(f"There is no table {name!r}. Use {', '.join(tables)}.")
    return tables[name]


def score_columns(scored: pl.DataFrame) -> list[str]:
    names = ["label", *(f"p_{name}" for name in classes_of(scored)), "polarity"]
    return [name for name in names if name in scored.columns]


def _slim(posts: pl.DataFrame, by: str | None = None) -> pl.DataFrame:
    """Only the columns that `shares` reads."""
    read = ("time", "date_only", "author", "status", "label", "polarity", by)
    return posts.select(name for name in posts.columns if name in read or name.startswith("p_"))


def shares_by(posts: pl.DataFrame, groups: pl.Series) -> pl.DataFrame:
    """The labels' shares in each group, given a group for each row."""
    return shares(_slim(posts).with_columns(groups), groups.name)


def portion(posts: pl.DataFrame, groups: pl.Series) -> pl.DataFrame:
    """Each group's share of the scored posts, given a group for each row."""
    named = groups.cast(pl.String).fill_null("")
    found = shares(posts.select("author", "status", label=named))
    keys = pl.DataFrame([groups, named.alias("label")]).unique()
    return keys.join(found, "label").drop("label")


def part_of(posts: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    """These rows' share of the scored posts, in one row, even if there are none."""
    chance = pl.lit(None, pl.Float32)
    sides = posts.select("author", "status", label=rows.cast(pl.String))
    return (
        shares(sides.with_columns(p_false=chance, p_true=chance, polarity=chance))
        .filter(label="true")
        .drop("label")
    )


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
