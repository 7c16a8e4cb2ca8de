"""Measure a model against labelled posts."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation import labels
from moodline.evaluation.intervals import bootstrap_auc, bootstrap_figures
from moodline.evaluation.labelled import read_labelled
from moodline.evaluation.metrics import RocAuc, confusion, figures
from moodline.models.loading import ModelChoice, load
from moodline.models.protocol import Model
from moodline.options import Options
from moodline.posts.table import WAITING, status_counts
from moodline.scoring.scorer import score_texts
from moodline.sources.columns import listed
from moodline.sources.reading import Input

log = logging.getLogger(__name__)


def evaluate(
    source: Input,
    model: ModelChoice = "default",
    *,
    split: str | None = None,
    label_column: str | None = None,
    label_map: Mapping[str, str] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Quality figures from 0 to 1, with 95% bootstrap intervals. A declined post is an error."""
    loaded = load(model)
    rows, _ = read_labelled(source, Options(**options), label_column)
    outside = pl.when(~_in_split(rows["split"], split)).then(pl.lit("other split"))
    rows = rows.with_columns(pl.col("status").fill_null(outside))
    waiting = rows.filter(WAITING)
    waiting = waiting.with_columns(
        labels.as_classes(waiting["label"], loaded.classes, label_map or {})
    )
    labelled = waiting.drop_nulls("label")
    left_out = status_counts(rows)
    if unlabelled := waiting.height - labelled.height:
        left_out["no label"] = unlabelled
    if labelled.is_empty():
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in left_out.items())
        raise MoodlineError(f"No labelled post is left to evaluate ({reasons}).")
    scores = score_texts(labelled["text"], loaded)
    return measure(labelled["label"], scores, loaded) | {"left_out": left_out}


def _in_split(names: pl.Series, split: str | None) -> pl.Expr:
    present = names.drop_nulls().unique().sort().to_list()
    if split is None:
        if "train" in present:
            log.warning("Training rows are included, which may flatter the model. See --split.")
        return pl.lit(True)
    if split.lower() not in present:
        raise MoodlineError(f"No split {split!r}. The file has: {listed(present) or 'no splits'}.")
    return pl.lit(names.eq_missing(split.lower()))


def measure(truth: pl.Series, scores: pl.DataFrame, model: Model) -> dict[str, Any]:
    """The figures for predictions that have already been made."""
    classes = model.classes
    numbers = {name: number for number, name in enumerate(classes)}
    true, predicted = (
        column.replace_strict(numbers, default=len(classes), return_dtype=pl.Int64).to_numpy()
        for column in (truth, scores["label"])
    )
    counts = confusion(true, predicted, len(classes))
    found, bounds = figures(counts), bootstrap_figures(counts)
    overall = {name: float(value) for name, value in found.items() if not np.ndim(value)}
    intervals = {name: bounds[name].tolist() for name in overall}

    chances = scores.select(f"p_{name}" for name in classes).fill_null(1 / len(classes)).to_numpy()
    areas = RocAuc(true, chances)(np.ones(len(true)))
    auc = None if np.isnan(areas).all() else float(np.nanmean(areas))
    intervals["roc_auc"] = None if auc is None else bootstrap_auc(true, chances, auc).tolist()
    per_class = {
        name: {figure: float(found[figure][index]) for figure in found if figure not in overall}
        | {
            "roc_auc": None if np.isnan(areas[index]) else float(areas[index]),
            "support": int(counts[index].sum()),
            "intervals": {
                figure: bounds[figure][:, index].tolist()
                for figure in found
                if figure not in overall
            },
        }
        for index, name in enumerate(classes)
    }
    return {
        "model": model.name,
        "n": len(true),
        "declined": int(counts[:, -1].sum()),
        **overall,
        "roc_auc": auc,
        "intervals": intervals,
        "per_class": per_class,
        "confusion": {
            "true": list(classes),
            "predicted": [*classes, "declined"],
            "counts": counts.tolist(),
        },
    }
