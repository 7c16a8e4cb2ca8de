"""What to collect: words, languages and a span of time."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, Self
from zoneinfo import ZoneInfo

from moodline.errors import MoodlineError
from moodline.options import Options, listing


@dataclass(frozen=True)
class Query:
    """`start` is included and `end` is not. No `languages` means all of them."""

    text: str
    start: datetime | None = None
    end: datetime | None = None
    languages: tuple[str, ...] = ()

    @classmethod
    def parse(
        cls,
        text: str,
        since: str | None = None,
        until: str | None = None,
        tz: str = "UTC",
        lang: Iterable[str] = (),
    ) -> Self:
        """Build a query from the command's options. Both days are included."""
        if not text.strip():
            raise MoodlineError("The query is empty.")
        if text.encode(errors="ignore").decode() != text:
            raise MoodlineError("The query holds bytes that are not text in this terminal.")
        first, last = Options(since=since, until=until, tz=tz).days
        start, end = _midnight(first, tz), _midnight(last and last + timedelta(days=1), tz)
        codes = {code.lower() for given in lang for code in listing(given)}
        for code in codes:
            if not re.fullmatch("[a-z]{2,3}", code):
                raise MoodlineError(f"--lang {code} is not a language code such as en or es.")
        return cls(text.strip(), start, end, tuple(sorted(codes)))

    def describe(self, **more: object) -> dict[str, Any]:
        """The query as each line of a collection records it."""
        parts = {
            "text": self.text,
            "start": self.start and stamp(self.start),
            "end": self.end and stamp(self.end),
            "lang": list(self.languages),
        }
        return {name: value for name, value in (parts | more).items() if value}

    def covers(self, written: object) -> bool:
        """Whether a post's time stamp is in the span. An unreadable one is in no span."""
        if not (self.start or self.end):
            return True
        moment = read_stamp(written)
        return moment is not None and not (
            (self.start and moment < self.start) or (self.end and moment >= self.end)
        )

    def speaks(self, tags: object) -> bool:
        """Whether one of a post's language tags is wanted. `pt-BR` counts as `pt`."""
        return not self.languages or (
            isinstance(tags, list)
            and any(str(tag).lower().partition("-")[0] in self.languages for tag in tags)
        )


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def read_stamp(written: object) -> datetime | None:
    try:
        moment = datetime.fromisoformat(str(written))
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _midnight(day: date | None, tz: str) -> datetime | None:
    return datetime.combine(day, time(), ZoneInfo(tz)).astimezone(UTC) if day else None
