"""The share of each class, overall or by group, with 95% intervals."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation.correction import correct
from moodline.evaluation.intervals import wilson
from moodline.evaluation.metrics import Numbers
from moodline.posts.table import make_room
from moodline.study.audited import AnyAudit, audit_labels, calibration
from moodline.study.groups import Grouped
from moodline.study.own_tables import scored_table


def shares(
    scored: Any,
    by: str | None = None,
    *,
    audit: "AnyAudit | None" = None,
    tz: str = "UTC",
    weight: str | None = None,
    independent: bool = False,
) -> pl.DataFrame:
    """Columns: the group, `label`, `share`, `low`, `high`, `n`, `count` and `n_effective`.

    `by` is `hour`, `day`, `week`, `month` or a column, and `n` is the group's scored posts. A
    period with no posts has null shares; posts with no time form a last, null period. `weight`
    names a column, such as `likes`, by which each post counts. Intervals allow for accounts that
    wrote many posts, unless `independent`.

    With an `audit`, shares and intervals also allow for the model's mistakes. The model's own are
    then in `raw_share`, `raw_low` and `raw_high`, and `correction` says whether a group's
    `audited` posts were enough (`direct`) or not (`borrowed`, `none`).
    """
    table = scored_table(scored)
    if weight is not None and audit is not None:
        raise MoodlineError("An audit is a sample of posts, so it cannot correct weighted shares.")
    grouped = Grouped.of(table, by, tz)
    if weight is not None:
        grouped = _weighted(grouped, weight)
    if independent:
        grouped = replace(grouped, independent=True)
    result = (
        raw_shares(grouped)
        if audit is None
        else corrected_shares(grouped, audit_labels(audit, table))
    )
    if by is None:
        return result
    group = grouped.groups.gather(np.repeat(np.arange(grouped.size), len(grouped.classes)))
    return make_room(group.to_frame(by), set(result.columns) & {by}).hstack(result)


def raw_shares(grouped: Grouped) -> pl.DataFrame:
    return _table(grouped, grouped.shares, grouped.variances)


def corrected_shares(grouped: Grouped, labels: pl.Series) -> pl.DataFrame:
    """`labels` are people's, row for row with the grouped posts."""
    raw = table = raw_shares(grouped)
    method = np.full(grouped.size, "none")
    if fit := calibration(grouped, labels):
        found = correct(fit, grouped.group, grouped.size)
        empty = grouped.counts.sum(axis=1) == 0
        estimates = np.where(empty[:, None], np.nan, found.shares)
        table = _table(grouped, estimates, grouped.variances + found.variances)
        method = np.where(empty, "none", np.where(found.direct, "direct", "borrowed"))
    audited = np.bincount(grouped.group[labels.is_not_null().to_numpy()], minlength=grouped.size)
    return table.with_columns(
        *(raw[name].alias(f"raw_{name}") for name in ("share", "low", "high")),
        audited=audited.repeat(len(grouped.classes)),
        correction=pl.Series(method.repeat(len(grouped.classes))),
    )


def _table(grouped: Grouped, estimates: Numbers, variances: Numbers) -> pl.DataFrame:
    """Each interval is Wilson's, for as many independent posts as would give that variance."""
    table = pl.DataFrame(
        {
            "label": pl.Series(grouped.classes * grouped.size, dtype=pl.String),
            "share": estimates.ravel(),
            "n": grouped.counts.sum(axis=1).repeat(len(grouped.classes)),
            "count": grouped.counts.ravel(),
            "n_effective": (1 / variances.ravel()).round(8),
        },
        nan_to_null=True,
    )
    low, high = wilson(pl.col("share") * pl.col("n_effective"), pl.col("n_effective"))
    return table.select(
        "label",
        "share",
        low.clip(upper_bound="share").alias("low"),
        high.clip(lower_bound="share").alias("high"),
        "n",
        "count",
        pl.col("n_effective").round(1),
    )


def _weighted(grouped: Grouped, weight: str) -> Grouped:
    """Posts that have no weight are left out."""
    weights = grouped.posts.get_column(weight, default=None)
    if weights is None or not (weights.dtype.is_numeric() or not weights.count()):
        raise MoodlineError(f"Cannot weight by {weight!r}. Use a column of numbers, such as likes.")
    values = weights.cast(pl.Float64).to_numpy()
    if (values < 0).any() or np.isinf(values).any():
        raise MoodlineError(f"Cannot weight by {weight!r}: some are below zero or infinite.")
    known = ~np.isnan(values)
    return replace(
        grouped,
        posts=grouped.posts.filter(known),
        group=grouped.group[known],
        weights=values[known],
    )
