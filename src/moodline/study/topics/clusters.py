"""Group the voices by their stems.

Latent semantic analysis and k-means give a first grouping. A mixture of multinomials then refines
it. There each voice is judged by the other voices' words alone, so a group that is only chance
loses its members, and that settles how many groups there are.
"""

import numpy as np
from numpy.typing import NDArray

from moodline.study.topics.sparse import Dense, Sparse

MOST = 12
SAMPLE = 20_000
"""Topics are found on this many voices at most, and then given to all."""
_VOICES_A_GROUP = 25
_DIMENSIONS, _SPARE_DIMENSIONS, _POWER_STEPS = 24, 8, 4
_STARTS, _STEPS = 5, 20
_SMOOTHING, _SMOOTHING_SHARE = 1000, 0.15
_SMALLEST_SHARE, _FEWEST_VOICES = 0.01, 8


def cluster(held: Sparse, originals: NDArray[np.bool_], count: int | None) -> NDArray[np.intp]:
    """Each voice's group, or -1 where no group explains it better than the whole collection."""
    random = np.random.default_rng(0)
    usable = np.flatnonzero(held.row_sums() * originals)
    chosen = np.zeros(held.shape[0], np.bool_)
    chosen[random.permutation(usable)[:SAMPLE]] = True
    sample = held.take(chosen)
    groups = min(count or min(MOST, sample.shape[0] // _VOICES_A_GROUP), *sample.shape)
    if groups < 2:
        return np.full(held.shape[0], -1)

    uses = sample.transposed.row_sums()
    weight = min(_SMOOTHING, _SMOOTHING_SHARE * uses.sum())
    everywhere = (uses + 0.1) / (uses + 0.1).sum()
    first = _k_means(_embed(sample, max(_DIMENSIONS, groups), random), groups, random)
    shares = _refine(sample, np.eye(groups)[first], weight * everywhere, prune=count is None)

    counts = sample.transposed @ shares + weight * everywhere[:, None]
    evidence = held @ np.log(counts / counts.sum(axis=0) / everywhere[:, None])
    best = (evidence + _log_sizes(shares) * (count is None)).argmax(axis=1)
    return np.where(evidence[np.arange(len(best)), best] > 0, best, -1)


def _unit(vectors: Dense) -> Dense:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12))


def _embed(held: Sparse, dimensions: int, random: np.random.Generator) -> Dense:
    """A randomised singular value decomposition, with common stems weighted down."""
    weighted = held.scaled((held.transposed.row_sums()[held.columns] + 3) ** -0.5)
    weighted = weighted.scaled(weighted.scaled(weighted.values).row_sums()[held.rows] ** -0.5)
    basis = random.standard_normal((held.shape[1], dimensions + _SPARE_DIMENSIONS))
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(weighted.transposed @ (weighted @ basis))[0]
    left, sizes, _ = np.linalg.svd(weighted @ basis, full_matrices=False)
    return _unit((left * sizes)[:, :dimensions])


def _k_means(points: Dense, groups: int, random: np.random.Generator) -> NDArray[np.intp]:
    """By cosine; the best of several k-means++ starts."""
    tries = []
    for _ in range(_STARTS):
        seeds, distance = [], np.full(len(points), 2.0)
        for _ in range(groups):
            odds = distance**2 + 1e-12
            seeds.append(points[random.choice(len(points), p=odds / odds.sum())])
            distance = np.minimum(distance, 1 - points @ seeds[-1])
        centres = np.array(seeds)
        for _ in range(_STEPS):
            centres = _unit(np.eye(groups)[(points @ centres.T).argmax(axis=1)].T @ points)
        tries.append(points @ centres.T)
    return np.asarray(max(tries, key=lambda near: near.max(axis=1).sum()).argmax(axis=1))


def _log_sizes(shares: Dense) -> Dense:
    return np.log(shares.mean(axis=0).clip(1e-12))


def _refine(held: Sparse, shares: Dense, prior: Dense, prune: bool) -> Dense:
    """Expectation and maximisation, leaving one out. `shares` is by voice and group."""
    lengths = held.row_sums()[:, None]
    smallest = max(_FEWEST_VOICES, _SMALLEST_SHARE * held.shape[0])
    for _ in range(_STEPS):
        if prune:
            sizes = shares.sum(axis=0)
            shares = shares[:, sizes >= min(smallest, sizes.max())]
        counts = held.transposed @ shares
        others = (counts[held.columns] - shares[held.rows]).clip(0) + prior[held.columns, None]
        fit = np.array([held.scaled(group).row_sums() for group in np.log(others).T]).T
        fit -= lengths * np.log(counts.sum(axis=0) - shares * lengths + prior.sum())
        fit += _log_sizes(shares) * prune
        shares = np.exp(fit - fit.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
    return shares
