"""Calendar days as English and Spanish writers spell them."""

import re
from collections import Counter
from datetime import date

from moodline.errors import MoodlineError
from moodline.options import DateOrder
from moodline.sources.survey import Counts, Survey

_MONTH_NAMES = (
    "january enero|february febrero|march marzo|april abril|may mayo|june junio|july julio|"
    "august agosto|september septiembre setiembre|october octubre|november noviembre|"
    "december diciembre"
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES.split("|"), 1)
    for name in names.split()
    for length in (3, 4, 12)
}
_WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday "
    "lunes martes miércoles miercoles jueves viernes sábado sabado domingo"
)
_FILLERS = {name[:length] for name in _WEEKDAYS.split() for length in (3, 4, 5, 12)} | {
    *(
        "t",
        "at",
        "of",
        "the",
        "st",
        "nd",
        "rd",
        "th",
        "de",
        "del",
        "a",
        "la",
        "las",
        "h",
        "hrs",
        "º",
    )
}
_NUMERIC = re.compile(r"(?<!\d)(\d\d?)\W+(\d\d?)\W+(\d{4}|\d\d)(?!\d)")


def read_day(spelled: str, order: DateOrder) -> date | None:
    """`order` matters only for a day written in numbers, with no four-digit year in front."""
    words = re.findall(r"[^\W\d_]+", spelled)
    numbers = re.findall(r"[0-9]+", spelled)
    if any(word not in _MONTHS and word not in _FILLERS for word in words):
        return None
    # "mar" is also Tuesday, which comes before the month.
    months = [_MONTHS[word] for word in words if word in _MONTHS]
    if months and len(numbers) == 2:
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        month = str(months[-1])
    elif len(numbers) == 1 and len(numbers[0]) == 8:
        year, month, day = numbers[0][:4], numbers[0][4:6], numbers[0][6:]
    elif len(numbers) == 3:
        parts = dict(zip(DateOrder.YMD if len(numbers[0]) == 4 else order, numbers, strict=True))
        year, month, day = parts["y"], parts["m"], parts["d"]
    else:
        return None
    if len(year) not in (2, 4) or len(day) > 2 or len(month) > 2:
        return None
    try:
        return date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))
    except ValueError:
        return None


def possible_orders(spellings: list[str], survey: Survey) -> list[DateOrder]:
    """The orders that the whole column allows and that differ in what they make of it."""
    numeric = [found for spelled in spellings if (found := _NUMERIC.search(spelled))]
    seen: Counts = Counter()
    for found in numeric:
        # Which orders can read the day, and which of those read it alike.
        days = [read_day(found.string, order) for order in DateOrder]
        alike = tuple(day and days.index(day) for day in days)
        seen.update([("alike", alike), ("first", found[1]), ("last", found[3])])
    orders = survey.about("orders").tell(seen).ask(_fitting)
    examples = [
        min((found[0] for found in numeric if part == 0 or int(found[part]) > 12), default=None)
        for part in range(3)
    ]
    told = survey.about("examples").tell(Counter(enumerate(examples)))
    if not orders:
        day_first, month_first = told.ask(_examples)
        raise MoodlineError(
            f"Some dates put the day first ({day_first}) and some the month ({month_first}). "
            "Make them agree, or say which is right with --date-order dmy or --date-order mdy."
        )
    return orders


def _fitting(seen: Counts) -> list[DateOrder]:
    alike, firsts, lasts = (
        [value for kind, value in seen if kind == wanted] for wanted in ("alike", "first", "last")
    )
    if not alike:
        return [DateOrder.DMY]
    readings = dict(zip(DateOrder, zip(*alike, strict=True), strict=True))
    # Two-digit years can lead, as in 21-03-04; that shows as a last part that varies the most.
    if len(lasts) <= len(firsts) or max(map(len, lasts)) == 4:
        del readings[DateOrder.YMD]
    readable = [set(days) != {None} for days in zip(*readings.values(), strict=True)]
    fitting = {
        days: order
        for order, days in reversed(readings.items())
        if [day is not None for day in days] == readable
    }
    return sorted(fitting.values())


def _examples(seen: Counts) -> tuple[str, str]:
    """A day whose first number is over 12, and one whose second is; failing that, any."""
    anything, *telling = (
        min((day for kind, day in seen if kind == part and day), default="") for part in range(3)
    )
    return telling[0] or anything, telling[1] or anything
