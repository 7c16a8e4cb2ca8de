"""Group the voices by their stems.

Latent semantic analysis and k-means give a first grouping. A mixture of multinomials then refines
it. There each voice is judged by the other voices' words alone, so a needless group loses its
members. Any clustering finds groups even in noise, so a group is kept only if it is tighter than
all of those found when the same words are shuffled.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from moodline.study.terms import distinct_pairs
from moodline.study.topics.geometry import embed, k_means, product, unit
from moodline.study.topics.sparse import Dense, Sparse

MOST = 16
SAMPLE = 16_000
"""Topics are found on this many voices at most, and then given to all."""
_VOICES_A_GROUP = 25
_DIMENSIONS, _STEPS = 24, 20
_SAME, _AKIN, _MANY = 0.4, 0.25, 8
_SMOOTHING, _SMOOTHING_SHARE = 3000, 0.1
_MARGIN = 0.05
_SMALLEST_SHARE, _FEWEST_VOICES = 0.01, 8


@dataclass(frozen=True)
class Clusters:
    evidence: Dense
    """By stem and group: the log of how much commoner the stem is there."""
    odds: Dense
    joins: NDArray[np.intp]
    """The group that each is part of, or -1 for one that is no topic."""

    def of(self, held: Sparse) -> NDArray[np.intp]:
        """Each voice's group, or -1 where no group explains it better than the whole collection."""
        evidence = held @ self.evidence
        best = (evidence + self.odds).argmax(axis=1)
        return np.where(evidence[np.arange(len(best)), best] > 0, self.joins[best], -1)


def cluster(held: Sparse, originals: NDArray[np.bool_], count: int | None) -> Clusters | None:
    random = np.random.default_rng(0)
    usable = np.flatnonzero(held.row_sums() * originals)
    chosen = np.zeros(held.shape[0], np.bool_)
    chosen[random.permutation(usable)[:SAMPLE]] = True
    sample = held.take(chosen)
    groups = min(count or min(MOST, sample.shape[0] // _VOICES_A_GROUP), *sample.shape)
    if groups < 2:
        return None

    uses = sample.transposed.row_sums()
    everywhere = (uses + 0.1) / (uses + 0.1).sum()
    prior = min(_SMOOTHING, _SMOOTHING_SHARE * uses.sum()) * everywhere

    def grouped(voices: Sparse) -> tuple[Dense, Dense]:
        """Each voice's share in each group; and how well each group foretells a member's stem."""
        first = k_means(embed(voices, max(_DIMENSIONS, groups), random), groups, random)
        shares, fit = _refine(voices, np.eye(groups)[first], prior, prune=count is None)
        gain = fit - voices @ np.log(everywhere[:, None])
        return shares, (shares * gain).sum(axis=0) / (voices.row_sums()[:, None] * shares).sum(
            axis=0
        ).clip(1e-12)

    shares, strength = grouped(sample)
    counts = sample.transposed @ shares + prior[:, None]
    evidence = np.log(counts / counts.sum(axis=0) / everywhere[:, None])
    found = Clusters(evidence, _log_sizes(shares) * (count is None), np.arange(len(strength)))
    if count is not None:
        return found
    by_chance = grouped(_shuffled(sample, random))[1]
    sizes = np.bincount(found.of(held) + 1, minlength=len(strength) + 1)[1:]
    real = (strength > by_chance.max() + _MARGIN) & (sizes >= _smallest(held)) & (len(sizes) > 1)
    joins = _merged(counts - prior[:, None], shares.mean(axis=0), real)
    return replace(found, joins=np.where(real, joins, -1))


def _merged(counts: Dense, sizes: Dense, real: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The group that each joins. Two that differ from the collection in the same way are one
    topic, and less likeness is enough while there are many."""
    joins, alive = np.arange(len(sizes)), np.flatnonzero(real)
    profiles = np.sqrt(counts.clip(0) / counts.sum(axis=0).clip(1e-12)).T
    usual = (profiles * sizes[:, None]).sum(axis=0)
    while len(alive) > 2:
        pooled = np.array([counts[:, joins == group].clip(0).sum(axis=1) for group in alive])
        leanings = unit(np.sqrt(pooled / pooled.sum(axis=1, keepdims=True)) - usual)
        alike = np.triu(product(leanings, leanings.T), 1)
        first, second = np.unravel_index(alike.argmax(), alike.shape)
        if alike[first, second] < (_AKIN if len(alive) > _MANY else _SAME):
            break
        joins[joins == alive[second]] = alive[first]
        alive = np.delete(alive, second)
    return joins


def _smallest(held: Sparse) -> float:
    return max(_FEWEST_VOICES, _SMALLEST_SHARE * held.shape[0])


def _shuffled(held: Sparse, random: np.random.Generator) -> Sparse:
    """The same stems, dealt out to the voices at random."""
    columns = random.permutation(held.columns)
    pairs = distinct_pairs(held.rows.astype(np.int32), columns.astype(np.int32))
    return Sparse.of_ones(*pairs, held.shape)


def _log_sizes(shares: Dense) -> Dense:
    return np.asarray(np.log(shares.mean(axis=0).clip(1e-12)))


def _refine(held: Sparse, shares: Dense, prior: Dense, prune: bool) -> tuple[Dense, Dense]:
    """Expectation and maximisation, leaving one out.

    Gives the shares and the log-likelihoods, both by voice and group.
    """
    lengths, own_prior = held.row_sums()[:, None], prior[held.columns]
    for _ in range(_STEPS):
        if prune:
            sizes = shares.sum(axis=0)
            shares = shares[:, sizes >= min(_smallest(held), sizes.max())]
        fit = np.empty(shares.shape, order="F")
        # A group at a time, so that the arrays stay in the processor's cache.
        for group, share in enumerate(np.ascontiguousarray(shares.T)):
            own = share[held.rows]
            counts = np.bincount(held.columns, own, held.shape[1])
            others = np.maximum(counts[held.columns] - own, 0) + own_prior
            fit[:, group] = np.bincount(held.rows, np.log(others), held.shape[0])
        fit -= lengths * np.log((shares * lengths).sum(axis=0) - shares * lengths + prior.sum())
        odds = fit + _log_sizes(shares) * prune
        shares = np.exp(odds - odds.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
    return shares, fit
