"""Voices that are one text with small changes: another number, hashtag or word or two."""

import numpy as np
from numpy.typing import NDArray

from moodline.study.terms import Numbers

_FEWEST_WORDS = 5
_ALIKE = 0.7
"""Of the words that either of two voices holds, the share that both must hold."""
_BANDS, _HASHES = 8, 3


def templates(voices: Numbers, words: Numbers, count: int) -> NDArray[np.intp]:
    """For each of `count` voices, the first voice that it is a variant of; usually itself.

    `voices` and `words` are distinct pairs, in order. MinHash proposes, and a count confirms.
    """
    first = np.arange(count)
    sizes = np.bincount(voices, minlength=count)
    long = np.flatnonzero(sizes >= _FEWEST_WORDS)
    if not len(long):
        return first
    voices, words = (each[sizes[voices] >= _FEWEST_WORDS] for each in (voices, words))
    sizes = sizes[long]
    starts = sizes.cumsum() - sizes
    keys = voices.astype(np.int64) << 32 | words
    random = np.random.default_rng(0)
    for _ in range(_BANDS):
        band = np.zeros(len(long), np.int64)
        for _ in range(_HASHES):
            hashes = random.integers(2**21, size=words.max() + 1, dtype=np.int32)
            band = band << 21 | np.minimum.reduceat(hashes[words], starts)
        _, heads, buckets = np.unique(band, return_index=True, return_inverse=True)
        heads = heads[buckets]
        near = np.minimum(sizes, sizes[heads]) >= _ALIKE * np.maximum(sizes, sizes[heads])
        own = np.flatnonzero(near & (first[long] != first[long[heads]]))

        pair = np.repeat(np.arange(len(own)), sizes[own])
        places = starts[own][pair] + np.arange(len(pair)) - (sizes[own].cumsum() - sizes[own])[pair]
        sought = long[heads[own]][pair] << 32 | words[places]
        found = keys[keys.searchsorted(sought).clip(max=len(keys) - 1)] == sought
        both = np.bincount(pair[found], minlength=len(own))
        alike = own[both >= _ALIKE * (sizes[own] + sizes[heads[own]] - both)]
        first = _joined(first, long[alike], long[heads[alike]])
    return first


def _joined(
    first: NDArray[np.intp], left: NDArray[np.intp], right: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Merge the groups of each pair."""
    while (first[left] != first[right]).any():
        ends = first[left], first[right]
        np.minimum.at(first, np.maximum(*ends), np.minimum(*ends))
        while (first[first] != first).any():
            first = first[first]
    return first
