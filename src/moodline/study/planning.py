"""How large an audit a margin takes."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation.correction import MIN_AUDIT, correct, unexplained
from moodline.evaluation.intervals import Z
from moodline.study.audited import AnyAudit, audit_labels, calibration
from moodline.study.groups import Grouped
from moodline.study.own_tables import scored_table

MARGINS = (0.05, 0.03, 0.02, 0.01)


def labels_needed(
    scored: Any, margin: float | Sequence[float] = MARGINS, *, audit: "AnyAudit | None" = None
) -> pl.DataFrame:
    """For each margin (0.03 is ±3 points), the audit that keeps every overall share within it.

    `labels` is its size, and `more` what `audit` lacks of that. Both are null for a margin under
    `best_margin`, which is what is left when every post is labelled. With no audit to learn from,
    the plan is for the worst case: a share of a half, and a model that does not help.
    """
    margins = np.atleast_1d(np.asarray(margin, dtype=float))
    if not ((margins > 0) & (margins < 0.5)).all():
        raise MoodlineError("Give the margin as a share between 0 and 0.5: 0.03 for 3 points.")
    table = scored_table(scored)
    grouped = Grouped.of(table)
    posts = grouped.posts.height
    if not posts:
        raise MoodlineError("No post was scored, so there is nothing to audit.")
    labels = None if audit is None else audit_labels(audit, table)
    have = 0 if labels is None else labels.count()
    spread, left = np.array([0.25]), np.array([1.0])
    if labels is not None and (fit := calibration(grouped, labels)):
        share = (correct(fit, grouped.group, 1).shares[0] * have + 1) / (have + 2)
        spread, left = share * (1 - share), unexplained(fit, grouped.group[fit.rows], 1)[0]

    def reached(size: int) -> float:
        """Half of Wilson's interval."""
        variance = grouped.variances[0] + left * (1 / size - 1 / posts)
        half = Z * np.sqrt(variance * (spread + Z**2 * variance / 4)) / (1 + Z**2 * variance)
        return float(half.max())

    sizes = range(min(MIN_AUDIT, posts), posts + 1)
    places = [bisect_left(sizes, -each, key=lambda size: -reached(size)) for each in margins]
    needed = [sizes[place] if place < len(sizes) else None for place in places]
    plan = pl.DataFrame({"margin": margins, "labels": pl.Series(needed, dtype=pl.Int64)})
    return plan.with_columns(more=(pl.col("labels") - have).clip(0), best_margin=reached(posts))
