"""The report's words, numbers and dates, in English or Spanish."""

import tomllib
from collections.abc import Iterable
from datetime import date, datetime
from importlib.resources import files
from typing import Any

from moodline.errors import MoodlineError

LANGUAGES = ("en", "es")


class Wording:
    def __init__(self, lang: str, moods: bool = True) -> None:
        """Without `moods`, for a model whose classes are no sentiments, it speaks of labels."""
        if lang not in LANGUAGES:
            raise MoodlineError(f"The report's language is en or es, not {lang!r}.")
        self.lang = lang
        self.text = tomllib.loads(files(__package__).joinpath(f"{lang}.toml").read_text("utf-8"))
        for section, texts in () if moods else self.text["named"].items():
            self.text[section] |= texts

    def __call__(self, key: str, /, **blanks: Any) -> str:
        """The text at a path such as "time.note". Whole numbers and shares are spelled out."""
        text: Any = self.text
        for part in key.split("."):
            text = text[part]
        if isinstance(text, list):
            text = text[blanks["count"] != 1]
        spell: dict[type, Any] = {int: self.number, float: self.percent}
        return str(text).format(**{k: spell.get(type(v), str)(v) for k, v in blanks.items()})

    def label(self, name: str) -> str:
        return str(self.text["labels"].get(name, name))

    def listed(self, items: Iterable[str], joint: str = "and") -> str:
        *others, last = items
        return f"{', '.join(others)} {self.text[joint]} {last}" if others else last

    def number(self, value: float, decimals: int | None = None) -> str:
        decimals = int(value % 1 > 0) if decimals is None else decimals
        marks = {",": self.text["thousands"], ".": self.text["decimal"], "-": "−"}
        return f"{value:z,.{decimals}f}".translate(str.maketrans(marks))

    def between(self, first: int, last: int | None) -> str:
        if last is None:
            return self("page.or_more", count=first)
        return "–".join(map(self.number, dict.fromkeys([first, last])))

    def amount(self, value: float) -> str:
        """A round value on an axis, which has room for six characters."""
        if value and not 1e-5 <= abs(value) < 1e14:
            digits, _, exponent = f"{value:.1e}".partition("e")
            return f"{self.amount(float(digits))}e{int(exponent)}"
        power = next((n for n in (9, 6, 3) if abs(value) >= 10 ** max(n, 5)), 0)
        digits = f"{value / 10**power:.6f}".rstrip("0")
        short = self.number(float(digits), len(digits.partition(".")[2]))
        return short + (self.text["powers"][power // 3 - 1] if power else "")

    def percent(self, share: float, decimals: int | None = None) -> str:
        """Unless told, with as few decimals as keep some from being none, or most from all."""
        if decimals is None:
            rest = 100 * min(share, 1 - share)
            decimals = next((n for n in range(4) if not 1e-9 < rest <= 0.5 / 10**n), 4)
        return str(self.text["percent"].format(self.number(100 * share, decimals)))

    def points(self, change: float) -> str:
        return "+" * (round(100 * change, 1) > 0) + self.number(100 * change, 1)

    def when(self, moment: date | str, period: str = "day") -> str:
        day = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        parts = {"day": day.day, "month": self.text["months"][day.month - 1], "year": day.year}
        spelled: str = self.text["month" if period == "month" else "day"].format(**parts)
        return f"{spelled}, {day:%H:%M}" if period == "hour" else spelled

    def tick(self, moment: date, period: str) -> str:
        """A short label for an axis."""
        month = self.text["months"][moment.month - 1][:3]
        if period == "hour":
            return f"{moment.day} {month}\n{moment:%H:%M}"
        return (
            f"{month}\n{moment.year}"
            if period == "month"
            else f"{moment.day} {month}\n{moment.year}"
        )
