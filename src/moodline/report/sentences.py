"""What each section says, filled in from the tables."""

from typing import Any

import polars as pl

from moodline.report.answer import Summary, is_corrected, leads_with_turn, turned
from moodline.report.legend import Legend
from moodline.study.aspect_list import BUILT_IN

_NOISY = 0.05
_MOVED = 0.01


def aspect(summary: Summary, name: str) -> str:
    """The built-in aspects have names in each language. The user's own stay as they are."""
    names = Legend.of(summary).say.text["aspects"]["covid"]
    return str(names.get(name, name)) if summary["settings"]["aspects"] == BUILT_IN else name


class Sentences:
    """Each method gives one section's sentences, the most telling first."""

    def __init__(self, summary: Summary, tables: dict[str, pl.DataFrame]) -> None:
        self.summary, self.tables = summary, tables
        self.legend = Legend.of(summary)
        self.say = self.legend.say

    def findings(self) -> list[tuple[str, str]]:
        """What is worth a busy reader's time, each with the section that backs it."""
        summary, standouts = self.summary, self.summary["standouts"]
        turn = summary["turn"] and not leads_with_turn(summary) and summary["turn"]["clear"]
        places = [name for name in self.place_tables() if standouts.get(name)]
        found = {
            "audit": self.audit()[:1],
            "time": [turned(summary["turn"], self.legend)] if turn else [],
            "events": self.events(),
            "aspects": [" ".join(self.aspects())],
            "groups": [self.groups(name)[0] for name in self.columns()],
            "topics": [" ".join(self.topics()[:2])],
            "places": self.places(places[0])[:1] if places else [],
            "models": [self.model(name) for name in self.models()],
            "engagement": self.engagement() if (summary["amplified"] or {}).get("clear") else [],
            "voices": self.accounts()[:1]
            if (summary["accounts"] or {}).get("concentrated")
            else [],
            "noise": [" ".join(self.noise())] if self._noise_matters() else [],
        }
        return [(section, each) for section, all_ in found.items() for each in all_ if each]

    def columns(self) -> list[str]:
        return self._distinct("shares_by_group", "column")

    def models(self) -> list[str]:
        return self._distinct("other_models", "model")

    def place_tables(self) -> list[str]:
        """States come first where there is hardly more than one country."""
        names = [name for name in ("countries", "states") if name in self.tables]
        few = len(self._distinct("countries", "code")) < min(
            3, len(self._distinct("states", "code"))
        )
        return names[::-1] if few else names

    def audit(self) -> list[str]:
        audit, say = self.summary["audit"], self.say
        if not audit:
            return []
        measured = {key: audit[key] for key in ("accuracy", "low", "high")}
        said = [say("audit.accuracy", count=audit["audited"], **measured)]
        if not audit["corrected"]:
            said[0] += " " + say("audit.too_small")
        said += [
            say(f"audit.{key}", count=audit[key])
            for key in ("skipped", "pending", "unmatched", "disputed")
            if audit[key]
        ]
        if audit["agreement"] is not None:
            alpha = say.number(audit["agreement"], 2)
            said.append(say("audit.agreement", people=audit["people"], alpha=alpha))
        plan = audit["needed"]
        key = "beyond" if plan["more"] is None else "more" if plan["more"] else "enough"
        margin, best = (say.number(round(100 * plan[k], 1)) for k in ("margin", "best_margin"))
        return [*said, say(f"audit.{key}", count=plan["more"], margin=margin, best=best)]

    def events(self) -> list[str]:
        row = self.summary["event"]
        if not row or not row["clear"]:
            return [self.say("events.nothing")] if row else []
        sentence = self.say(
            "events.rose" if row["after"] > row["before"] else "events.fell",
            event=row["event"],
            date=self.say.when(row["day"]),
            label=self.legend.inline(row["label"]),
            before=row["before"],
            after=row["after"],
        )
        return [self._uncorrected(sentence)]

    def aspects(self) -> list[str]:
        if "aspects" not in self.tables:
            return []
        if not self.tables["aspects"]["mentions"].sum():
            return [self.say("aspects.unmentioned")]
        return [self._uncorrected(each) for each in self._standouts("aspects", "aspects")]

    def groups(self, column: str) -> list[str]:
        return self._standouts(f"by:{column}", "groups", column=column)

    def topics(self) -> list[str]:
        if "topics" not in self.tables:
            return []
        top = self.tables["topics"].row(0, named=True)
        largest = self.say("topics.largest", name=top["name"], share=top["size_share"])
        return [largest, *(self._standouts("topics", "topics") if self._any("topics") else [])]

    def places(self, table: str) -> list[str]:
        return self._standouts(table, f"places.{table}")

    def model(self, name: str) -> str:
        legend = Legend.of(self.summary, name)
        rows = self.tables["other_models"].filter(model=name)
        largest = rows.sort("share", descending=True, maintain_order=True).head(3)
        parts = (
            self.say("models.part", share=share, label=legend.inline(label))
            for label, share in largest.select("label", "share").iter_rows()
        )
        return self.say("models.shares", name=name, shares=self.say.listed(parts))

    def engagement(self) -> list[str]:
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
        return [self._uncorrected(sentence)]

    def accounts(self) -> list[str]:
        found, say = self.summary["accounts"], self.say
        if not found:
            return []
        busiest = min(10, found["accounts"])
        key = "voices.all" if busiest == found["accounts"] else "voices.busiest"
        said = [say(key, count=busiest, accounts=found["accounts"], share=found["top_ten_share"])]
        if round(found["widening"], 1) > 1:
            said.append(say("voices.widening", times=say.number(found["widening"], 1)))
        return said

    def noise(self) -> list[str]:
        flagged, move, say = *self._noise(), self.say
        if not flagged["posts"]:
            return [say("noise.none")]
        aside = "set_aside" in self.summary["settings"]
        said = [
            say(
                "noise.aside" if aside else "noise.flagged",
                count=flagged["posts"],
                share=flagged["share"],
            )
        ]
        if move and abs(move["change"]) >= _MOVED:
            sentence = say(
                "noise.moved" if aside else "noise.would_move",
                label=self.legend.inline(move["label"]),
                before=move["share"] - move["change"],
                after=move["share"],
            )
            said.append(self._uncorrected(sentence))
        elif move:
            said.append(say("noise.harmless"))
        return said

    def _noise(self) -> tuple[dict[str, Any], dict[str, Any] | None]:
        """All flagged posts, and the class that moves the most without them."""
        kept = self.tables["noise_effect"].filter(posts="kept").drop_nulls("change")
        kept = kept.sort(pl.col("change").abs().round(9), "change")
        flagged = self.tables["noise"].filter(reason="any").row(0, named=True)
        return flagged, kept.row(-1, named=True) if kept.height else None

    def _noise_matters(self) -> bool:
        flagged, move = self._noise()
        asked = "set_aside" in self.summary["settings"]
        return asked or flagged["share"] >= _NOISY or bool(move and abs(move["change"]) >= _MOVED)

    def _standouts(self, name: str, section: str, **blanks: str) -> list[str]:
        found = self.summary["standouts"].get(name)
        if not found:
            return [self.say(f"{section}.{'few' if found is None else 'alike'}", **blanks)]
        said = []
        for each in found:
            group = aspect(self.summary, each["group"]) if name == "aspects" else each["group"]
            named = {"label": self.legend.inline(each["label"]), "group": group}
            said.append(self.say(f"{section}.standout", **each | named | blanks))
        return said

    def _any(self, name: str) -> bool:
        return bool(self.summary["standouts"].get(name))

    def _uncorrected(self, sentence: str) -> str:
        """Beside corrected figures, those that are not must say so."""
        if not is_corrected(self.summary):
            return sentence
        return self.say("audit.uncorrected_sentence", sentence=sentence.removesuffix("."))

    def _distinct(self, table: str, column: str) -> list[str]:
        found = self.tables.get(table)
        return [] if found is None else found[column].unique(maintain_order=True).to_list()
