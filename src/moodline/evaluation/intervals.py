"""95% intervals."""

import numpy as np
import polars as pl

from moodline.evaluation.metrics import Labels, Numbers, RocAuc, figures

Z = 1.959963984540054
RESAMPLES = 1000
AUC_RESAMPLES, AUC_POSTS = 400, 20_000


def wilson(hits: pl.Expr, total: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """Wilson's score interval for a share, which stays honest near 0 and 1 and for few posts."""
    share = hits / total
    centre = (hits + Z**2 / 2) / (total + Z**2)
    half = Z * (hits * (1 - share) + Z**2 / 4).sqrt() / (total + Z**2)
    return (centre - half).clip(0, share), (centre + half).clip(share, 1)


def student(freedom: Numbers | float) -> Numbers:
    """How many times a variance must grow, when few values gave it, for Z to serve as Student's t.

    The first terms of Fisher's expansion.
    """
    inverse = 1 / np.maximum(freedom, 1)
    ratio = 1 + (Z**2 + 1) / 4 * inverse + (5 * Z**4 + 16 * Z**2 + 3) / 96 * inverse**2
    return np.asarray(ratio**2)


def bootstrap_figures(counts: Labels) -> dict[str, Numbers]:
    """Each figure's low and high. Resampling posts is a multinomial draw from the cells."""
    total = counts.sum()
    drawn = np.random.default_rng(0).multinomial(total, counts.ravel() / total, RESAMPLES)
    resampled = figures(drawn.reshape(-1, *counts.shape))
    return {name: np.quantile(values, [0.025, 0.975], axis=0) for name, values in resampled.items()}


def bootstrap_auc(truth: Labels, chances: Numbers, estimate: float) -> Numbers:
    """The low and high of macro ROC AUC. Past AUC_POSTS, a sample's spread is scaled down."""
    random = np.random.default_rng(0)
    rows = random.permutation(len(truth))[:AUC_POSTS]
    area, size = RocAuc(truth[rows], chances[rows]), len(rows)
    draws = (
        np.bincount(random.integers(size, size=size), minlength=size) for _ in range(AUC_RESAMPLES)
    )
    areas = [np.nanmean(found) for found in map(area, draws) if not np.isnan(found).all()]
    spread = np.quantile(areas, [0.025, 0.975]) - np.mean(areas)
    return np.asarray(estimate + spread * np.sqrt(size / len(truth))).clip(0, 1)
