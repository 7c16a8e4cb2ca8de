"""How the shares changed: the chart, its turning points, events and outside series."""

from datetime import date
from functools import cached_property
from string import ascii_uppercase
from typing import Any

import polars as pl

from moodline.report.answer import is_slight, lasting, leads_with_turn, turned
from moodline.report.groups import Row
from moodline.report.methods import sought_turns
from moodline.report.sections.section import Findings, Section
from moodline.report.timeline import Timeline
from moodline.study.findings import MIN_POSTS, watched
from moodline.study.turning_points import MIN_DAYS

_PEAK, _AHEAD = 4, 1.25
_WORDS = 4


class Time(Section):
    @cached_property
    def timeline(self) -> Timeline | None:
        table = self.material.table(f"shares_by_{self.period}")
        timeline = Timeline.of(table, self.period, self.say, self.material.posts("period"))
        if timeline:
            self.material.opened("period", timeline.periods)
        return timeline

    @cached_property
    def series(self) -> dict[str, Any]:
        """Each outside series' axis and line; None for one with no value in the span."""
        table, timeline = self.material.table("series"), self.timeline
        if table is None or not timeline:
            return {}
        return {
            name: timeline.outside(name, part.select(pl.nth(0), "value").rows())
            for (name,), part in table.group_by("series", maintain_order=True)
        }

    def markers(self, name: str) -> list[dict[str, Any]]:
        """Turning points, which are numbered, or events, which are lettered: each with its rows."""
        table = self.material.table(name)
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

    def no_turn(self) -> str:
        key = "turn.none" if sought_turns(self.tables) else "turn.few_days"
        return self.say(key, least=MIN_DAYS)

    def findings(self) -> Findings:
        if not self.timeline:
            return []
        return [("time", self._turn() + self._peak()), ("events", self._event())]

    def left_out(self) -> list[str]:
        say, asked = self.say, self.summary["settings"]
        if self.timeline:
            return [say("series.outside", name=k) for k, drawn in self.series.items() if not drawn]
        unmet = [say(f"{option}.no_chart") for option in ("events", "series") if option in asked]
        return [say("time.one_period" if self.period else "time.no_dates"), *unmet]

    def _peak(self) -> list[str]:
        """The busiest period, if it dwarfs the usual one and is well ahead of the next."""
        period = self.period
        sizes = self.tables[f"shares_by_{period}"].drop_nulls(period).filter(pl.col("n") > 0)
        start, posts = sizes.sort("n", maintain_order=True).select(period, "n").row(-1)
        others = sizes.filter(pl.col(period) != start)
        bars = others.select(usual=_PEAK * pl.median("n"), next=_AHEAD * pl.max("n")).row(0)
        if posts < max(MIN_POSTS, *bars):
            return []
        when, share = self.say.when(start, period), posts / self.summary["ledger"]["scored"]
        return [self.say(f"time.peak.{period}", when=when, count=posts, share=share)]

    def _turn(self) -> list[str]:
        """What the opening sentences have left to say of the clearest turning point."""
        turn = self.summary["turn"]
        if not turn or not turn["clear"]:
            return []
        said = [] if leads_with_turn(self.summary) else [turned(turn, self.legend)]
        if is_slight(self.summary):
            side = "before" if turn["n_before"] < turn["n_after"] else "after"
            said.append(self.say(f"turn.few_{side}", count=turn[f"n_{side}"]))
        day = date.fromisoformat(turn["from"])
        [point] = self.material.rows("turning_points", day=day)
        said += self._why(point)
        return said + (self._other_turn(day) if leads_with_turn(self.summary) else [])

    def _why(self, point: Row) -> list[str]:
        """Which complaints faded says more than which neutral posts took their place."""
        grew = point["rose"] in watched(self.legend.classes)
        way, words = ("rose", point["words"]) if grew else ("fell", point["faded_words"])
        if len(words.split(", ")) < _WORDS:
            return []
        return [self.say(f"turn.why_{way}", label=self.legend.inline(point[way]), words=words)]

    def _other_turn(self, told: date) -> list[str]:
        others = [row for row in self.material.rows("turning_points") if row["day"] != told]
        if not others:
            return []
        point = max(others, key=lambda row: abs(row["change"]))
        named = {"label": self.legend.inline(point["label"]), "date": self.say.when(point["day"])}
        key = "turn.also_rose" if point["change"] > 0 else "turn.also_fell"
        later = [day for day in self.tables["turning_points"]["day"] if day > point["day"]]
        # The opening sentence has told of its own turn.
        until = later[0] if later and later[0] != told else None
        said = lasting(self.say(key, **point | named), until, self.legend)
        return [self.uncorrected(said), *self._why(point)]

    def _event(self) -> list[str]:
        event = self.summary["event"]
        if not event or not event["clear"]:
            return [self.say("events.nothing")] if event else []
        named = {"label": self.legend.inline(event["label"]), "date": self.say.when(event["day"])}
        key = "events.rose" if event["after"] > event["before"] else "events.fell"
        return [self.uncorrected(self.say(key, **event | named))]


def _letters(index: int) -> str:
    """A to Z, then AA."""
    more, last = divmod(index, len(ascii_uppercase))
    return (_letters(more - 1) if more else "") + ascii_uppercase[last]
