"""Tables that already have types: Parquet, Polars and pandas."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.sources import raw
from moodline.sources.limits import Expansion, check_width
from moodline.sources.raw import Origin, Raw, distinct_names, series

_LEAST_ROW = 16


def read_parquet(path: Path, expansion: Expansion) -> Iterator[Raw]:
    origin = Origin("Parquet")
    try:
        file = pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
        check_width(len(file.collect_schema()))
        rows = file.select(pl.len()).collect().item()
        expansion.add(rows * _LEAST_ROW, "save it as CSV")
        for start in range(0, rows or 1, raw.CHUNK_ROWS):
            table = _flat(file.slice(start, raw.CHUNK_ROWS).collect())
            expansion.add(_text_bytes(table), "save it as CSV")
            yield Raw(table, origin)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise MoodlineError(f"The Parquet is damaged: {str(error).splitlines()[0]}") from None


def _text_bytes(table: pl.DataFrame) -> int:
    """A text that is stored once may stand in any number of rows, and counts in each."""
    sizes = table.select(
        pl.col(pl.String).str.len_bytes(),
        pl.col(pl.Categorical, pl.Enum).cat.len_bytes(),
        pl.col(pl.Binary).bin.size(),
    )
    return sum(int(column.cast(pl.Int64).sum()) for column in sizes)


def _flat(table: pl.DataFrame) -> pl.DataFrame:
    table = table.clone()
    table.columns = distinct_names(table.columns)
    while nested := [name for name, dtype in table.schema.items() if dtype == pl.Struct]:
        table = table.unnest(nested, separator=".")
    objects = [column for column in table if column.dtype == pl.Object]
    return table.with_columns(series(each.to_list()).alias(each.name) for each in objects)


def _from_pandas(frame: Any) -> Raw:
    """Column by column, since Polars' own conversion needs pyarrow."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = {}
    for name, (_, column) in zip(distinct_names(list(frame.columns)), frame.items(), strict=True):
        if getattr(column.dtype, "tz", None):
            utc = column.dt.tz_convert(None).to_numpy("datetime64[us]")
            columns[name] = pl.Series(utc).dt.replace_time_zone("UTC")
        elif column.dtype.kind == "M":
            columns[name] = pl.Series(column.to_numpy("datetime64[us]"))
        else:
            columns[name] = series(column.astype(object).where(column.notna(), None).tolist())
    return Raw(pl.DataFrame(columns), Origin("pandas"))


def read_frame(frame: object) -> Raw:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return Raw(_flat(frame.lazy().collect()), Origin("Polars"))
    if type(frame).__module__.startswith("pandas") and hasattr(frame, "columns"):
        return _from_pandas(frame)
    raise MoodlineError(f"Expected a pandas or Polars table, not a {type(frame).__name__}.")
