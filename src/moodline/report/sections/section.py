"""What all the sections have in common."""

from typing import Any

import polars as pl

from moodline.report.answer import Summary, is_corrected
from moodline.report.groups import Group, Row
from moodline.report.legend import Legend

Findings = list[tuple[str, list[str]]]
"""Each is the id of a part of the page, and sentences about it."""


class Material:
    """A study's tables, any of which may be missing, and the posts that the page holds so far."""

    def __init__(self, summary: Summary, tables: dict[str, pl.DataFrame]) -> None:
        self.summary, self.tables, self.legend = summary, tables, Legend.of(summary)
        self.drawers: list[tuple[str, list[Group]]] = []
        """By kind, the groups whose posts a click shows."""

    def table(self, name: str, **where: Any) -> pl.DataFrame | None:
        table = self.tables.get(name)
        table = table.filter(**where) if table is not None and where else table
        return table if table is not None and table.height else None

    def rows(self, name: str, **where: Any) -> list[Row]:
        table = self.table(name, **where)
        return [] if table is None else table.to_dicts()

    def distinct(self, name: str, column: str) -> list[str]:
        table = self.table(name)
        return [] if table is None else table[column].unique(maintain_order=True).to_list()

    def posts(self, kind: str) -> pl.DataFrame | None:
        return self.table("sample_posts", kind=kind)

    def opened(self, kind: str, groups: list[Group]) -> list[Group]:
        """Give the groups that have posts a place on the page."""
        held = [group for group in groups if group.posts]
        for number, group in enumerate(held):
            group.anchor = f"posts-{len(self.drawers)}-{number}"
        self.drawers.append((kind, held))
        return groups


class Section:
    def __init__(self, material: Material) -> None:
        self.material, self.summary, self.tables = material, material.summary, material.tables
        self.legend, self.say = material.legend, material.legend.say
        self.period: str = (self.summary["span"] or {}).get("period", "")

    def findings(self) -> Findings:
        return []

    def left_out(self) -> list[str]:
        return []

    def standouts(self, name: str) -> list[Row]:
        """The groups that stand out in a table, with their labels as a sentence has them."""
        found = self.summary["standouts"].get(name) or []
        return [each | {"label": self.legend.inline(each["label"])} for each in found]

    def no_standout(self, name: str, texts: str, **blanks: str) -> list[str]:
        few = self.summary["standouts"].get(name) is None
        return [self.say(f"{texts}.{'few' if few else 'alike'}", **blanks)]

    def uncorrected(self, sentence: str) -> str:
        """Beside corrected figures, those that are not must say so."""
        if not is_corrected(self.summary):
            return sentence
        return self.say("audit.uncorrected_sentence", sentence=sentence.removesuffix("."))
