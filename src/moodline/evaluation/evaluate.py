"""Measure a model against labelled posts."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation import labels
from moodline.evaluation.intervals import bootstrap_auc, bootstrap_figures
from moodline.evaluation.labelled import read_labelled
from moodline.evaluation.metrics import RocAuc, confusion, figures
from moodline.evaluation.rules import label_origin
from moodline.models.classes import neutral_of, ranks
from moodline.models.loading import ModelChoice, load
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
    label_map: labels.LabelMap = None,
    **options: Any,
) -> dict[str, Any]:
    """Quality figures from 0 to 1, with 95% bootstrap intervals. A declined post is an error."""
    loaded = load(model)
    rows, collection = read_labelled(source, Options(**options), label_column)
    checksums = {each.sha256 for each in collection.sources}
    if split is None and checksums & set(getattr(loaded, "trained_on", ())):
        log.warning(
            "The model was trained on this file, so these figures flatter it. "
            "Those for its held-out posts are in its model.json."
        )
    outside = pl.when(~_in_split(rows["split"], split)).then(pl.lit("other split"))
    rows = rows.with_columns(pl.col("status").fill_null(outside))
    # A model of negative and positive has no right answer for a neutral post.
    is_polar = ranks(loaded.classes) and neutral_of(loaded.classes) is None
    classes = (*loaded.classes, "neutral") if is_polar else loaded.classes
    waiting = rows.filter(WAITING)
    waiting = waiting.with_columns(labels.as_classes(waiting["label"], classes, label_map))
    labelled = waiting.filter(pl.col("label").is_in(loaded.classes))
    unlabelled = waiting["label"].null_count()
    unused = {"no label": unlabelled, "neutral": waiting.height - labelled.height - unlabelled}
    left_out = status_counts(rows) | {reason: count for reason, count in unused.items() if count}
    if labelled.is_empty():
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in left_out.items())
        raise MoodlineError(f"No labelled post is left to evaluate ({reasons}).")
    if absent := [name for name in loaded.classes if name not in labelled["label"]]:
        log.warning("No post is labelled %s, so that answer is always wrong.", listed(absent))
    origin = label_origin(labelled["text"], labelled["label"], labelled["label_source"])
    if origin.sentence:
        log.warning("%s", origin.sentence)
    found = measure(labelled["label"], score_texts(labelled["text"], loaded), loaded.classes)
    return {"model": loaded.name, **found, "left_out": left_out, "label_origin": origin.as_dict()}


def _in_split(names: pl.Series, split: str | None) -> pl.Expr:
    present = names.drop_nulls().unique().sort().to_list()
    if split is None:
        if "train" in present:
            log.warning("Training rows are included, which may flatter the model. See --split.")
        return pl.lit(True)
    if split.lower() not in present:
        raise MoodlineError(f"No split {split!r}. The file has: {listed(present) or 'no splits'}.")
    return pl.lit(names.eq_missing(split.lower()))


def measure(truth: pl.Series, scores: pl.DataFrame, classes: Sequence[str]) -> dict[str, Any]:
    """The figures for predictions that have already been made."""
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
