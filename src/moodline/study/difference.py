"""Whether two groups or periods differ."""

import math
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from typing import Any

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation.clusters import variances
from moodline.evaluation.correction import correct
from moodline.evaluation.intervals import Z
from moodline.evaluation.metrics import Numbers
from moodline.sources.columns import listed
from moodline.study.audited import AnyAudit, audit_labels, calibration
from moodline.study.groups import Grouped, is_period
from moodline.study.own_tables import scored_table
from moodline.study.periods import period_of


def difference(
    scored: Any,
    by: str,
    first: Any,
    second: Any = None,
    *,
    audit: "AnyAudit | None" = None,
    tz: str = "UTC",
) -> pl.DataFrame:
    """For each class, its share in `second` less that in `first`, with an interval and a test.

    Each side is a value of the column `by`, or a list of values. For `hour`, `day`, `week` or
    `month`, it is a date or a pair `(start, end)`, which includes both; None leaves an end open.
    With no `second`, `first` is compared with the other groups.
    """
    table = scored_table(scored)
    grouped = Grouped.of(table, by, tz)
    period = by if is_period(grouped.posts, by) else None
    one = _chosen(grouped, first, by, period)
    rest = ~one & grouped.groups.is_not_null().to_numpy()
    other = rest if second is None else _chosen(grouped, second, by, period)
    if (one & other).any():
        raise MoodlineError("The two sides overlap. A post can be in only one of them.")
    if not other[grouped.group].any():
        raise MoodlineError(f"Every post with a {by} is on the first side.")
    labels = None if audit is None else audit_labels(audit, table)
    return compare(grouped, one[grouped.group], other[grouped.group], labels)


def compare(
    grouped: Grouped,
    first: np.ndarray,
    second: np.ndarray,
    labels: pl.Series | None = None,
    more: Numbers | float = 0,
) -> pl.DataFrame:
    """`first` and `second` mark posts. `labels` are an audit's. `more` adds to their variances."""
    side = np.full(len(first), 2, np.uint8)
    side[second], side[first] = 1, 0
    sides = replace(grouped, groups=pl.Series(range(3)), group=side)
    posts = sides.counts.sum(axis=1)[:2]
    # An account that is on both sides cancels out of the difference, in part.
    joint = variances(sides.tally, sides.accounts, np.array([-1, 1, 0]), np.array([0, 0, 1]))[0]
    apart = sides.variances[:2]
    shares, spread = sides.shares[:2], apart * joint / apart.sum(axis=0)
    spread = np.maximum(spread, 1 / posts[:, None]) + np.reshape(more, (-1, 1))
    method = "none"
    if labels is not None and (fit := calibration(sides, labels)):
        found = correct(fit, side, 3)
        shares, spread = found.shares[:2], spread + found.variances[:2]
        method = "direct" if found.direct[:2].all() else "borrowed"
    table = pl.DataFrame({"label": grouped.classes} | _test(shares, 1 / spread)).with_columns(
        n_first=pl.lit(posts[0], pl.Int64), n_second=pl.lit(posts[1], pl.Int64)
    )
    return table if labels is None else table.with_columns(correction=pl.lit(method))


def _test(shares: Numbers, posts: Numbers) -> dict[str, Numbers]:
    """Agresti and Caffo's interval, and the test that agrees with it."""
    padded = (shares * posts + 1) / (posts + 2)
    centre, gap = padded[1] - padded[0], shares[1] - shares[0]
    error = np.sqrt((padded * (1 - padded) / (posts + 2)).sum(axis=0))
    return {
        "first": shares[0],
        "second": shares[1],
        "difference": gap,
        "low": (centre - Z * error).clip(-1, gap),
        "high": (centre + Z * error).clip(gap, 1),
        "p_value": np.array([math.erfc(abs(z) / math.sqrt(2)) for z in centre / error]),
    }


def _chosen(grouped: Grouped, wanted: Any, by: str, period: str | None) -> np.ndarray:
    """Which of the groups one side names."""
    groups, several = grouped.groups, isinstance(wanted, list | tuple | set)
    values = list(wanted) if several else [wanted]
    if period:
        if len(values) not in (1, 2):
            raise MoodlineError(f"Give a {period} as one date, or as a pair: (start, end).")
        chosen = groups.is_not_null()
        if values[0] is not None:
            chosen &= groups >= _start(values[0], period, last=False)
        if values[-1] is not None:
            chosen &= groups <= _start(values[-1], period, last=True)
        if not chosen.to_numpy()[grouped.group].any():
            raise MoodlineError(f"No scored post is in {' to '.join(map(str, values))}.")
        return chosen.to_numpy()
    known, names = groups.to_list(), groups.cast(pl.String).to_list()
    for value in values or [None]:
        if value not in known and value not in names:
            among = listed([name for name in names if name is not None])
            raise MoodlineError(f"No scored post has the {by} {value!r}. There are: {among}.")
    return np.array(
        [one in values or name in values for one, name in zip(known, names, strict=True)]
    )


def _start(value: object, period: str, last: bool) -> date:
    """The start of the period that holds this time. A bare day runs to its last hour."""
    spelled = str(value)
    with suppress(ValueError):
        whole = spelled + "-01" if period == "month" and len(spelled) == len("2021-03") else spelled
        time = datetime.fromisoformat(whole).replace(tzinfo=None)
        time = time.replace(hour=23) if last and ":" not in spelled else time
        start: date = period_of(pl.Series([time]), period).item()
        return start
    raise MoodlineError(f"Write the {period} {spelled!r} as YYYY-MM-DD.")
