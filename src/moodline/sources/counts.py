"""Likes and reposts as people write them: 1,234 and 1.234, 1.2K and 1,2 mil."""

import re

import polars as pl

from moodline.sources.survey import Survey

_SCALES = {"": 1, "k": 10**3, "mil": 10**3, "b": 10**9} | dict.fromkeys(
    ["m", "mill", "millon", "millón", "millones", "million", "mn"], 10**6
)
_COUNT = re.compile(r"\+?(\d[\d.,]*(?:e\+?\d\d?)?)([a-zó]*)\.?")
_THREE_DECIMALS = r"^(?:0|\d{4,})[.,]000$"
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,])\d{2,3})*[.,]\d{3}")


def read_counts(values: pl.Series, survey: Survey) -> pl.Series:
    """Whole numbers, with null for a cell that holds none."""
    if values.dtype.is_numeric():
        counts = values.round().cast(pl.Int64, strict=False)
    else:
        text = values.cast(pl.String)
        counts = text.cast(pl.Int64, strict=False)
        spelled = text.filter(counts.is_null()).drop_nulls().unique()
        if len(spelled):
            # 5.000 is five thousand, unless the column has three decimals throughout.
            decimals = survey.any("decimals", spelled.str.contains(_THREE_DECIMALS).any())
            read = {cell: _count(cell, decimals) for cell in spelled}
            counts = counts.fill_null(
                text.replace_strict(read, default=None, return_dtype=pl.Int64)
            )
    return counts.set(~counts.is_between(0, 10**12).fill_null(True), None)


def _count(cell: str, decimals: bool) -> int | None:
    found = _COUNT.fullmatch(re.sub(r"[\s'’]", "", cell.lower()))
    if not found or found[2] not in _SCALES:
        return None
    digits, scale = found[1], _SCALES[found[2]]
    if scale == 1 and not decimals and _GROUPED.fullmatch(digits):
        digits = re.sub("[.,]", "", digits)
    # The last mark is the decimal one; any before it group thousands.
    number = float(re.sub(r"[.,](?=.*[.,])", "", digits).replace(",", ".")) * scale
    return round(number) if number <= 10**12 and (scale > 1 or number.is_integer()) else None
