"""What each section of the page draws, picked and arranged from the tables."""

from functools import cached_property
from string import ascii_uppercase
from typing import Any

import polars as pl

from moodline.posts.table import COUNTS
from moodline.report import cloud
from moodline.report import map as maps
from moodline.report.answer import Summary
from moodline.report.groups import Group, Row, groups_of
from moodline.report.legend import Legend
from moodline.report.sentences import aspect
from moodline.report.timeline import Timeline, spark
from moodline.study.breakdown import compared
from moodline.study.findings import MIN_POSTS, watched

_LINES = 4
_RANGES = 8
_SPARK_PERIODS = 4


class Sections:
    def __init__(self, summary: Summary, tables: dict[str, pl.DataFrame]) -> None:
        self.summary, self.tables = summary, tables
        self.legend = Legend.of(summary)
        self.say = self.legend.say
        self.period: str = (summary["span"] or {}).get("period", "")
        self.drawers: list[tuple[str, list[Group]]] = []
        """By kind, the groups whose posts a click shows."""

    def rows(self, name: str, **where: Any) -> list[Row]:
        table = self._table(name, **where)
        return [] if table is None else table.to_dicts()

    @cached_property
    def timeline(self) -> Timeline | None:
        table = self._table(f"shares_by_{self.period}")
        return None if table is None else self._timeline(table, self._posts("period"))

    def markers(self, name: str) -> list[dict[str, Any]]:
        """Turning points, which are numbered, or events, which are lettered: each with its rows."""
        table = self._table(name)
        if table is None or not self.timeline:
            return []
        keys = [key for key in ("day", "event") if key in table.columns]
        return [
            {
                "mark": _letters(n) if name == "events" else n + 1,
                "x": self.timeline.day(part["day"][0]),
                "rows": part.to_dicts(),
            }
            for n, part in enumerate(table.partition_by(keys))
        ]

    @cached_property
    def series(self) -> dict[str, Any]:
        """Each outside series' axis and line; None for one with no value in the span."""
        table, timeline = self._table("series"), self.timeline
        if table is None or not timeline:
            return {}
        return {
            name: timeline.outside(name, part.select(pl.nth(0), "value").rows())
            for (name,), part in table.group_by("series", maintain_order=True)
        }

    def aspects(self) -> list[Group]:
        posts = self._table("aspect_posts")
        posts = None if posts is None else posts.rename({"aspect": "group"})
        table = self.tables["aspects"].filter(pl.col("n") > 0)
        groups = groups_of(table, "aspect", lambda row: aspect(self.summary, row["aspect"]), posts)
        return self._opened("aspect", groups)

    def unmentioned(self) -> list[str]:
        names = self.tables["aspects"].filter(mentions=0)["aspect"].unique(maintain_order=True)
        return [aspect(self.summary, name) for name in names]

    def topics(self) -> list[Group]:
        def name(row: Row) -> str:
            return str(row["name"] or self.say("topics.rest"))

        groups = groups_of(self.tables["topics"], "topic", name, self._posts("topic"))
        periods = self.timeline.starts if self.timeline else []
        for group in (each for each in groups if each.first["topic"]):
            group.typical = self.rows("topic_posts", topic=group.first["topic"])
            if self.timeline and len(periods) >= _SPARK_PERIODS:
                trend = self.rows("topic_trend", topic=group.first["topic"])
                posts = {row[self.period]: row["posts"] for row in trend}
                group.spark = spark([posts.get(start) for start in periods])
        return self._opened("topic", groups)

    def places(self, name: str) -> list[Group]:
        level = {"countries": "country", "states": "state"}[name]
        table = self.tables[name]
        several = level == "state" and table["country"].n_unique() > 1

        def title(row: Row) -> str:
            return f"{row['name']} ({row['country']})" if several else str(row["name"])

        return self._opened(level, groups_of(table, "code", title, self._posts(level)))

    def map(self, name: str) -> maps.Map | None:
        """Very negative counts as negative. Other classes than sentiments give no colour."""
        ranks = self.legend.ranks
        side = pl.col("label").replace_strict(ranks, default=0, return_dtype=pl.Int64).sign()
        table = self.tables[name].with_columns(label=side.cast(pl.String))
        return maps.draw(table, ("-1", "1")) if table["code"].n_unique() > 1 else None

    def groups(self, column: str, model: str | None = None) -> list[Group]:
        """The larger groups in one of the user's columns, by the main model or another."""
        table = self.tables["shares_by_group"].filter(column=column)
        large = compared(table).to_frame()
        if model is not None:
            table = self.tables["other_models_by_group"].filter(model=model, column=column)
        table = large.join(table, "group", maintain_order="left_right")
        posts = self._posts(f"by:{column}") if model is None else None
        return self._opened("group", groups_of(table, "group", lambda row: row["group"], posts))

    def model(self, name: str) -> list[Group]:
        """Another model's shares of all posts, then of each of the main model's classes."""
        parts = {self.say("models.all"): self.rows("other_models", model=name)}
        for label in self.legend.classes:
            rows = self.rows("other_models_by_label", model=name, main_label=label)
            parts[self.legend.title(label)] = rows if rows and rows[0]["n"] >= MIN_POSTS else []
        return [Group(title, rows) for title, rows in parts.items() if rows]

    def model_timeline(self, name: str) -> Timeline | None:
        table = self._table(f"other_models_by_{self.period}", model=name)
        return None if table is None else self._timeline(table)

    @cached_property
    def measures(self) -> list[str]:
        return [name for name in COUNTS if self.rows("engagement", measure=name)]

    def attention(self) -> list[Group]:
        """The mood of what was posted, then that of the likes, reposts and replies."""
        groups = []
        for name in self.measures:
            rows = self.rows("engagement", measure=name)
            if rows[0]["share"] is not None:
                total = sum(row["total"] for row in rows)
                groups.append(Group(self.say(f"engagement.{name}"), rows, self.say.number(total)))
        if not groups:
            return []
        posted = [
            {"label": row["label"]}
            | {key: row[f"posted_{key}"] for key in ("share", "low", "high")}
            for row in groups[0].rows
        ]
        posts = self.say.number(sum(row["posts"] for row in groups[0].rows))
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
        return groups_of(table, "from", lambda row: self.span(row["from"], row["to"]))

    def span(self, first: int, last: int | None) -> str:
        if last is None:
            return self.say("page.or_more", count=first)
        return "–".join(map(self.say.number, dict.fromkeys([first, last])))

    def cloud(self, label: str) -> list[cloud.Word]:
        rows = self.rows("keywords", kind="word", label=label)
        return cloud.lay_out([(row["term"], row["posts"]) for row in rows])

    def without_noise(self) -> list[Group]:
        table = self.tables["noise_effect"].filter(pl.col("n") > 0)
        return groups_of(table, "posts", lambda row: self.say(f"noise.posts.{row['posts']}"))

    def left_out(self) -> list[str]:
        say, places, asked = self.say, self.summary["places"], self.summary["settings"]
        reasons = []
        if not self.timeline:
            reasons.append(say("time.one_period" if self.period else "time.no_dates"))
        if "series" in asked and not self.timeline:
            reasons.append(say("series.no_chart"))
        reasons += [say("series.outside", name=k) for k, drawn in self.series.items() if not drawn]
        if "topics" not in self.tables:
            reasons.append(say("topics.missing"))
        if "countries" not in self.tables:
            reasons.append(say("places.too_few", **places) if places else say("places.missing"))
        reasons += [
            say("models.missing", name=name)
            for name in self.summary["other_models"]
            if not self.rows("other_models", model=name)
        ]
        reasons += [
            say("engagement.missing", measure=say(f"engagement.{name}"))
            for name in COUNTS
            if name not in self.measures
        ]
        reasons += [
            say(f"words.missing.{kind}")
            for kind in ("word", "hashtag")
            if not self.rows("words", kind=kind)
        ]
        return reasons + [say("voices.missing")] * (not self.summary["accounts"])

    def _timeline(self, table: pl.DataFrame, posts: pl.DataFrame | None = None) -> Timeline | None:
        def name(row: Row) -> str:
            return self.say(f"time.name.{self.period}", when=self.say.when(row[period], period))

        period, sizes = (
            self.period,
            table.group_by("label", maintain_order=True).agg(pl.sum("count")),
        )
        periods = groups_of(table.drop_nulls(period), period, name, posts)
        if len(periods) < 2:
            return None
        lines = sizes.filter(pl.col("label").is_in(watched(sizes["label"].to_list())))
        least = lines["count"].top_k(_LINES).min()
        drawn = lines.filter(pl.col("count") >= least)["label"].head(_LINES).to_list()
        return Timeline(self._opened("period", periods), period, drawn)

    def _opened(self, kind: str, groups: list[Group]) -> list[Group]:
        """Give the groups that have posts a place on the page."""
        held = [group for group in groups if group.posts]
        for number, group in enumerate(held):
            group.anchor = f"posts-{len(self.drawers)}-{number}"
        self.drawers.append((kind, held))
        return groups

    def _posts(self, kind: str) -> pl.DataFrame | None:
        return self._table("sample_posts", kind=kind)

    def _table(self, name: str, **where: Any) -> pl.DataFrame | None:
        table = self.tables.get(name)
        table = table.filter(**where) if table is not None and where else table
        return table if table is not None and table.height else None


def _letters(index: int) -> str:
    """A to Z, then AA."""
    more, last = divmod(index, len(ascii_uppercase))
    return (_letters(more - 1) if more else "") + ascii_uppercase[last]
