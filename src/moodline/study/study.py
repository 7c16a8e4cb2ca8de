"""Every table of a study, and the facts that its sentences rest on."""

from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.labelling.audits import match_audit
from moodline.posts.days import local_times
from moodline.posts.table import SCORED, ledger
from moodline.progress import progress
from moodline.study import (
    accounts,
    aspects,
    breakdown,
    findings,
    noise,
    other_models,
    periods,
    places,
    samples,
    subjectivity,
    topics,
    words,
)
from moodline.study.accuracy import accuracy
from moodline.study.corpus import Corpus
from moodline.study.engagement import engagement, totals
from moodline.study.events import around_events
from moodline.study.outside import series_by
from moodline.study.planning import MARGINS, labels_needed
from moodline.study.request import Request
from moodline.study.shares import shares
from moodline.study.turning_points import turning_points, turning_posts
from moodline.study.work import Work


def tabulate(scored: pl.DataFrame, request: Request, by: Mapping[str, pl.Series | None]) -> Work:
    """`scored` has none of the user's own columns; `by` has those to group by, or None for the
    countries or states that are found."""
    _check_any(scored)
    unplaced = pl.Series(dtype=pl.String).clear(scored.height)
    columns = {name: unplaced if values is None else values for name, values in by.items()}
    with progress("Studying", len(_STEPS) + 1) as advance:
        work = Work(scored, request, columns, Corpus.of(scored))
        advance(1)
        for step in _STEPS:
            step(work)
            advance(1)
    _other_models(work)
    work.tables["sample_posts"] = samples.draw(work.scored, work.groups, request.show_handles)
    work.tables = {name: table for name, table in work.tables.items() if table.height}
    work.facts["standouts"] = work.standouts
    return work


def _check_any(scored: pl.DataFrame) -> None:
    rows = ledger(scored)
    if not rows["scored"]:
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in rows["set_aside"].items())
        raise MoodlineError(f"None of the {rows['read']:,} rows could be scored ({reasons}).")


def _noise(work: Work) -> None:
    flags = noise.flag(work.corpus, off_topic=work.request.off_topic)
    work.tables |= noise.tables(work.corpus, flags, work.request.show_handles)
    work.columns.append(flags["reason"].alias("noise"))
    if work.request.set_aside:
        work.scored = noise.set_aside(work.scored, flags)
        _check_any(work.scored)
        work.corpus = work.corpus.narrowed(work.scored)
    work.facts["ledger"] = rows = ledger(work.scored)
    outcomes = {"scored": rows["scored"], **rows["set_aside"]}
    work.tables["ledger"] = pl.DataFrame({"status": [*outcomes], "rows": [*outcomes.values()]})


def _shares(work: Work) -> None:
    if work.request.audit is not None:
        work.audit = match_audit(work.request.audit, work.scored)
    work.tables["shares"] = table = shares(work.slim, audit=work.audit)
    work.facts |= {"shares": _by_label(table), "lead": findings.lead(table), "audit": None}
    if work.audit:
        margin, corrected = work.request.margin, table["correction"][0] != "none"
        measured = accuracy(work.slim, work.audit)
        work.audit = work.audit if corrected else None
        plan = labels_needed(work.slim, sorted({*MARGINS, margin})[::-1], audit=work.audit)
        work.tables["labels_needed"] = plan
        work.facts["raw_shares"] = _by_label(shares(work.slim))
        work.facts["audit"] = measured | {
            "corrected": corrected,
            "needed": plan.filter(margin=margin).row(0, named=True),
        }
    work.tables["accounts"] = accounts.concentration(work.slim)
    work.facts["accounts"] = accounts.summary(work.slim)


def _by_label(table: pl.DataFrame) -> dict[str, dict[str, Any]]:
    return {row.pop("label"): row for row in table.to_dicts()}


def _periods(work: Work) -> None:
    work.facts |= {"trend": None, "turn": None, "event": None, "span": None}
    posts, tz = work.slim.filter(SCORED), work.request.tz
    if not posts["time"].count():
        return
    work.period = period = periods.suitable(posts)
    for unit in dict.fromkeys(["day", period]):
        work.tables[f"shares_by_{unit}"] = shares(work.slim, unit, audit=work.audit, tz=tz)
    work.groups["period"] = starts = periods.period_of(work.local_times(), period)
    days = local_times(posts, tz).dt.date()
    work.facts["trend"] = findings.trend(work.slim, starts, work.audit)
    work.facts["span"] = {
        "first": str(days.min()),
        "last": str(days.max()),
        "period": period,
        "tz": tz,
        "undated": days.null_count(),
    }


