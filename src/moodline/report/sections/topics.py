"""What people talked about."""

import polars as pl

from moodline.report.groups import Group, groups_of
from moodline.report.sections.section import Findings, Section
from moodline.report.timeline import spark
from moodline.study.findings import MIN_POSTS

_SPARK_PERIODS = 4


class Topics(Section):
    def findings(self) -> Findings:
        if "topics" not in self.tables:
            return []
        said, rest = self.said()[:2], self.unassigned()
        return [("topics", said + [self.say("topics.mostly_none", share=rest)] * (rest > 0.5))]

    def left_out(self) -> list[str]:
        return [] if "topics" in self.tables else [self.say("topics.missing")]

    def said(self) -> list[str]:
        top = self.tables["topics"].row(0, named=True)
        said = [self.say("topics.largest", name=top["name"], share=top["size_share"])]
        for each in self.standouts("topics"):
            again = "_again" * (each["group"] == top["name"] and len(said) == 1)
            said.append(self.say(f"topics.standout{again}", **each))
        return said

    def groups(self) -> list[Group]:
        table, posts = self.tables["topics"].drop_nulls("topic"), self.material.posts("topic")
        groups = groups_of(table, "topic", lambda row: row["name"], posts)
        for group in groups:
            group.typical = self.material.rows("topic_posts", topic=group.first["topic"])
            group.spark = self._spark(group.first["topic"])
        return self.material.opened("topic", groups)

    def unassigned(self) -> float:
        return float(
            self.tables["topics"].filter(pl.col("topic").is_null())["size_share"][:1].sum()
        )

    def _spark(self, topic: int) -> str:
        """Its share of each period that has enough posts to tell."""
        trend = self.material.table("topic_trend", topic=topic, label=self.legend.classes[0])
        if trend is None:
            return ""
        sizes = self.tables[f"shares_by_{self.period}"].filter(label=self.legend.classes[0])
        trend = trend.drop("n").join(sizes, self.period, maintain_order="left")
        shares = trend.select(pl.when(pl.col("n") >= MIN_POSTS).then("size_share")).to_series()
        return spark(shares.to_list()) if shares.count() >= _SPARK_PERIODS else ""
