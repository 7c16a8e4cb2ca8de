"""Find the labels most likely to be wrong, with nothing that needs training packages.

Two witnesses speak for each post: how the file labels its words elsewhere, and a sentiment model.
A small regression learns how far to trust each, so classes need not be sentiments.
"""

import numpy as np
import polars as pl

from moodline.evaluation.metrics import Labels, Numbers
from moodline.models.linear import tokens
from moodline.models.pipeline import softmax
from moodline.models.preparation import prepare
from moodline.models.protocol import Model
from moodline.scoring.scorer import score_texts

_SMOOTHING = 4
_FITTED_POSTS, _STEPS = 10_000, 200


def chances(texts: pl.Series, truth: Labels, model: Model) -> Numbers:
    """For each post, the chance of each class, judged without its own label."""
    scores = score_texts(texts, model).select(f"p_{name}" for name in model.classes)
    logs = np.log(scores.fill_null(1 / len(model.classes)).to_numpy() + 1e-3)
    features = np.hstack([_word_evidence(texts, truth), logs])
    features = (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-6)
    features = np.c_[features, np.ones(len(truth))]
    rows = np.random.default_rng(0).permutation(len(truth))[:_FITTED_POSTS]
    return softmax(features @ _fit(features[rows], np.eye(truth.max() + 1)[truth[rows]])).astype(
        float
    )


def _word_evidence(texts: pl.Series, truth: Labels) -> Numbers:
    """Naive Bayes, with each post left out of the counts that judge it."""
    words, rows = tokens(prepare(texts))
    numbers = words.cast(pl.Enum(words.unique().sort())).to_physical()
    found = pl.DataFrame({"word": numbers, "row": rows}).unique(maintain_order=True)
    word, row = (column.cast(pl.Int64).to_numpy() for column in found)
    others = np.bincount(word)[word] - 1
    evidence = []
    for each, share in enumerate(np.bincount(truth) / len(truth)):
        own = truth[row] == each
        alike = np.bincount(word, own)[word] - own
        lift = np.log((alike + _SMOOTHING * share) / (others + _SMOOTHING) / share)
        evidence.append(np.bincount(row, lift, len(texts)))
    return np.asarray(
        np.array(evidence).T / np.sqrt(np.bincount(row, minlength=len(texts)) + 1)[:, None]
    )


def _fit(features: Numbers, targets: Numbers) -> Numbers:
    """Softmax regression by Böhning's bound on the curvature, with which every step improves."""
    width = features.shape[1]
    inverse = np.linalg.inv(features.T @ features / 2 + np.eye(width))
    weights = np.zeros((width, targets.shape[1]))
    for _ in range(_STEPS):
        weights += inverse @ (features.T @ (targets - softmax(features @ weights)) - weights)
    return weights
