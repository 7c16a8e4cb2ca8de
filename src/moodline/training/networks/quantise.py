"""Choose a layer's int8 weights, which stay within 7 bits so that any processor can run them."""

from dataclasses import replace

import numpy as np

from moodline.models.evening import WEIGHT_LIMIT, Evened

EVENNESS = 0.75
DAMPING = 0.01

Quantised = Evened
"""With its weights rounded."""


def by_row(table: np.ndarray, limit: int | np.ndarray = 127) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers within `limit`, which may differ by row, and a scale for each row."""
    scales = (np.abs(table).max(axis=1).clip(min=1e-8) / limit).astype(table.dtype)
    return np.round(table / scales[:, None]).astype(np.int8), scales


def quantise(weights: np.ndarray, inputs: np.ndarray) -> Quantised:
    """`weights` is by input and output; `inputs` has a row for each token that the layer saw."""
    fixed = Evened.of(weights, inputs, EVENNESS, WEIGHT_LIMIT)
    inputs = inputs * fixed.even
    return replace(fixed, weights=_round_together(fixed.weights, inputs.T @ inputs))


def _round_together(weights: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """GPTQ: round one input's weights at a time, and let the later inputs make up for the error."""
    order = np.argsort(-covariance.diagonal())
    damped = covariance[np.ix_(order, order)].astype(float)
    damped += DAMPING * damped.diagonal().mean() * np.eye(len(order))
    spread = np.linalg.cholesky(np.linalg.inv(damped)).astype(np.float32)
    rounded, errors = np.zeros(weights.shape, np.int8), np.zeros(weights.shape, np.float32)
    for step, row in enumerate(order):
        wanted = weights[row] - spread[step, :step] @ errors[:step]
        rounded[row] = wanted.round().clip(-WEIGHT_LIMIT, WEIGHT_LIMIT)
        errors[step] = (wanted - rounded[row]) / spread[step, step]
    return rounded
