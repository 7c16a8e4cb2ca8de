"""Who was heard: busy accounts, and posts that are adverts, copies or off topic."""

import polars as pl

from moodline.report.groups import Group, Row, groups_of
from moodline.report.sections.section import Findings, Section

_BUSIEST = 10
_LOUD, _NOISY, _MOVED = 0.1, 0.05, 0.01
"""The shares at which the busiest accounts, flagged posts and their effect become findings."""


class Accounts(Section):
    def findings(self) -> Findings:
        found = self.summary["accounts"]
        loud = found and found["concentrated"] and found["top_ten_share"] >= _LOUD
        return [("voices", self.said())] if loud else []

    def left_out(self) -> list[str]:
        return [] if self.summary["accounts"] else [self.say("voices.missing")]

    def said(self) -> list[str]:
        found, say = self.summary["accounts"], self.say
        if found["accounts"] == found["posts_with_author"]:
            return [say("voices.one_each")]
        # Of a few dozen accounts, the busiest ten always wrote much.
        few = found["accounts"] <= (_BUSIEST if found["concentrated"] else _BUSIEST**2)
        key = "voices.all" if few else "voices.busiest"
        said = [say(key, count=found["accounts"], share=found["top_ten_share"])]
        if (times := round(found["widening"], 1)) > 1:
            said.append(say("voices.widening", times=say.number(times, 1)))
        return said


class Noise(Section):
    def findings(self) -> Findings:
        told = self._aside or self._flagged["share"] >= _NOISY or self._move()
        return [("noise", self.said())] if told else []

    def said(self) -> list[str]:
        flagged, say = self._flagged, self.say
        if not flagged["posts"]:
            return [say("noise.none")]
        key = "noise.aside" if self._aside else "noise.flagged"
        said = [say(key, count=flagged["posts"], share=flagged["share"])]
        if move := self._move():
            sentence = say(
                "noise.moved" if self._aside else "noise.would_move",
                label=self.legend.inline(move["label"]),
                before=move["share"] - move["change"],
                after=move["share"],
            )
            return [*said, self.uncorrected(sentence)]
        return said + [say("noise.harmless")] * (flagged["share"] < 1)

    def groups(self) -> list[Group]:
        table = self.tables["noise_effect"].filter(pl.col("n") > 0)
        return groups_of(table, "posts", lambda row: self.say(f"noise.posts.{row['posts']}"))

    @property
    def _aside(self) -> bool:
        return "set_aside" in self.summary["settings"]

    @property
    def _flagged(self) -> Row:
        return self.material.rows("noise", reason="any")[0]

    def _move(self) -> Row | None:
        """The class that moves the most without the flagged posts, if any moves."""
        size = pl.col("change").abs().round(9)
        moved = self.tables["noise_effect"].filter(size >= _MOVED, posts="kept")
        return moved.sort(size, "change").row(-1, named=True) if moved.height else None
