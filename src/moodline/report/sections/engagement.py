"""What drew likes, reposts and replies."""

import polars as pl

from moodline.posts.table import COUNTS
from moodline.report.groups import Group, groups_of
from moodline.report.sections.section import Findings, Section

_RANGES = 8


class Engagement(Section):
    @property
    def measures(self) -> list[str]:
        return self.material.distinct("engagement", "measure")

    def findings(self) -> Findings:
        found = self.summary["amplified"]
        return [("engagement", self.said())] if found and found["clear"] else []

    def left_out(self) -> list[str]:
        lacking = [self.say(f"engagement.{name}") for name in COUNTS if name not in self.measures]
        return [self.say("engagement.missing", measure=name) for name in lacking]

    def said(self) -> list[str]:
        found = self.summary["amplified"]
        if not found:
            return []
        sentence = self.say(
            "engagement.amplified" if found["clear"] else "engagement.alike",
            label=self.legend.inline(found["label"]),
            posted=found["posted_share"],
            share=found["share"],
            measure=self.say(f"engagement.of.{found['measure']}"),
        )
        return [self.uncorrected(sentence[0].upper() + sentence[1:])]

    def groups(self) -> list[Group]:
        """The mood of what was posted, then that of the likes, reposts and replies."""
        groups = []
        for name in self.measures:
            rows = self.material.rows("engagement", measure=name)
            if total := sum(row["total"] for row in rows):
                groups.append(Group(self.say(f"engagement.{name}"), rows, self.say.number(total)))
        if not groups:
            return []
        posted = [
            row | {key: row[f"posted_{key}"] for key in ("share", "low", "high")}
            for row in groups[0].rows
        ]
        posts = self.say.number(sum(row["posts"] for row in posted))
        return [Group(self.say("shares.posts"), posted, posts), *groups]

    def ranges(self, measure: str) -> list[Group]:
        """The first ranges, and all the higher ones as one."""
        table = self.tables["engagement_ranges"].filter(measure=measure)
        starts = table["from"].unique().sort()
        if len(starts) > _RANGES + 1:
            last = pl.col("from") >= starts[_RANGES]
            table = table.with_columns(
                pl.col("from").clip(upper_bound=starts[_RANGES]), pl.when(~last).then("to")
            )
            table = table.group_by("from", "to", "label").agg(pl.sum("posts", "total"))
            table = table.sort("from", pl.col("label").cast(pl.Enum(self.legend.classes)))
        return groups_of(table, "from", lambda row: self.say.between(row["from"], row["to"]))
