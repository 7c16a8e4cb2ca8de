"""Likes, reposts and replies, by sentiment and by range."""

import math
from typing import Any, Literal

import polars as pl

from moodline.errors import MoodlineError
from moodline.posts.table import COUNTS, Status, classes_of, counted
from moodline.study.groups import as_enum
from moodline.study.own_tables import scored_table
from moodline.study.shares import shares

Width = int | Literal["auto"]

_RANGES = 6
# A repost repeats its original's counts, and a duplicate its twin's.
_OWN_COUNTS = ~pl.col("echo") & (pl.col("status") != Status.DUPLICATE.value)


def engagement(scored: Any, width: Width | None = None) -> pl.DataFrame:
    """For each `measure` and `label`: `posts` with a count, and their total, median and range.

    `share` is the label's part of the measure, such as of all likes, and `posted_share` its part
    of the same posts; each has a 95% interval. With a `width`, gives `posts` and `total` for each
    range `from` one count `to` another instead: 0, 1 to 200, 201 to 400, and so on. "auto" chooses
    a round width for each measure.
    """
    check_width(width)
    table = scored_table(scored)
    posts = table.filter(counted(table))
    if "echo" in posts.columns:
        posts = posts.filter(~pl.col("echo"))
    parts = []
    for measure in [name for name in COUNTS if name in posts.columns] or COUNTS[:1]:
        written = posts.get_column(measure, default=pl.Series().clear(posts.height))
        value = written.cast(pl.Int64, strict=False)
        if value.null_count() > written.null_count():
            raise MoodlineError(
                f"Some {measure} are not plain numbers. Read the posts with moodline.score first."
            )
        rows = posts.select(
            pl.col("^author$"),
            as_enum(posts["label"], classes_of(table)),
            # Some platforms write -1 for a count that its author hid.
            value=value,
        ).filter(pl.col("value") >= 0)
        part = _by_label(rows) if width is None else _by_range(rows, width)
        parts.append(part.select(pl.lit(measure).alias("measure"), pl.all()))
    return pl.concat(parts, how="diagonal").with_columns(pl.col("label").cast(pl.String))


def check_width(width: object) -> None:
    if width not in (None, "auto") and not (isinstance(width, int) and 0 < width <= 10**12):
        raise MoodlineError(f"A range's width is a whole number such as 200, not {width!r}.")


def total(scored: pl.DataFrame, measure: str) -> int | None:
    """Over all distinct posts that passed the filters, scored or not. None with no counts."""
    passed = _OWN_COUNTS & (pl.col("status") != Status.FILTERED.value)
    own = scored.select(pl.col(measure).filter(passed)).to_series()
    return int(own.sum()) if own.count() else None


def _by_label(rows: pl.DataFrame) -> pl.DataFrame:
    value = pl.col("value")
    table = rows.group_by("label").agg(
        posts=pl.len(),
        total=value.sum(),
        min=value.min(),
        q1=value.quantile(0.25, "linear"),
        median=value.median(),
        q3=value.quantile(0.75, "linear"),
        max=value.max(),
    )
    for prefix, weight in {"": "value", "posted_": None}.items() if rows.height else ():
        found = shares(rows, weight=weight).select(
            pl.col("label").cast(rows["label"].dtype),
            pl.col("share", "low", "high").name.prefix(prefix),
        )
        table = table.join(found, "label")
    return table.sort("label")


def _by_range(rows: pl.DataFrame, width: Width) -> pl.DataFrame:
    size = _round_width(rows["value"]) if width == "auto" else width
    end = (pl.col("value") + size - 1) // size * size
    table = rows.group_by(end.alias("to"), "label").agg(posts=pl.len(), total=pl.sum("value"))
    start = (pl.col("to") - size + 1).clip(lower_bound=0)
    return table.select(start.alias("from"), pl.all()).sort("to", "label")


def _round_width(values: pl.Series) -> int:
    """A width at which a few ranges hold all but the top 1% of the posts that drew anything."""
    least = max(1.0, (values.filter(values > 0).quantile(0.99) or 1) / _RANGES)
    power = 10 ** int(math.log10(least))
    return int(next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least))
