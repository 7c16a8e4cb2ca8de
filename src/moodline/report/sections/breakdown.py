"""The groups in the user's own columns."""

import re

from moodline.report.groups import Group, groups_of
from moodline.report.sections.section import Findings, Section
from moodline.study.breakdown import compared


class Breakdown(Section):
    @property
    def columns(self) -> list[str]:
        return self.material.distinct("shares_by_group", "column")

    def findings(self) -> Findings:
        return [("groups", self.said(column)[:1]) for column in self.columns]

    def said(self, column: str) -> list[str]:
        return [
            self.say("groups.pair" if "other" in each else "groups.standout", column=column, **each)
            for each in self.standouts(f"by:{column}")
        ] or self.no_standout(f"by:{column}", "groups", column=column)

    def groups(self, column: str, model: str | None = None) -> list[Group]:
        """The larger groups in a column, by the main model or another."""
        table = self.tables["shares_by_group"].filter(column=column)
        large = compared(table).to_frame()
        if model is not None:
            table = self.tables["other_models_by_group"].filter(model=model, column=column)
        table = large.join(table, "group", maintain_order="left_right")
        posts = self.material.posts(f"by:{column}") if model is None else None
        groups = groups_of(table, "group", lambda row: row["group"], posts)
        return self.material.opened("group", groups)

    def numbered(self, groups: list[Group]) -> bool:
        hidden = "show_handles" not in self.summary["settings"]
        return hidden and any(re.fullmatch(r"#\d+", group.name) for group in groups)
