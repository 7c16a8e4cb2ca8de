"""Every table of a study, and the facts that its sentences rest on."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import polars as pl

from moodline.models.protocol import Model
from moodline.posts.table import COUNTS, SCORED
from moodline.progress import progress
from moodline.study import (
    accounts,
    breakdown,
    findings,
    other_models,
    periods,
    places,
    samples,
    text_steps,
)
from moodline.study.accuracy import accuracy
from moodline.study.audited import match_among
from moodline.study.engagement import engagement, total
from moodline.study.events import around_events
from moodline.study.memory import Memory
from moodline.study.outside import series_by
from moodline.study.planning import MARGINS, labels_needed
from moodline.study.population import Population
from moodline.study.request import Request
from moodline.study.shares import shares
from moodline.study.stored import Stored
from moodline.study.turning_points import turning_points, turning_posts
from moodline.study.work import Work


def tabulate(
    scored: Stored,
    request: Request,
    model: Model,
    by: dict[str, pl.Series | None],
    memory: Memory,
) -> Work:
    posts = Population.lean(scored, model.classes)
    text_steps.check_any(posts.table)
    with progress("Studying", 10 * (len(STEPS) + 10)) as advance:
        work = Work(posts, request, model, by, memory, lambda part: advance(round(100 * part)))
        del posts
        for step in STEPS.values():
            step(work)
            advance(10)
    as_text = pl.col(pl.Categorical, pl.Enum).cast(pl.String)
    work.tables = {name: it.with_columns(as_text) for name, it in work.tables.items() if it.height}
    work.facts["standouts"] = work.standouts
    return work


def _shares(work: Work) -> None:
    if work.settings.audit is not None:
        chances = work.posts.stored.select(*work.score_columns[1:])
        work.posts = replace(work.posts, table=work.scored.hstack(chances))
        work.audit = match_among(work.settings.audit, work.posts)
    work.tables["shares"] = table = work.shares()
    work.facts |= {"shares": _by_label(table), "lead": findings.lead(table), "audit": None}
    if work.audit:
        margin, corrected = work.settings.margin, table["correction"][0] != "none"
        measured = accuracy(work.scored, work.audit)
        work.audit = work.audit if corrected else None
        plan = labels_needed(work.scored, sorted({*MARGINS, margin})[::-1], audit=work.audit)
        work.tables["labels_needed"] = plan
        work.facts["raw_shares"] = _by_label(shares(work.scored))
        work.facts["audit"] = measured | {
            "corrected": corrected,
            "needed": plan.filter(margin=margin).row(0, named=True),
        }
    work.tables["accounts"] = accounts.concentration(work.scored)
    work.facts["accounts"] = accounts.summary(work.scored)


def _by_label(table: pl.DataFrame) -> dict[str, dict[str, Any]]:
    return {row.pop("label"): row for row in table.to_dicts()}


def _periods(work: Work) -> None:
    work.facts |= {"trend": None, "turn": None, "event": None, "span": None}
    local = work.local_times()
    if not local.count():
        return
    work.period = period = periods.suitable(work.scored.filter(SCORED))
    for unit in dict.fromkeys(["day", period]):
        work.tables[f"shares_by_{unit}"] = work.shares(unit)
    work.groups["period"] = starts = periods.period_of(local, period)
    work.facts["trend"] = findings.trend(work.scored, starts, work.audit)
    work.facts["span"] = {
        "first": str(local.dt.date().min()),
        "last": str(local.dt.date().max()),
        "period": period,
        "tz": work.tz,
        "undated": work.facts["ledger"]["scored"] - local.count(),
    }


def _turns(work: Work) -> None:
    if not work.period:
        return
    request, posts, names = work.request, work.scored, None
    if "topic" in work.groups:
        names = dict(work.tables["topics"].select("topic", "name").iter_rows())
        posts = posts.with_columns(work.groups["topic"])
    work.tables["turning_points"] = points = turning_points(
        posts, tz=work.tz, corpus=work.sample, topic_names=names
    )
    work.tables["turning_posts"] = turning_posts(
        posts, points, tz=work.tz, show_handles=work.show_handles, corpus=work.sample
    )
    days = work.local_times().dt.date()
    work.facts["turn"] = findings.turn(work.scored, days, points, work.audit)
    if request.events is not None:
        work.tables["events"] = around_events(work.scored, request.events, tz=work.tz)
        work.facts["event"] = findings.event(work.tables["events"])
    if request.series is not None:
        work.tables["series"] = series_by(request.series, work.period.replace("hour", "day"))


def _places(work: Work) -> None:
    place = work.posts.stored.select(places.WRITTEN.cast(pl.Categorical)).to_series()
    located = places.coded(place)
    work.facts["places"] = places.coverage(work.scored, place, located)
    if not work.facts["places"]:
        return
    work.columns += located.get_columns()
    for level, name in {"country": "countries", "state": "states"}.items():
        work.tables[name] = table = places.places(
            work.scored, level, audit=work.audit, lang=work.settings.report_lang, located=located
        )
        if table.height:
            # A place that is hidden for its size shows no posts either.
            work.groups[level] = _only(located[level], table["code"])
            work.standouts[name] = findings.standouts(table, "name")


def _breakdowns(work: Work) -> None:
    unplaced, by = pl.Series(dtype=pl.Categorical()).clear(work.scored.height), {}
    for name, values in work.by.items():
        values = work.groups.get(name, unplaced) if values is None else values
        by[name] = breakdown.groups(work.scored, values, work.show_handles)
    work.tables |= breakdown.tables(work.scored, by, work.audit)
    for name, values in by.items():
        table = work.tables["shares_by_group"].filter(column=name).drop_nulls("group")
        large = breakdown.compared(table)
        work.groups[f"by:{name}"] = _only(values, large)
        work.standouts[f"by:{name}"] = findings.standouts(
            table.filter(pl.col("group").is_in(large.implode())), "group"
        )
    work.handed_on["by"] = by


def _only(values: pl.Series, kept: pl.Series) -> pl.Series:
    return pl.select(pl.when(values.is_in(kept.implode())).then(values)).to_series()


def _engagement(work: Work) -> None:
    """One measure at a time, which takes less memory."""
    by_label, by_range, work.facts["totals"] = [], [], {}
    for measure in COUNTS:
        posts = work.scored.select("author", "label", "status", "echo")
        posts = posts.hstack(work.posts.stored.select(measure))
        by_label.append(engagement(posts))
        by_range.append(engagement(posts, work.settings.range_width or "auto"))
        work.facts["totals"][measure] = total(posts, measure)
    work.tables["engagement"] = table = pl.concat(by_label, how="diagonal")
    work.tables["engagement_ranges"] = pl.concat(by_range)
    work.facts["amplified"] = findings.amplified(table) if table.height else None


def _other_models(work: Work) -> None:
    predictions, by = {}, work.handed_on.pop("by")
    for name, other in work.request.also.items():
        with work.memory.of(other) as model:
            predictions[name] = other_models.predict(work.posts, model)
    work.tables |= other_models.tables(work.scored, predictions, by, work.period, work.tz)
    work.columns += other_models.columns(predictions)


def _samples(work: Work) -> None:
    work.tables["sample_posts"] = samples.draw(work.posts, work.groups, work.show_handles)


STEPS: dict[str, Callable[[Work], object]] = {
    "The sample's words": lambda work: work.sample.terms,
    "Finding topics": text_steps.find_topics,
    "Every post's words": text_steps.read_every_text,
    "Flagged posts": text_steps.flag_noise,
    "Lengths": text_steps.measure_lengths,
    "Shares and accounts": _shares,
    "Time": _periods,
    "Topics' tables": text_steps.tabulate_topics,
    "Turning points": _turns,
    "Aspects": text_steps.judge_aspects,
    "Places": _places,
    "Groups": _breakdowns,
    "Engagement": _engagement,
    "Words": text_steps.count_words,
    "Subjectivity": text_steps.judge_subjectivity,
    "Further models": _other_models,
    "Posts behind a click": _samples,
}
