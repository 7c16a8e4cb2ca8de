"""A comparison's tables. The methods are in order of accuracy."""

from typing import Any

import numpy as np
import polars as pl

from moodline.evaluation.curves import calibration, calibration_error, roc
from moodline.evaluation.paired import paired_tests
from moodline.training.experiment import Outcome
from moodline.training.trained import Trained

MISTAKES = 10
_FIGURES = ("macro_f1", "macro_recall", "macro_precision", "roc_auc", "share_error", "declined")
_LEARNING = dict.fromkeys(("epoch", "posts", "train_accuracy", "accuracy"), pl.Float64)


def training_of(outcome: Outcome) -> dict[str, Any]:
    """Empty for a model that was not trained here."""
    return outcome.model.manifest["training"] if isinstance(outcome.model, Trained) else {}


def tabulate(
    outcomes: dict[str, Outcome], posts: pl.DataFrame, classes: tuple[str, ...]
) -> dict[str, pl.DataFrame]:
    ranked = sorted(outcomes.items(), key=lambda item: -item[1].quality["accuracy"])
    right = {
        name: outcome.scores["label"].eq_missing(posts["label"]).to_numpy()
        for name, outcome in ranked
    }
    each = [_own(outcome, posts, classes, right[name]) for name, outcome in ranked]
    tables = {
        table: pl.concat(
            (
                own[table].select(pl.repeat(name, pl.len()).alias("method"), pl.all())
                for own, name in zip(each, right, strict=True)
            ),
            how="vertical_relaxed",
        )
        for table in each[0]
    }
    pairs = paired_tests(right, posts["group"].to_numpy())
    behind = pairs.filter(a=ranked[0][0]).select(method="b", p_against_best="p_holm", behind="real")
    methods = tables["methods"].join(behind, "method", "left", maintain_order="left")
    return tables | {"methods": methods, "paired_tests": pairs}


def _own(
    outcome: Outcome, posts: pl.DataFrame, classes: tuple[str, ...], right: np.ndarray
) -> dict[str, pl.DataFrame]:
    quality, training, model = outcome.quality, training_of(outcome), outcome.model
    chances = outcome.scores.select(f"p_{name}" for name in classes).fill_null(0).to_numpy()
    scored = outcome.scores["label"].is_not_null().to_numpy()
    curve = calibration(right[scored], chances.max(1)[scored])
    low, high = quality["intervals"]["accuracy"]
    row = {"accuracy": quality["accuracy"], "low": low, "high": high}
    row |= {name: quality[name] for name in _FIGURES} | {
        "fold_sd": quality.get("folds", {}).get("accuracy", {}).get("sd"),
        "calibration_error": calibration_error(curve),
        "training_seconds": training.get("seconds"),
        "posts_per_second": quality["posts_per_second"],
        "megabytes": sum(map(len, model.files.values())) / 1e6
        if isinstance(model, Trained)
        else None,
    }
    per_class = [
        {"label": name} | {key: value for key, value in figures.items() if key != "intervals"}
        for name, figures in quality["per_class"].items()
    ]
    cells = [
        {"true": true, "predicted": predicted, "posts": count}
        for true, counts in zip(classes, quality["confusion"]["counts"], strict=True)
        for predicted, count in zip([*classes, None], counts, strict=True)
        if predicted or quality["declined"]
    ]
    rocs = [
        roc(inside, chances[:, index]).select(pl.lit(name).alias("label"), pl.all())
        for index, name in enumerate(classes)
        if 0 < (inside := (posts["label"] == name).to_numpy()).sum() < posts.height
    ]
    empty_roc = roc(np.array([True, False]), np.zeros(2)).select(
        pl.lit("").alias("label"), pl.all()
    )
    mistakes = posts.select(
        "group",
        "id",
        "text",
        true="label",
        predicted=outcome.scores["label"],
        confidence=chances.max(1),
    ).filter(scored & ~right)
    mistakes = mistakes.sort("confidence", "text", descending=[True, False])
    return {
        "methods": pl.DataFrame([row]),
        "per_class": pl.DataFrame(per_class),
        "confusion": pl.DataFrame(cells),
        "mistakes": mistakes.filter(pl.col("group").is_first_distinct()).drop("group")[:MISTAKES],
        "roc": pl.concat([empty_roc.clear(), *rocs]),
        "calibration": curve,
        "learning": pl.DataFrame(training.get("checks") or training.get("by_size"), _LEARNING),
    }
