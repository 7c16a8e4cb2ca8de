"""An audit, lined up with grouped posts."""

import logging
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import polars as pl

from moodline.evaluation.correction import MIN_AUDIT, Calibration, calibrate
from moodline.labelling.audit_tables import read_audit
from moodline.labelling.audits import Audit, AuditInput, match_audit
from moodline.labelling.matching import plain_ids
from moodline.labelling.store import FILE
from moodline.posts.table import counted
from moodline.study.groups import Grouped, one_hot
from moodline.study.population import Population

log = logging.getLogger(__name__)

_COMPARED = 200_000
"""The posts that an audit is set beside, to see whether chance can have drawn it."""

AnyAudit: TypeAlias = "AuditInput | Audit"


def matched(audit: AnyAudit, table: pl.DataFrame) -> Audit:
    if isinstance(audit, Audit):
        return audit
    found = match_audit(audit, table)
    unused = {
        "skipped": found.skipped,
        "without a label": found.pending,
        "not among the scored posts": found.unmatched,
    }
    if reasons := ", ".join(f"{count:,} {reason}" for reason, count in unused.items() if count):
        log.warning("The audit uses %d of its %d posts: %s.", found.labelled, found.drawn, reasons)
    return found


def match_among(audit: AuditInput, posts: Population) -> Audit:
    """Where ids name the audited posts, a sample stands for the others, which stay on disk."""
    path = Path(audit).expanduser() if isinstance(audit, str | PathLike) else None
    listed = None if path and (path.is_dir() or path.name == FILE) else read_audit(audit)["id"]
    table, stored = posts.table, posts.stored
    if listed is not None and not listed.has_nulls():
        ids = (plain_ids(part["id"]) for part in stored.parts("id"))
        named = pl.concat(each.is_in(listed.implode()) for each in ids).arg_true()
        if len(named):
            rows = pl.concat([named, posts.draw(posts.scored, _COMPARED)]).unique().sort()
            found = match_audit(audit, table[rows].hstack(stored.take(rows, "id", "text")))
            places = rows.clear(table.height).scatter(rows, np.arange(len(rows)))
            return replace(found, labels=found.labels.cast(pl.Categorical).gather(places))
    return match_audit(audit, table.hstack(stored.select("id", "text")))


def audit_labels(audit: AnyAudit, table: pl.DataFrame) -> pl.Series:
    """People's labels of the posts that count, with null for those that were not audited."""
    return matched(audit, table).labels.filter(table.select(counted(table)).to_series())


def chances_of(grouped: Grouped) -> np.ndarray:
    """The model's probabilities, or its labels in a table that has none."""
    names = [f"p_{name}" for name in grouped.classes]
    given = set(names) <= set(grouped.posts.columns)
    chances = np.empty((grouped.posts.height, len(names)), order="F")
    for number, (name, column) in enumerate(zip(names, chances.T, strict=True)):
        column[:] = grouped.posts[name].cast(pl.Float64).to_numpy() if given else np.nan
        np.copyto(column, grouped.tally.label == number, where=np.isnan(column))
    return chances


def calibration(grouped: Grouped, labels: pl.Series) -> Calibration | None:
    """None where the audit is too small to correct anything."""
    if labels.count() < MIN_AUDIT:
        log.warning(
            "Shares are not corrected: that takes %d audited posts, and there are %d.",
            MIN_AUDIT,
            labels.count(),
        )
        return None
    rows = labels.is_not_null().arg_true().cast(pl.Int64).to_numpy()
    return calibrate(chances_of(grouped), rows, one_hot(labels.drop_nulls(), grouped.classes))
