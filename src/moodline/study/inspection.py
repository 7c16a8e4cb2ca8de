"""What a collection holds, before any scoring."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import polars as pl

from moodline.models.preparation import has_content
from moodline.options import Options
from moodline.posts.days import local_times
from moodline.posts.table import WAITING, Status, set_aside, status_counts
from moodline.scoring.selection import languages
from moodline.scoring.spool import spool
from moodline.sources.reading import Input
from moodline.study import periods


def inspect(source: Input, **options: Any) -> dict[str, Any]:
    """Each input's format, columns and problems; the span, its gaps, and the languages."""
    settings = Options(**options)
    statuses, spoken, stated, times = Counter[str](), Counter[str](), 0, []
    with spool(source, settings) as collection:
        for chunk in collection.chunks():
            empty = ~has_content(chunk.posts["text"].fill_null(""))
            posts = set_aside(chunk.posts, pl.lit(empty), Status.EMPTY)
            waiting = posts.filter(WAITING)
            statuses.update(status_counts(posts))
            spoken.update(dict(languages(waiting).value_counts().iter_rows()))
            stated += waiting["lang"].count()
            times.append(waiting.select("time", "date_only"))
    return {
        "inputs": [asdict(source) for source in collection.sources],
        "rows": collection.rows,
        "to_score": spoken.total(),
        "set_aside": dict(sorted(statuses.items())),
        "span": _span(pl.concat(times), settings.tz),
        "languages": dict(sorted(spoken.items(), key=lambda each: (-each[1], each[0]))),
        "languages_detected": spoken.total() - stated,
    }


def _span(posts: pl.DataFrame, tz: str) -> dict[str, Any] | None:
    """Gaps are runs of hours, for a short collection, or else of days, that have no post."""
    local = local_times(posts, tz)
    if not local.count():
        return None
    period = "hour" if periods.suitable(posts) == "hour" else "day"
    held = periods.period_of(local.drop_nulls(), period)
    every = periods.calendar(held, period).to_frame("start")
    start = pl.col("start")
    runs = every.with_columns(empty=~start.is_in(held.unique().implode())).with_columns(
        run=pl.col("empty").rle_id()
    )
    spelled = start.dt.strftime("%Y-%m-%d %H:%M" if period == "hour" else "%Y-%m-%d")
    gaps = (
        runs.filter("empty")
        .group_by("run", maintain_order=True)
        .agg(first=spelled.first(), last=spelled.last(), length=pl.len())
    )
    return {
        "first": str(local.min()),
        "last": str(local.max()),
        "tz": tz,
        "undated": local.null_count(),
        "period": period,
        "gaps": gaps.drop("run").to_dicts(),
    }
