"""Post ids: what survives a spreadsheet, and the time that an X id holds."""

from dataclasses import dataclass

import polars as pl

from moodline.posts.table import TIME
from moodline.sources.survey import Counts, Survey

_SCIENTIFIC = r"^\d(?:[.,]\d+)?[eE]\+?\d{2}$"
_SOUND_LENGTH = 10
_BY_CHANCE = 0.15
_HINT_LENGTH = 14
_SNOWFLAKE_EPOCH_MS = 1_288_834_974_657
_FIRST_SNOWFLAKE = 29_700_859_247


@dataclass
class Ids:
    ids: pl.Series
    """Null where digits were lost."""
    sound: pl.Series
    """True where the id is whole, and too long to be a row number."""
    hint: pl.Series
    """The digits that rounding spares."""
    approximate: pl.Series
    """The id as a number, where it is exact enough to hold the time."""


def _bare(values: pl.Series) -> pl.Series:
    """Ids as text, without what is added to shield them from spreadsheets: x123, '123, ="123"."""
    if values.dtype.is_float():
        whole = values.cast(pl.Int64, strict=False).cast(pl.String)
        return whole.zip_with(values.abs() < 2**53, values.cast(pl.String))
    text = values.cast(pl.String)
    rows = text.cast(pl.UInt64, strict=False).is_null().arg_true()
    bare = text.gather(rows).str.replace(
        r"""^(?:x(\d{8,})|'(\d+)'?|="(\d+)"|(\d+)\.0)$""", "$1$2$3$4"
    )
    return text if rows.is_empty() else text.clone().scatter(rows, bare)


def read_ids(values: pl.Series, links: pl.Series, survey: Survey | None = None) -> Ids:
    if not values.count():
        nothing = values.cast(pl.String)
        return Ids(nothing, nothing.is_not_null(), nothing, nothing.cast(pl.Int64))
    ids = _bare(values)
    scientific = ids.str.contains(_SCIENTIFIC).fill_null(False)
    numbers = ids.cast(pl.Int64, strict=False)
    rounded, surely = _rounded(numbers, survey or Survey())
    lost = scientific | (rounded & surely)
    if lost.any():
        rough = ids.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        precise = scientific & (ids.str.len_bytes() >= 19)
        numbers = rough.cast(pl.Int64, strict=False).zip_with(precise, numbers)
        linked = links.str.extract(r"/status(?:es)?/(\d+)").cast(pl.Int64, strict=False)
        recovered = lost & ((linked / rough - 1).abs() < 1e-2).fill_null(False)
        numbers = linked.zip_with(recovered, numbers)
        lost, rounded = lost & ~recovered, rounded & ~recovered
        ids = linked.cast(pl.String).zip_with(recovered, ids).set(lost, None)
    sound = (ids.str.len_bytes() >= _SOUND_LENGTH).fill_null(False) & ~rounded
    hint = numbers.cast(pl.String).str.head(_HINT_LENGTH).zip_with(numbers.is_not_null(), ids)
    return Ids(ids, sound, hint, numbers)


def _rounded(numbers: pl.Series, survey: Survey) -> tuple[pl.Series, bool]:
    """The ids that may have passed through a float, and whether the column surely did.

    Excel and JavaScript write zeros for the digits they lose; Python writes the float in full. One
    sound id in a hundred looks like the first, and one in two like the second.
    """
    long = (numbers > 10**15).fill_null(False)
    zeros = long & ((numbers % 100 == 0) | ((numbers < 10**18) & (numbers % 10 == 0)))
    wide = (numbers > 2**56).fill_null(False)
    exact = wide & (numbers.cast(pl.Float64).cast(pl.Int64, strict=False) == numbers)
    kinds = {"long": long, "zeros": zeros, "wide": wide, "exact": exact}
    counts = {name: int(rows.sum()) for name, rows in kinds.items()}
    kind, surely = survey.tell(counts).ask(_rounding)
    return kinds[kind] if kind else zeros & False, surely


def _rounding(seen: Counts) -> tuple[str | None, bool]:
    if seen["exact"] == seen["wide"] > 0:
        return "long", seen["exact"] >= 30
    by_chance = seen["zeros"] <= _BY_CHANCE * seen["long"]
    return None if by_chance else "zeros", seen["zeros"] == seen["long"] > 2


def snowflake_times(numbers: pl.Series) -> pl.Series:
    """When each was posted, to the second, if these are X's ids from November 2010 on."""
    late = numbers.set((numbers < _FIRST_SNOWFLAKE).fill_null(False), None)
    return ((late // 2**22 + _SNOWFLAKE_EPOCH_MS) // 1000 * 1_000_000).cast(TIME)
