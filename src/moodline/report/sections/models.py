"""What further models found, such as stance or irony."""

from moodline.report.groups import Group
from moodline.report.legend import Legend
from moodline.report.sections.section import Findings, Section
from moodline.report.timeline import Timeline
from moodline.study.findings import MIN_POSTS

_NAMED = 3


class Models(Section):
    @property
    def names(self) -> list[str]:
        return self.material.distinct("other_models", "model")

    def findings(self) -> Findings:
        return [("models", self.said(name)) for name in self.names]

    def left_out(self) -> list[str]:
        silent = [name for name in self.summary["other_models"] if name not in self.names]
        return [self.say("models.missing", name=name) for name in silent]

    def legend_of(self, name: str) -> Legend:
        return Legend.of(self.summary, name)

    def said(self, name: str) -> list[str]:
        legend, rows = self.legend_of(name), self.material.rows("other_models", model=name)
        parts = [
            self.say("models.part", share=row["share"], label=legend.inline(row["label"]))
            for row in sorted(rows, key=lambda row: -row["share"])[:_NAMED]
        ]
        key = "models.shares" if len(rows) <= _NAMED else "models.commonest"
        return [self.say(key, name=name, shares=self.say.listed(parts))]

    def groups(self, name: str) -> list[Group]:
        """Its shares of all posts, then of the main model's larger classes."""
        groups = [Group(self.say("models.all"), self.material.rows("other_models", model=name))]
        for label in self.legend.classes:
            rows = self.material.rows("other_models_by_label", model=name, main_label=label)
            if rows and rows[0]["n"] >= MIN_POSTS:
                groups.append(Group(self.legend.title(label), rows))
        return groups

    def timeline(self, name: str) -> Timeline | None:
        table = self.material.table(f"other_models_by_{self.period}", model=name)
        return Timeline.of(table, self.period, self.say)
