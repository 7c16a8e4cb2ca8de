"""Prediction-powered shares: the model's probabilities for all posts, put right by an audit.

The audit's labels are regressed on the probabilities of all classes. That is the power tuning of
PPI++ (Angelopoulos, Duchi and Zrnic, 2023) with a matrix in place of its one number, so a useless
model gets no weight and the shares sum to 1. A share is the mean prediction plus the audit's
mean error.
"""

from dataclasses import dataclass

import numpy as np

from moodline.evaluation.batches import Keys
from moodline.evaluation.borrowing import borrowed_errors
from moodline.evaluation.clusters import sums
from moodline.evaluation.metrics import Labels, Numbers

MIN_AUDIT = 10
"""The fewest labels that correct anything."""
MIN_DIRECT = 50
"""The fewest audited posts with which a group is corrected by its own labels alone."""
_RIDGE = 2
_UNSEEN_ERRORS = 3


@dataclass(frozen=True)
class Calibration:
    predicted: Numbers
    """Each post's chance of each true class."""
    rows: Labels
    """The audited posts."""
    truth: Numbers
    """Their classes, as ones and zeros."""
    errors: Numbers
    fresh_errors: Numbers
    """What each error would be had that post been left out of the fit."""


@dataclass(frozen=True)
class Corrected:
    """A row for each group, and for `shares` and `variances` a column for each class."""

    shares: Numbers
    variances: Numbers
    """What the audit's limits add, in units of share × (1 − share)."""
    audited: Labels
    direct: np.ndarray


def calibrate(chances: Numbers, rows: Labels, truth: Numbers) -> Calibration:
    centre = chances[rows].mean(axis=0)
    seen = chances[rows] - centre
    ridge = _RIDGE * _variances(chances).mean() + 1e-9
    solver = np.linalg.solve(seen.T @ seen + ridge * np.eye(seen.shape[1]), seen.T)
    slopes = solver @ truth
    predicted = chances @ slopes
    predicted += truth.mean(axis=0) - centre @ slopes
    errors = truth - predicted[rows]
    leverage = 1 / len(rows) + np.einsum("ij,ji->i", seen, solver)
    return Calibration(predicted, rows, truth, errors, errors / (1 - leverage)[:, None])


def _variances(columns: Numbers) -> Numbers:
    """One column at a time, which takes less memory."""
    return np.array([each.var() for each in columns.T])


def unexplained(fit: Calibration, group: Keys, size: int) -> Numbers:
    """The part of the labels' variance that the model leaves, in each group of the audit.

    Neither side falls below what three errors give, since an audit may have met none by luck.
    """
    audited = np.maximum(np.bincount(group, minlength=size), 1)[:, None]

    def scatter(values: Numbers) -> Numbers:
        squares = sums(group, values**2, size) - sums(group, values, size) ** 2 / audited
        return np.asarray(np.hypot(squares, _UNSEEN_ERRORS))

    return scatter(fit.fresh_errors) / scatter(fit.truth)


def correct(fit: Calibration, group: Keys, size: int) -> Corrected:
    """Correct the shares of `size` groups. `group` is each post's."""
    posts = np.maximum(np.bincount(group, minlength=size), 1)
    inside = group[fit.rows]
    audited = np.bincount(inside, minlength=size)
    labels = np.maximum(audited, 1)
    predicted = sums(group, fit.predicted, size) / posts[:, None]
    error = sums(inside, fit.errors, size) / labels[:, None]
    sampling = 1 / labels - 1 / posts
    shares, variances = predicted + error, unexplained(fit, inside, size) * sampling[:, None]

    direct = (audited >= MIN_DIRECT) | (audited == posts) | (posts == len(group))
    if not direct.all():
        usual, doubt = borrowed_errors(
            predicted, posts, error, audited, _variances(fit.predicted), fit.fresh_errors
        )
        unseen = (1 - audited / posts)[:, None]
        borrowed = predicted + (1 - unseen) * error + unseen * usual
        # Near 0 and 1, the share that sets the unit is the interval's inner end.
        edge = np.minimum(2 * np.sqrt(doubt), 0.5)
        unit = borrowed.clip(edge, 1 - edge)
        shares = np.where(direct[:, None], shares, borrowed)
        variances = np.where(direct[:, None], variances, unseen**2 * doubt / (unit * (1 - unit)))
    shares = shares.clip(0)
    total = np.maximum(shares.sum(axis=1, keepdims=True), 1e-12)
    return Corrected(shares / total, variances, audited, direct)
