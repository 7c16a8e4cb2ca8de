"""How often the model was right on this very collection."""

from typing import Any

import polars as pl

from moodline.evaluation.intervals import wilson
from moodline.evaluation.metrics import confusion, figures
from moodline.posts.table import classes_of
from moodline.study.audited import AnyAudit, matched
from moodline.study.groups import class_numbers
from moodline.study.own_tables import scored_table


def accuracy(scored: Any, audit: AnyAudit) -> dict[str, Any]:
    """The model against the audit, and what became of each post that was drawn for it."""
    table = scored_table(scored)
    found, classes = matched(audit, table), classes_of(table)
    pairs = pl.DataFrame({"true": found.labels, "predicted": table["label"]}).drop_nulls()
    truth, predicted = (class_numbers(column, classes).astype(int) for column in pairs)
    counts = confusion(truth, predicted, len(classes))
    low, high = wilson(pl.lit(float(counts.trace())), pl.lit(pairs.height))
    measured = figures(counts)
    return {
        "audited": pairs.height,
        **found.counts(),
        "accuracy": float(measured["accuracy"]),
        **pl.select(low=low, high=high).row(0, named=True),
        "macro_f1": float(measured["macro_f1"]),
        "confusion": {
            name: dict(zip(classes, row, strict=True))
            for name, row in zip(classes, counts[:, :-1].tolist(), strict=True)
        },
    }
