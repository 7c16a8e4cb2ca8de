"""ROC and calibration curves."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.evaluation.metrics import Numbers

_ROC_POINTS, _BINS, _LEAST_A_BIN = 60, 10, 20


def roc(is_class: NDArray[np.bool_], chances: Numbers) -> pl.DataFrame:
    """One class against the rest, from (0, 0) to (1, 1). Both must have posts."""
    ranks = np.unique(-chances, return_inverse=True)[1]
    false, true = (np.r_[0, np.bincount(ranks, each).cumsum()] for each in (~is_class, is_class))
    false, true = false / false[-1], true / true[-1]
    kept = np.unique(np.searchsorted(false + true, np.linspace(0, 2, _ROC_POINTS)))
    return pl.DataFrame({"false_positive_rate": false[kept], "true_positive_rate": true[kept]})


def calibration(right: NDArray[np.bool_], confidence: Numbers) -> pl.DataFrame:
    """Posts in equal groups by how sure the model was, with how often it was right."""
    bins = min(_BINS, max(1, len(right) // _LEAST_A_BIN))
    group = (pl.col("confidence").rank("min") - 1) * bins // pl.len()
    return (
        pl.DataFrame({"confidence": confidence, "accuracy": right})
        .group_by(group.alias("group"))
        .agg(pl.mean("confidence", "accuracy").cast(pl.Float64), posts=pl.len())
        .sort("group")
        .drop("group")
    )


def calibration_error(curve: pl.DataFrame) -> float | None:
    """The mean gap between how sure a model is and how often it is right."""
    gaps = (curve["confidence"] - curve["accuracy"]).abs()
    return float(np.average(gaps, weights=curve["posts"])) if curve.height else None
