"""Decide which of a table's columns hold the text, the time, the id and so on."""

import re
from dataclasses import dataclass, field
from functools import partial

import polars as pl

from moodline.errors import MoodlineError
from moodline.options import NO_COLUMN, Options
from moodline.sources.formats import ORDINARY, USUAL, Format, spelling
from moodline.sources.survey import Counts, Survey

MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "NULL", "null", "None", "<NA>", "-"]

# Choosing the first column by name sets aside what a format says about the others.
_DEPENDENTS = {"text": ["long_text"], "time": ["zone"], "id": ["address", "link"]}


class NoColumnError(MoodlineError):
    """The table lacks a column that is needed."""


@dataclass
class Columns:
    table: pl.DataFrame
    names: dict[str, list[str]]
    """For each role that the table fills, its columns, best first."""

    _found: dict[str, pl.Series] = field(default_factory=dict)

    def values(self, role: str) -> pl.Series:
        """The role's first value in each row: as text, unless it is one column with a type."""
        if role not in self._found:
            self._found[role] = self._first_values(role)
        return self._found[role]

    def _first_values(self, role: str) -> pl.Series:
        columns = [self.table[name] for name in self.names.get(role, [])]
        if len(columns) == 1 and (columns[0].dtype.is_numeric() or columns[0].dtype.is_temporal()):
            return columns[0].fill_nan(None) if columns[0].dtype.is_float() else columns[0]
        found = None
        for column in reversed(columns):
            text = column.cast(pl.String)
            if role != "text":
                text = text.str.strip_chars()
            # "NA" can be a post, but not the original of one.
            blank = text.is_in([""] if role == "text" and column is columns[-1] else MISSING)
            text = text.set(blank.fill_null(False), None) if blank.any() else text
            found = text if found is None else text.fill_null(found)
        return pl.Series(dtype=pl.String).clear(self.table.height) if found is None else found

    def text(self, role: str) -> pl.Series:
        return self.values(role).cast(pl.String)


def choose(table: pl.DataFrame, kind: Format, options: Options, survey: Survey) -> Columns:
    usable = [
        name
        for name, dtype in table.schema.items()
        if not (dtype.is_nested() or dtype in (pl.Binary, pl.Duration))
    ]
    found = partial(_matching, usable)
    names = {role: found(paths) for role, paths in kind.roles.items()}
    for role, usual in USUAL.items():
        if not names.get(role) and (kind is ORDINARY or role in ("seen", "text", *kind.roles)):
            candidates = found(usual)
            filled = survey.about(role).tell({name: table[name].count() for name in candidates})
            names[role] = filled.ask(partial(_first_filled, candidates))
    if not names["text"]:
        names["text"] = _only_text_column(table, usable)

    for role, wanted in options.columns.items():
        names |= {dependent: [] for dependent in _DEPENDENTS.get(role, [])}
        names[role] = [wanted] if wanted in usable else found([wanted])
        if not names[role] and (wanted.lower() != NO_COLUMN or role == "text"):
            raise NoColumnError(f"No column {wanted!r} among: {listed(table.columns)}.")
    if not names["text"]:
        raise NoColumnError(
            f"No text column among: {listed(table.columns)}. Name it with --text-column."
        )
    if names.get("clock") == names.get("time") or not names.get("time"):
        names["clock"] = []
    if not names.get("time"):
        names["zone"] = []
    return Columns(table, {role: chosen for role, chosen in names.items() if chosen})


def _first_filled(candidates: list[str], cells: Counts) -> list[str]:
    return [name for name in candidates if cells[name]][:1] or candidates[:1]


def find(table: pl.DataFrame, names: list[str]) -> str | None:
    """The first of these columns that the table has, in any spelling."""
    return next(iter(_matching(table.columns, names)), None)


def _matching(columns: list[str], names: list[str]) -> list[str]:
    """The columns that spell these names, in the names' order."""
    present = {spelling(column): column for column in reversed(columns)}
    return [present[spelling(name)] for name in names if spelling(name) in present]


def listed(names: list[str]) -> str:
    return ", ".join(name[:40] for name in names[:30]) + (", ..." if len(names) > 30 else "")


def _only_text_column(table: pl.DataFrame, usable: list[str]) -> list[str]:
    """A name like `clean_text` or `Texto del mensaje` will do where there is just one."""
    strings = [name for name in usable if table.schema[name] == pl.String and len(name) < 40]
    named = [name for name in strings if re.search(r"(?i)(?:^|[\W_])texto?(?:$|[\W_])", name)]
    return named if len(named) == 1 else []
