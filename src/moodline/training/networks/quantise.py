"""Choose a layer's int8 weights and its input's scale.

The scales are fixed, so a post's scores cannot depend on its batch. Weights stay within 7 bits:
without VNNI, x86 adds two 8-bit products in 16 bits, and 2 * 255 * 63 still fits.
"""

from dataclasses import dataclass

import numpy as np

WEIGHT_LIMIT = 63
EVENNESS = 0.75
DAMPING = 0.01


@dataclass
class Quantised:
    even: np.ndarray
    """Multiplies each input channel, so that one scale suits them all (SmoothQuant)."""
    scale: np.float32
    zero: np.uint8
    weights: np.ndarray
    """By input and output."""
    scales: np.ndarray


def by_row(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bytes, and a scale for each row."""
    scales = np.abs(table).max(axis=1).clip(min=1e-8) / 127
    return np.round(table / scales[:, None]).astype(np.int8), scales


def quantise(weights: np.ndarray, inputs: np.ndarray) -> Quantised:
    """`weights` is by input and output; `inputs` has a row for each token that the layer saw."""
    sizes = np.abs(inputs).max(axis=0)
    even = sizes.clip(min=max(np.median(sizes), 1e-6)) ** -EVENNESS
    inputs, weights = inputs * even, weights / even[:, None]
    lowest = min(inputs.min(), 0)
    scale = np.float32(max(inputs.max() - lowest, 1e-6) / 255)
    scales = np.abs(weights).max(axis=0).clip(min=1e-12) / WEIGHT_LIMIT
    rounded = _round_together(weights / scales, inputs.T @ inputs)
    return Quantised(even, scale, np.uint8(round(-lowest / scale)), rounded, scales)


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
