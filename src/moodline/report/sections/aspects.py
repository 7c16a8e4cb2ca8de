"""The mood towards each thing that the user listed."""

import polars as pl

from moodline.report.groups import Group, groups_of
from moodline.report.sections.section import Findings, Section
from moodline.study.aspect_list import BUILT_IN


class Aspects(Section):
    def findings(self) -> Findings:
        return [("aspects", self.said())] if "aspects" in self.tables else []

    def said(self) -> list[str]:
        if not self.tables["aspects"]["mentions"].sum():
            return [self.say("aspects.unmentioned")]
        return [
            self.uncorrected(
                self.say("aspects.standout", **it | {"group": self._name(it["group"])})
            )
            for it in self.standouts("aspects")
        ] or self.no_standout("aspects", "aspects")

    def groups(self) -> list[Group]:
        posts = self.material.table("aspect_posts")
        posts = None if posts is None else posts.rename({"aspect": "group"})
        table = self.tables["aspects"].filter(pl.col("n") > 0)
        groups = groups_of(table, "aspect", lambda row: self._name(row["aspect"]), posts)
        return self.material.opened("aspect", groups)

    def unmentioned(self) -> list[str]:
        names = self.tables["aspects"].filter(mentions=0)["aspect"].unique(maintain_order=True)
        return [self._name(name) for name in names]

    def _name(self, name: str) -> str:
        """The built-in aspects have names in each language. The user's own stay as they are."""
        built_in = self.summary["settings"]["aspects"] == BUILT_IN
        return str(self.say.text["aspects"]["covid"].get(name, name)) if built_in else name
