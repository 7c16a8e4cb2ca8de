"""Read what the user knows from elsewhere: dated events, and series such as daily cases."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.labelling.tables import cells, read_table
from moodline.options import Options
from moodline.posts.table import TIME
from moodline.sources.columns import MISSING, find, listed
from moodline.sources.formats import USUAL, spelling
from moodline.sources.times import read_times
from moodline.study.decimals import read_decimals
from moodline.study.periods import period_of

MAX_EVENTS, MAX_SERIES = 200, 12
_LARGEST = 1e100
_DAYS = ["day", "date", "día", "fecha", *USUAL["time"]]
_DAYLIKE = re.compile("date|fecha|day|^dia|week|semana|month|^mes$")
_DATE = r"^(?:\d+\W+\w+\W+\d|\d+ de \w+ del? \d|[A-Za-z]+\.? \d+,? \d{4})"
_EVENTS = ["event", "evento", "name", "nombre", "label", "title", "título", "description"]
_EVENTS += ["descripción", "acontecimiento", "suceso"]
_ROW_NUMBERS = ["id", "index", "row", "unnamed0", "column1"]
_TEXT_FILES = ("", ".csv", ".tsv", ".txt")
_TOTAL = r"(?i)^(?:grand )?(?:total|sum)"
_ZONE = r"(?i)(:\d\d(?:\.\d+)?)\s*(?:z|utc|[+-]\d\d:?\d\d)$"


def read_events(source: Any, options: Options | None = None) -> pl.DataFrame:
    """`day` and `event`, in order of time, from a file or table of dates and names."""
    with _dated(source, options or Options()) as (days, table):
        if len(days) > MAX_EVENTS:
            raise MoodlineError(f"It has {len(days):,} events; the limit is {MAX_EVENTS}.")
        worded = [name for name in table.columns if cells(table, name).str.contains(r"\p{L}").any()]
        names = cells(table, find(table, _EVENTS) or next(iter(worded), None))
        names = (
            names.str.replace_all(r"[\s\p{Cc}]+", " ")
            .str.strip_chars()
            .fill_null(days.cast(pl.String))
        )
        return pl.DataFrame({"day": days, "event": names}).unique().sort("day", "event")


def read_series(source: Any, options: Options | None = None) -> pl.DataFrame:
    """`day`, `series` and `value`, from a file or table of dates and columns of numbers."""
    with _dated(source, options or Options()) as (days, table):
        measured = [each for each in table if spelling(each.name) not in _ROW_NUMBERS]
        read = [read_decimals(each, _commas_likely(source)) for each in measured]
        numbers = [column for column in read if column is not None]
        if not numbers:
            raise MoodlineError(f"No column of numbers among: {listed(table.columns)}.")
        if len(numbers) > MAX_SERIES:
            raise MoodlineError(f"It has {len(numbers):,} series; the limit is {MAX_SERIES}.")
        for column in (each for each in numbers if (each.abs() > _LARGEST).any()):
            raise MoodlineError(f"{column.name!r} has a value beyond the limit of {_LARGEST:.0e}.")
        names = {column.name: pl.lit(column.name) for column in numbers}
        if "series" in table.columns and list(names) == ["value"]:
            names["value"] = pl.lit(cells(table, "series").fill_null("value"))
        long = pl.concat(
            pl.select(day=days, series=names[column.name], value=column) for column in numbers
        )
        long = long.drop_nulls().unique(maintain_order=True)
        twice = long.filter(long.select("day", "series").is_duplicated())
        if twice.height:
            raise MoodlineError(
                f"{twice['day'][0]} has several values of {twice['series'][0]!r}. "
                "Keep one row for each day, such as those of one region."
            )
        return long.sort(pl.int_range(pl.len()).min().over("series"), "day")


def series_by(series: pl.DataFrame, period: str) -> pl.DataFrame:
    """Each series' mean in each day, week or month."""
    starts = period_of(series["day"].cast(pl.Datetime("us")), period).alias(period)
    return series.group_by(starts, "series", maintain_order=True).agg(pl.mean("value"))


def _commas_likely(source: Any) -> bool:
    """Spreadsheets part cells with semicolons or tabs where the comma is the decimal mark."""
    if not isinstance(source, str | PathLike) or Path(source).suffix.lower() not in _TEXT_FILES:
        return False
    with Path(source).expanduser().open("rb") as file:
        return bool(re.search(b"[;\t]", file.read(2000)))


def _encoding(source: Any, given: str | None) -> str | None:
    """`--encoding` is of the posts, so it is not forced on a file that is in Unicode."""
    path = Path(source).expanduser() if isinstance(source, str | PathLike) else None
    if not (given and path and path.is_file()) or "utf" in given.lower():
        return None
    data = path.read_bytes()
    try:
        data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return given
    return None


@contextmanager
def _dated(source: Any, options: Options) -> Iterator[tuple[pl.Series, pl.DataFrame]]:
    """Each row's day, and the other columns. A fault in them is told with the file's name."""
    table = read_table(source, _DAYS[:4], _encoding(source, options.encoding))
    try:
        yield _split(table, Options(date_order=options.date_order))
    except MoodlineError as error:
        name = Path(source).name if isinstance(source, str | PathLike) else "The table"
        raise MoodlineError(f"{name}: {error}") from None


def _split(table: pl.DataFrame, options: Options) -> tuple[pl.Series, pl.DataFrame]:
    table = table.select(name for name, kind in table.schema.items() if not kind.is_nested())
    if table.width in (1, 2) and re.match(_DATE, table.columns[0]):
        # No header: the names are the first row.
        first = pl.DataFrame({name: [name] for name in table.columns})
        table = pl.concat([first, table.cast(pl.String)])
        table.columns = ["date", "value"][: table.width]
    dated = [name for name in table.columns if cells(table, name).head(1).str.contains(_DATE).any()]
    likely = [name for name in dated or table.columns if _DAYLIKE.search(spelling(name))]
    column = find(table, _DAYS) or next(iter(likely + dated), None)
    if column is None:
        raise MoodlineError(f"No column called date or day among: {listed(table.columns)}.")
    table = table.filter(~cells(table, column).str.contains(_TOTAL).fill_null(False))
    if table.is_empty():
        raise MoodlineError("It has no rows.")
    # A day is taken as it is written, whatever its zone.
    written = cells(table, column).replace(MISSING, None).str.replace(_ZONE, "$1")
    written = written.str.replace(r"^(\d{4}-\d\d)$", "$1-01")
    days = read_times(written, pl.Series(dtype=TIME).clear(table.height), options).times.dt.date()
    if days.null_count():
        row = days.is_null().arg_max()
        assert row is not None
        held = ", ".join(str(cell)[:40] for cell in table.row(row) if cell is not None)
        raise MoodlineError(
            f"The row {held!r} has no date that can be read. Write it as YYYY-MM-DD."
        )
    return days, table.drop(column)
