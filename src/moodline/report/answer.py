"""The two sentences that the report opens with."""

from datetime import date
from typing import Any

from moodline.report.legend import Legend

_LISTED = 5
_SLIVER = 0.05

Summary = dict[str, Any]


def answer(summary: Summary) -> list[str]:
    """What the mood was, and whether it changed."""
    legend = Legend.of(summary)
    return [_mood(summary, legend), _change(summary, legend)]


def is_corrected(summary: Summary) -> bool:
    return bool(summary["audit"] and summary["audit"]["corrected"])


def leads_with_turn(summary: Summary) -> bool:
    """Whether the clearest turning point says more than the two halves do."""
    turn, trend = summary["turn"], summary["trend"]
    if not turn or is_slight(summary):
        return False
    if not trend or not trend["clear"]:
        return True
    step, drift = (abs(move["after"] - move["before"]) for move in (turn, trend))
    return bool(turn["clear"] and (turn["turns"] == 1 or step >= 2 * drift))


def is_slight(summary: Summary) -> bool:
    """Whether one side of the turning point holds only a sliver of the collection."""
    fewer = min(summary["turn"]["n_before"], summary["turn"]["n_after"])
    return bool(fewer < _SLIVER * summary["ledger"]["scored"])


def turned(turn: dict[str, Any], legend: Legend) -> str:
    key = _direction(turn) if turn["clear"] else "unconfirmed"
    said = legend.say(f"turn.{key}", count=turn["turns"], **_move(turn, legend, "day"))
    return lasting(said, turn["until"] if turn["clear"] else None, legend)


def lasting(sentence: str, until: date | str | None, legend: Legend) -> str:
    """A level that a later turn ended must not read as the present one."""
    if until is None:
        return sentence
    return legend.say(
        "turn.until", sentence=sentence.removesuffix("."), date=legend.say.when(until)
    )


def _mood(summary: Summary, legend: Legend) -> str:
    say, lead, posts = legend.say, summary["lead"], summary["ledger"]["scored"]
    shares = {name: row["share"] for name, row in summary["shares"].items()}
    others = sorted(set(shares) - {lead["label"]}, key=lambda name: (-shares[name], name))
    listed = (f"{legend.inline(name)} ({say.percent(shares[name])})" for name in others)
    return say(
        "answer." + ("single" if posts == 1 else "clear" if lead["clear"] else "close"),
        posts=posts,
        corrected=say("answer.corrected") * is_corrected(summary),
        label=legend.inline(lead["label"]),
        share=shares[lead["label"]],
        others=say.listed(listed, "or") if len(shares) <= _LISTED else say("answer.any_other"),
        next=legend.inline(lead["next"]),
        next_share=shares[lead["next"]],
    )


def _change(summary: Summary, legend: Legend) -> str:
    trend, span = summary["trend"], summary["span"]
    if leads_with_turn(summary):
        return turned(summary["turn"], legend)
    if not trend or not trend["clear"]:
        return legend.say("answer." + ("steady" if trend else "few" if span else "undated"))
    period = "hour" if span["period"] == "hour" else "day"
    return legend.say(f"answer.{_direction(trend)}", **_move(trend, legend, period))


def _direction(move: dict[str, Any]) -> str:
    return "rose" if move["after"] > move["before"] else "fell"


def _move(move: dict[str, Any], legend: Legend, period: str) -> dict[str, Any]:
    return {
        "label": legend.inline(move["label"]),
        "before": move["before"],
        "after": move["after"],
        "date": legend.say.when(move["from"], period),
    }
