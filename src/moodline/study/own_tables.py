"""Users' scored tables on their way into an analysis, and out again.

They may be cut down, read back from a CSV or made with another model.
"""

from contextlib import suppress
from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.models.loading import ModelChoice
from moodline.options import Options
from moodline.posts.table import SCHEMA, SCORED, TIME, Status, classes_of, make_room
from moodline.scoring.scorer import score
from moodline.sources.frames import read_frame
from moodline.sources.times import read_times


def scored_table(scored: Any) -> pl.DataFrame:
    """The table as `score` would have given it."""
    table = read_frame(scored).table
    if "label" not in table.columns:
        raise MoodlineError("These posts have no labels yet. Pass them to moodline.score first.")
    return _with_times(_without_own_status(table))


def _without_own_status(table: pl.DataFrame) -> pl.DataFrame:
    """A `status` that holds none of ours is the user's, and says nothing of which posts count."""
    if "status" not in table.columns or table.is_empty():
        return table
    is_ours = table["status"].unique().cast(pl.String).is_in([each.value for each in Status]).any()
    return table if is_ours else make_room(table, ["status"])


def _with_times(table: pl.DataFrame) -> pl.DataFrame:
    """Times that cannot all be read stay as they are, since most estimates need none."""
    written = table.get_column("time", default=None)
    if written is not None and not (written.dtype.is_temporal() or written.dtype.is_nested()):
        with suppress(MoodlineError):
            read = read_times(written, pl.Series(dtype=TIME).clear(table.height), Options())
            if read.times.count() == written.count():
                bare = table.get_column("date_only", default=read.date_only)
                return table.with_columns(time=read.times, date_only=bare)
    return table


def scored_first(source: Any, model: ModelChoice = "default") -> pl.DataFrame:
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
