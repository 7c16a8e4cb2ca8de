"""The apostrophe that keeps a spreadsheet from running a cell of our CSVs as a formula."""

import polars as pl

from moodline.sources.raw import series

# A text that has such an apostrophe of its own gets another, so that it can be told apart.
_FORMULA = r"('*(?:\s*[=+\-@]|[\t\r]))"
_NUMBER = r"^[+-]?\d+(?:\.\d+)?$"


def shielded(table: pl.DataFrame) -> pl.DataFrame:
    """The table in types that a CSV holds, with no cell or name that a spreadsheet would run."""
    flat = table.with_columns(
        series(column.to_list()).alias(column.name)
        for column in table
        if column.dtype.is_nested() or column.dtype in (pl.Duration, pl.Binary)
    ).with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String))
    text = pl.col(pl.String)
    guarded = text.str.replace(f"^{_FORMULA}", "'$1")
    flat = flat.with_columns(
        pl.when(text.str.contains(_NUMBER)).then(text).otherwise(guarded).name.keep()
    )
    flat.columns = pl.Series(flat.columns).str.replace(f"^{_FORMULA}", "'$1").to_list()
    return flat


def unshielded(table: pl.DataFrame) -> pl.DataFrame:
    plain = table.with_columns(pl.col(pl.String).str.replace(f"^'{_FORMULA}", "$1"))
    names = pl.Series(plain.columns).str.replace(f"^'{_FORMULA}", "$1")
    if names.is_unique().all():
        plain.columns = names.to_list()
    return plain
