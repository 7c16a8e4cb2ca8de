"""The export formats, which `formats.toml` describes as data."""

import re
import tomllib
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.resources import files
from typing import Any


@dataclass(frozen=True, eq=False)
class Format:
    name: str = ""
    marks: list[str] = field(default_factory=list)
    any_of: list[str] = field(default_factory=list)
    verbatim: bool = False
    html: bool = False
    any_ids: bool = False
    roles: dict[str, list[str]] = field(default_factory=dict)


_DESCRIBED = tomllib.loads(files(__package__).joinpath("formats.toml").read_text("utf-8"))
_SETTINGS = ("name", "marks", "any_of", "verbatim", "html", "any_ids")

USUAL: dict[str, list[str]] = _DESCRIBED["usual"]
ORDINARY = Format(any_ids=True)
FORMATS = [
    Format(**{key: entry.pop(key) for key in _SETTINGS if key in entry}, roles=entry)
    for entry in _DESCRIBED["format"]
]
OWN = FORMATS[0]


@lru_cache(maxsize=4096)
def spelling(name: str) -> str:
    """A name without case, accents or punctuation: 'Ubicación ' and 'ubicacion' are the same."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).lower())


def value_at(value: Any, steps: list[str]) -> Any:
    for step in steps:
        if isinstance(value, dict):
            value = value.get(step)
        else:
            value = value[0] if step == "0" and value and isinstance(value, list) else None
    return value


def recognise(has: Callable[[str], bool]) -> Format:
    """The format of a record or table, given a test of whether it has a path."""
    for known in FORMATS:
        if all(map(has, known.marks)) and (not known.any_of or any(map(has, known.any_of))):
            return known
    return ORDINARY
