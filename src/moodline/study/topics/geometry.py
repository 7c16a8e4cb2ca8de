"""Voices as points, and a first grouping of them."""

import numpy as np
from numpy.typing import NDArray

from moodline.evaluation.clusters import sums
from moodline.study.topics.sparse import Dense, Sparse

_SPARE_DIMENSIONS, _POWER_STEPS = 8, 4
_STARTS, _STEPS = 5, 20


def product(left: Dense, right: Dense) -> Dense:
    """As `@`, on one thread: on thin matrices and a busy machine, BLAS's threads mostly wait."""
    return np.asarray(np.einsum("ik,jk->ij", left, np.ascontiguousarray(right.T)))


def _axes(vectors: Dense) -> tuple[Dense, Dense]:
    """The rows along their principal axes, longest first, and those axes' lengths."""
    across = np.ascontiguousarray(vectors.T)
    squares, axes = np.linalg.eigh(product(across, across.T))
    lengths = np.sqrt(squares.clip(1e-12 * squares[-1]))
    return product(vectors, axes[:, ::-1]), lengths[::-1]


def unit(vectors: Dense) -> Dense:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12))


def embed(held: Sparse, dimensions: int, random: np.random.Generator) -> Dense:
    """A randomised singular value decomposition, with common stems weighted down."""
    weighted = held.scaled((held.transposed.row_sums()[held.columns] + 3) ** -0.5)
    weighted = weighted.scaled(weighted.scaled(weighted.values).row_sums()[held.rows] ** -0.5)
    basis = random.standard_normal((held.shape[1], dimensions + _SPARE_DIMENSIONS))
    for _ in range(_POWER_STEPS):
        basis = np.divide(*_axes(weighted.transposed @ (weighted @ basis)))
    return unit(np.ascontiguousarray(_axes(weighted @ basis)[0][:, :dimensions]))


def k_means(points: Dense, groups: int, random: np.random.Generator) -> NDArray[np.intp]:
    """By cosine; the best of several k-means++ starts."""
    tries = []
    for _ in range(_STARTS):
        seeds, distance = [], np.full(len(points), 2.0)
        for _ in range(groups):
            odds = distance**2 + 1e-12
            seeds.append(points[random.choice(len(points), p=odds / odds.sum())])
            distance = np.minimum(distance, 1 - product(points, seeds[-1][:, None])[:, 0])
        centres = np.array(seeds)
        for _ in range(_STEPS):
            nearest = product(points, centres.T).argmax(axis=1)
            centres = unit(sums(nearest, points, groups))
        tries.append(product(points, centres.T))
    return np.asarray(max(tries, key=lambda near: near.max(axis=1).sum()).argmax(axis=1))
