"""Scored posts that users cut down, read back from a CSV or made with another model."""

from contextlib import suppress

import polars as pl
import polars.selectors as cs

from moodline.errors import MoodlineError
from moodline.options import Options
from moodline.posts.table import TIME, Status, classes_of, make_room
from moodline.sources.times import read_times

_ROUNDING = 0.02


def as_scored(table: pl.DataFrame) -> pl.DataFrame:
    """The table as `score` would have given it."""
    return _with_every_class(_with_times(_without_own_status(table)))


def _without_own_status(table: pl.DataFrame) -> pl.DataFrame:
    """A `status` that holds none of ours is the user's, and says nothing of which posts count."""
    if "status" not in table.columns or table.is_empty():
        return table
    is_ours = table["status"].cast(pl.String).is_in([each.value for each in Status]).any()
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


def _with_every_class(table: pl.DataFrame) -> pl.DataFrame:
    """A class that the model never chose is known by its probability alone."""
    chances = table.select(cs.starts_with("p_") & cs.numeric())
    if not set(classes_of(table)) < {name.removeprefix("p_") for name in chances.columns}:
        return table
    if not chances.select(((pl.sum_horizontal(pl.all()) - 1).abs() < _ROUNDING).any()).item():
        return table
    scores = ["label", *chances.columns]
    polarity = table.get_column("polarity", default=pl.lit(None, pl.Float32))
    return table.select(pl.exclude(*scores, "polarity"), *scores, polarity=polarity)
