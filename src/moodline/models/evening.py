"""Choose the scales of an int8 layer. They are fixed, so no score can depend on its batch."""

from dataclasses import dataclass

import numpy as np

WEIGHT_LIMIT = 63
"""Without VNNI, x86 adds two 8-bit products in 16 bits, and 2 * 255 * 63 still fits."""


@dataclass
class Evened:
    even: np.ndarray
    """Multiplies each input channel, so that one scale suits them all (SmoothQuant)."""
    scale: np.float32
    zero: np.uint8
    weights: np.ndarray
    """By input and output, in steps of `scales`."""
    scales: np.ndarray

    @classmethod
    def of(cls, weights: np.ndarray, inputs: np.ndarray, evenness: float, limit: int) -> "Evened":
        """`inputs` has a row for each token that the layer saw, or only the extremes of those.

        `evenness`, from 0 to 1, is how much of the inputs' unevenness moves into the weights.
        """
        sizes = np.abs(inputs).max(axis=0)
        even = sizes.clip(min=max(np.median(sizes), 1e-6)) ** -evenness
        inputs, weights = inputs * even, weights / even[:, None]
        lowest = min(inputs.min(), 0)
        scale = np.float32(max(inputs.max() - lowest, 1e-6) / 255)
        scales = np.abs(weights).max(axis=0).clip(min=1e-12) / limit
        return cls(even, scale, np.uint8(round(-lowest / scale)), weights / scales, scales)
