"""A column of measurements as people write them: 1,234.5 and 1.234,5, (12), 45% and $3."""

import polars as pl

from moodline.errors import MoodlineError
from moodline.sources.columns import MISSING

_ORNAMENT = r"[\s'’%$€£]"
_NUMBER = (
    r"^[+-]?(?:[1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}}|\d*)"
    r"(?:{point}\d+)?(?:[eE][+-]?\d+)?$"
)


def read_decimals(column: pl.Series, commas_likely: bool) -> pl.Series | None:
    """None for a column that is not mostly numbers. The whole column settles its decimal mark.

    Where it cannot, the mark is the point, unless the file's form or the column's own whole
    numbers make that doubtful.
    """
    if column.dtype.is_numeric():
        numbers = column.cast(pl.Float64)
        return numbers.set(~numbers.is_finite().fill_null(True), None) if column.count() else None
    written = column.cast(pl.String).str.normalize("NFKC").str.strip_chars()
    text = written.replace([*MISSING, "..", "–", "—", "s/d", "#DIV/0!"], None).str.replace_all(
        _ORNAMENT, ""
    )
    text = (
        text.str.replace("−", "-").str.replace(r"^\((.+)\)$", "-$1").str.replace("^(.+)-$", "-$1")
    )
    point, comma = _read(text, ".", ","), _read(text, ",", ".")
    best = max(point, comma, key=pl.Series.count)
    if best.count() * 2 <= text.count():
        return None
    if len(unread := written.filter(best.is_null() & text.is_not_null())):
        raise MoodlineError(f"{unread[0][:40]!r} in the column {column.name!r} is not a number.")
    if point.count() != comma.count() or point.equals(comma):
        return best
    # Every mark has three digits after it. The numbers that have none show which size fits:
    # 1.234 beside 987 is over a thousand, and 142.857 beside 150 is not.
    marked = text.str.contains("[.,]")
    plain = point.filter(~marked).abs().max()
    fitting = [
        reading
        for reading in (point, comma)
        if isinstance(plain, float)
        and reading.filter(marked).abs().bottom_k(1).is_between(plain / 10, plain * 10).any()
    ]
    if len(fitting) == 1:
        return fitting[0]
    # Decimals that are padded to three digits would be padded throughout.
    if not commas_likely and (plain is None or text.str.contains(",").any()):
        return point
    raise MoodlineError(
        f"{written.filter(marked)[0]} in the column {column.name!r} can be read in two ways. "
        "Write thousands with no mark, or decimals with other than three digits."
    )


def _read(text: pl.Series, point: str, group: str) -> pl.Series:
    fits = text.str.contains(_NUMBER.format(point=f"[{point}]", group=f"[{group}]"))
    plain = text.str.replace_all(group, "", literal=True).str.replace(",", ".", literal=True)
    numbers = plain.cast(pl.Float64, strict=False)
    return numbers.set(~(fits & numbers.is_finite()).fill_null(False), None)
