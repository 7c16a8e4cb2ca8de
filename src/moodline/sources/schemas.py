"""One set of columns and types for tables that differ in them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from moodline.sources.raw import series, side_by_side
from moodline.sources.survey import Survey

Types = Mapping[str, pl.DataType]
_Column = tuple[str, pl.DataType | None]


def common(columns: Iterable[_Column]) -> dict[str, pl.DataType]:
    """Every column, in the order first seen. One that comes in several types, or none, is text."""
    kinds: dict[str, set[pl.DataType]] = {}
    for name, dtype in columns:
        kinds.setdefault(name, set()).update([] if dtype is None else [dtype])
    return {name: found.pop() if len(found) == 1 else pl.String() for name, found in kinds.items()}


def conformed(table: pl.DataFrame, types: Types) -> pl.DataFrame:
    if list(table.schema.items()) == list(types.items()):
        return table
    columns = [
        _as(table.get_column(name, default=None), dtype, table.height).alias(name)
        for name, dtype in types.items()
    ]
    return side_by_side(columns, table.height)


def as_in_whole(table: pl.DataFrame, survey: Survey) -> pl.DataFrame:
    """A chunk with the columns and types of its whole table. JSON's differ from chunk to chunk."""
    types = survey.tell(Counter(_columns(table))).ask(lambda seen: list(common(seen).items()))
    return conformed(table, dict(types))


def stacked(chunks: Sequence[pl.DataFrame]) -> pl.DataFrame:
    types = common(column for chunk in chunks for column in _columns(chunk))
    return pl.concat([conformed(chunk, types) for chunk in chunks])


def _columns(table: pl.DataFrame) -> list[_Column]:
    """A column with no values was given the type of text for want of any other."""
    return [
        (column.name, None if column.dtype == pl.String and not column.count() else column.dtype)
        for column in table
    ]


def _as(column: pl.Series | None, dtype: pl.DataType, height: int) -> pl.Series:
    if column is None or not column.count():
        return pl.Series(dtype=dtype).clear(height)
    if column.dtype == dtype or column.dtype.is_integer():
        return column.cast(dtype)
    return series(column.to_list(), as_text=True)
