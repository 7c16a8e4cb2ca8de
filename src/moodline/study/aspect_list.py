"""The aspects that a user cares about, each with its terms."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import chardet

from moodline.errors import MoodlineError
from moodline.posts.patterns import any_term
from moodline.study.terms import data_file

FORMAT = 1
BUILT_IN = "covid"
MOST_ASPECTS, MOST_TERMS = 100, 2000
_TERM_KEYS = ("terms", "keywords", "en", "es")
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]
_EXAMPLE = 'as in: vaccines = ["vaccin*", "jab"]'


@dataclass(frozen=True)
class Aspect:
    name: str
    pattern: str
    exception: str | None
    """Phrases in which a term means something else."""


@dataclass(frozen=True)
class AspectList:
    aspects: tuple[Aspect, ...]
    path: Path | None = None


AspectChoice = str | PathLike[str] | Mapping[str, Any] | AspectList


def load(choice: AspectChoice = BUILT_IN) -> AspectList:
    """`covid`, a TOML file, or a dictionary from each aspect's name to its terms."""
    if isinstance(choice, AspectList):
        return choice
    if isinstance(choice, Mapping):
        return AspectList(_aspects(choice))
    if not isinstance(choice, str | PathLike):
        raise MoodlineError(f"Aspects are {BUILT_IN}, a TOML file or a dictionary of terms.")
    path = Path(choice).expanduser()
    if isinstance(choice, str) and re.fullmatch(r"(?i)covid(-?19)?", choice):
        return AspectList(_aspects(data_file("aspects/covid.toml")))
    if not path.is_file():
        raise MoodlineError(f"No aspects {str(choice)!r}. Use {BUILT_IN}, or a TOML file.")
    data = path.read_bytes()
    encoding = chardet.detect(data, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    try:
        listed = tomllib.loads(data.decode(encoding, "replace").removeprefix("\ufeff"))
        return AspectList(_aspects(listed), path)
    except tomllib.TOMLDecodeError as error:
        hint = "Put straight quotes around each term, and each name with a space or an accent"
        raise MoodlineError(f"{path.name} is not valid TOML: {error}. {hint}.") from None
    except MoodlineError as error:
        raise MoodlineError(f"{path.name}: {error}") from None


def _aspects(listed: Mapping[str, Any]) -> tuple[Aspect, ...]:
    entries = dict(listed)
    if isinstance(entries.get("format"), int) and entries.pop("format") > FORMAT:
        raise MoodlineError(f"These aspects are in format {listed['format']}. Upgrade moodline.")
    pairs = list(entries.items())
    if len(pairs) == 1 and str(pairs[0][0]).lower() in ("aspects", "aspect"):
        [(_, inner)] = pairs
        if isinstance(inner, Mapping):
            pairs = list(inner.items())
        elif isinstance(inner, list) and all(isinstance(each, Mapping) for each in inner):
            pairs = [(each.get("name", ""), each) for each in inner]
    if not 1 <= len(pairs) <= MOST_ASPECTS:
        raise MoodlineError(f"List from 1 to {MOST_ASPECTS} aspects, {_EXAMPLE}")
    names = [str(name).strip() for name, _ in pairs]
    if not all(names) or len(set(names)) < len(names):
        raise MoodlineError("Each aspect needs a name of its own.")
    return tuple(_aspect(name, entry) for name, (_, entry) in zip(names, pairs, strict=True))


def _aspect(name: str, entry: Any) -> Aspect:
    fields = entry if isinstance(entry, Mapping) else {"terms": entry}
    fields = {str(key).lower(): value for key, value in fields.items()}
    if unknown := sorted(fields.keys() - {*_TERM_KEYS, "except", "name"}):
        raise MoodlineError(f"The aspect {name!r} has {unknown[0]!r}. Use terms and except.")
    terms = [term for key in _TERM_KEYS for term in _terms(name, fields.get(key, []))]
    exceptions = _terms(name, fields.get("except", []))
    if not terms or len(terms + exceptions) > MOST_TERMS:
        raise MoodlineError(f"The aspect {name!r} needs 1 to {MOST_TERMS:,} terms, {_EXAMPLE}")
    exception = any_term(exceptions, plurals=True) if exceptions else None
    return Aspect(name, any_term(terms, plurals=True), exception)


def _terms(name: str, listed: Any) -> list[str]:
    terms = listed.split(",") if isinstance(listed, str) else listed
    if not isinstance(terms, Sequence | set) or not all(isinstance(term, str) for term in terms):
        raise MoodlineError(f"The terms of {name!r} must be a list of texts, {_EXAMPLE}")
    # A handle is marked as `mentions.searchable` marks it.
    return [term.replace("@", "@_") for term in terms if term.strip("*- \t\n")]
