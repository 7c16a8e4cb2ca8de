"""The options that every command and function shares, with the help that the command shows."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from datetime import date
from enum import StrEnum
from os import PathLike
from typing import Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from moodline.errors import MoodlineError

NO_COLUMN = "none"

Own = TypeVar("Own")


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


def option(group: str, meaning: str, default: Any = None) -> Any:
    return field(default=default, metadata={"group": group, "help": meaning})


def _column(meaning: str) -> Any:
    return option(f"Columns (found by name if not given; '{NO_COLUMN}' for none)", meaning)


@dataclass(frozen=True)
class Options:
    """How to read the posts, and which of them to count."""

    text_column: str | None = _column("The post's text.")
    time_column: str | None = _column("When it was posted.")
    id_column: str | None = _column("The post's id.")
    author_column: str | None = _column("Who posted it.")
    lang_column: str | None = _column("Its language.")
    place_column: str | None = _column("Where it, or its author, is from.")
    likes_column: str | None = _column("Its number of likes.")
    reposts_column: str | None = _column("Its number of reposts.")
    replies_column: str | None = _column("Its number of replies.")

    date_order: DateOrder | None = option("Reading", "How to read a date like 03/04/21.")
    source_tz: str = option("Reading", "The time zone of times that name none.", "UTC")
    encoding: str | None = option("Reading", "The file's encoding, such as cp1252.")
    sheet: str | None = option("Reading", "The sheet of a workbook.")

    tz: str = option("Which posts", "The time zone in which days begin and end.", "UTC")
    since: str | date | None = option("Which posts", "The first day to count: YYYY-MM-DD.")
    until: str | date | None = option("Which posts", "The last day to count: YYYY-MM-DD.")
    lang: str | list[str] | None = option("Which posts", "Languages to count, such as es or en,es.")
    keywords: str | list[str] | None = option(
        "Which posts", "Words or phrases, separated by commas."
    )
    place: str | list[str] | None = option(
        "Which posts", "Words of the place, separated by commas."
    )
    count_reposts: bool = option("Which posts", "Count every repost in the shares.", False)

    def __post_init__(self) -> None:
        for zone in (self.tz, self.source_tz):
            check_zone(zone)
        if self.date_order not in (None, *DateOrder):
            raise MoodlineError(f"The date order is dmy, mdy or ymd, not {self.date_order!r}.")
        first, last = self.days
        if first and last and first > last:
            raise MoodlineError(f"--since {first} is after --until {last}.")

    @property
    def days(self) -> tuple[date | None, date | None]:
        return _day(self.since), _day(self.until)

    @property
    def columns(self) -> dict[str, str]:
        """The columns that the user named, by role."""
        return {
            name.removesuffix("_column"): column
            for name, column in vars(self).items()
            if name.endswith("_column") and column is not None
        }

    def changed(self) -> dict[str, str]:
        """The options that differ from their defaults."""
        defaults = asdict(Options())
        return {name: str(value) for name, value in asdict(self).items() if value != defaults[name]}


def divide(kind: type[Own], given: Mapping[str, Any]) -> tuple[Own, Options]:
    """Keyword arguments as a job's own settings, which are a dataclass, and the shared options."""
    own = {each.name for each in fields(kind)}  # type: ignore[arg-type]
    return (
        kind(**{name: value for name, value in given.items() if name in own}),
        Options(**{name: value for name, value in given.items() if name not in own}),
    )


def listing(terms: str | Iterable[str] | None) -> list[str]:
    """An option that is a list, or one string with commas."""
    parts = str(terms).split(",") if isinstance(terms, str | PathLike) else terms or []
    return [str(part).strip() for part in parts if str(part).strip()]


def pairs(given: str | Mapping[Any, Any] | None, flag: str, example: str) -> dict[str, Any]:
    """An option that is a mapping, or one string like `a=1,b=2`."""
    if not isinstance(given, str):
        return {str(key): value for key, value in (given or {}).items()}
    parts = [[side.strip() for side in part.split("=")] for part in listing(given)]
    if any(len(part) != 2 or not all(part) for part in parts):
        raise MoodlineError(f"Write {flag} as {example}.")
    return dict(parts)


def check_zone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise MoodlineError(
            f"Unknown time zone {name!r}. Use a name such as America/Mexico_City or UTC."
        ) from None


def _day(value: str | date | None) -> date | None:
    if value is None:
        return None
    with suppress(ValueError):
        if 1 < (day := date.fromisoformat(str(value))).year < 9999:
            return day
    raise MoodlineError(f"Write the day {value!r} as YYYY-MM-DD.")