def _topics(work: Work) -> None:
    request, found = work.request, topics.find(work.corpus, work.request.topics)
    work.tables |= topics.tables(work.corpus, found, work.period, request.tz, request.show_handles)
    table = work.tables["topics"]
    if table.is_empty():
        return
    work.columns.append(found.of_rows)
    work.groups["topic"] = found.of_rows
    if work.audit:
        described = table.select(table.columns[: table.columns.index("label") + 1])
        work.tables["topics"] = table = described.join(
            work.shares(found.of_rows), ["topic", "label"], nulls_equal=True, maintain_order="left"
        )
    work.standouts["topics"] = findings.standouts(table, "name")


def _turns(work: Work) -> None:
    if not work.period:
        return
    request, posts, names = work.request, work.scored, None
    if "topic" in work.groups:
        names = dict(work.tables["topics"].select("topic", "name").iter_rows())
        posts = posts.with_columns(work.groups["topic"])
    work.tables["turning_points"] = points = turning_points(
        posts, tz=request.tz, corpus=work.corpus, topic_names=names
    )
    work.tables["turning_posts"] = turning_posts(
        posts, points, tz=request.tz, show_handles=request.show_handles, corpus=work.corpus
    )
    work.facts["turn"] = findings.turn(work.slim, work.local_times().dt.date(), points, work.audit)
    if request.events is not None:
        work.tables["events"] = around_events(work.slim, request.events, tz=request.tz)
        work.facts["event"] = findings.event(work.tables["events"])
    if request.series is not None:
        work.tables["series"] = series_by(request.series, work.period.replace("hour", "day"))


def _aspects(work: Work) -> None:
    request = work.request
    if request.aspects is not None:
        work.tables |= aspects.tables(
            work.scored,
            request.aspects,
            request.model,
            work.period,
            request.tz,
            request.show_handles,
        )
        work.standouts["aspects"] = findings.standouts(work.tables["aspects"], "aspect")


def _places(work: Work) -> None:
    located = places.locate(work.scored)
    work.facts["places"] = places.coverage(work.scored, located)
    if not work.facts["places"]:
        return
    work.columns += located.get_columns()
    for level, name in {"country": "countries", "state": "states"}.items():
        work.tables[name] = table = places.places(
            work.slim, level, audit=work.audit, lang=work.request.lang, located=located
        )
        if table.height:
            # A place that is hidden for its size shows no posts either.
            code = located[level]
            work.groups[level] = code.set(~code.is_in(table["code"].implode()), None)
            if level in work.by and not work.by[level].count():
                work.by[level] = work.groups[level]
            work.standouts[name] = findings.standouts(table, "name")


def _breakdowns(work: Work) -> None:
    work.by = {
        name: breakdown.groups(work.scored, values, work.request.show_handles)
        for name, values in work.by.items()
    }
    work.tables |= breakdown.tables(work.slim, work.by, work.audit)
    for name, values in work.by.items():
        table = work.tables["shares_by_group"].filter(column=name).drop_nulls("group")
        large = breakdown.compared(table)
        work.groups[f"by:{name}"] = values.set(~values.is_in(large.implode()), None)
        work.standouts[f"by:{name}"] = findings.standouts(
            table.filter(pl.col("group").is_in(large.implode())), "group"
        )


def _engagement(work: Work) -> None:
    work.tables["engagement"] = table = engagement(work.slim)
    work.tables["engagement_ranges"] = engagement(work.slim, work.request.range_width)
    work.facts["totals"] = totals(work.scored)
    work.facts["amplified"] = findings.amplified(table) if table.height else None


def _words(work: Work) -> None:
    work.tables |= words.tables(work.corpus, work.request.show_handles)
    values = subjectivity.of_rows(work.scored)
    work.tables |= subjectivity.tables(work.scored, values)
    work.columns.append(values)


def _other_models(work: Work) -> None:
    """Outside the steps, since scoring has a progress bar of its own."""
    request = work.request
    predictions = other_models.predict(work.scored, request.also)
    work.tables |= other_models.tables(work.scored, predictions, work.by, work.period, request.tz)
    work.columns += other_models.columns(predictions)


_STEPS: list[Callable[[Work], None]] = [
    _noise,
    _shares,
    _periods,
    _topics,
    _turns,
    _aspects,
    _places,
    _breakdowns,
    _engagement,
    _words,
]
