"""Voices that are one text with small changes: another number, hashtag or word or two."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from moodline.evaluation.batches import BATCH, Keys, batches, runs, slices

WORDS = 1 << 16
"""Words are known by a hash under this. Of two texts' words, one pair in 65,536 seems equal."""
_FEWEST_WORDS = 5
_ALIKE = 0.7
"""Of the words that either of two voices holds, the share that both must hold."""
_BANDS, _HASHES = 8, 3


@dataclass(frozen=True)
class Bags:
    """The distinct words of each voice."""

    words: NDArray[np.uint16]
    starts: Keys
    sizes: Keys

    def __len__(self) -> int:
        return len(self.sizes)

    def of(self, voices: Keys) -> tuple[Keys, Keys]:
        """All their words, each beside its voice's place among `voices`."""
        sizes = self.sizes[voices]
        shifts = self.starts[voices] - (sizes.cumsum() - sizes)
        places = np.repeat(shifts, sizes) + np.arange(sizes.sum())
        return np.repeat(np.arange(len(voices)), sizes), self.words[places]


def templates(bags: Bags) -> NDArray[np.int32]:
    """For each voice, the first voice that it is a variant of; usually itself.

    MinHash proposes, and a count confirms.
    """
    first = np.arange(len(bags), dtype=np.int32)
    long = first[bags.sizes >= _FEWEST_WORDS]
    for band in _bands(bags, long):
        alike = [_confirmed(bags, first, pairs) for pairs in _proposed(band, long)]
        if alike:
            _join(first, *np.concatenate(alike, axis=1))
    return first


def _bands(bags: Bags, voices: Keys) -> Iterator[Keys]:
    """Numbers on which two voices agree the more often, the more words they share."""
    random = np.random.default_rng(0)
    hashes = random.integers(2**32, size=(_BANDS, _HASHES, WORDS), dtype=np.uint32)
    bands = np.zeros((_BANDS, len(voices)), np.uint32)
    for start in range(0, len(voices), BATCH // 16):
        some = voices[start : start + BATCH // 16]
        words, sizes = bags.of(some)[1].astype(np.intp), bags.sizes[some]
        starts = sizes.cumsum() - sizes
        for band, tables in zip(bands[:, start : start + len(some)], hashes, strict=True):
            for table in tables:
                band *= np.uint32(0x9E3779B1)
                band += np.minimum.reduceat(table[words], starts)
    return iter(bands)


def _proposed(band: Keys, voices: Keys) -> Iterator[Keys]:
    """Voices, over the first voice that has their number in this band."""
    for buckets, some in batches(band, voices):
        starts, lengths = runs(buckets)
        pairs = np.array([some, np.repeat(some[starts], lengths)])
        pairs = pairs[:, pairs[0] != pairs[1]]
        yield from (pairs[:, part] for part in slices(pairs.shape[1]))


def _confirmed(bags: Bags, first: Keys, pairs: Keys) -> Keys:
    sizes, groups = bags.sizes[pairs], first[pairs]
    near = (sizes.min(axis=0) >= _ALIKE * sizes.max(axis=0)) & (groups[0] != groups[1])
    pairs, sizes = pairs[:, near], sizes[:, near]
    keys = np.concatenate([pair * WORDS + word for pair, word in map(bags.of, pairs)])
    keys.sort()
    both = np.bincount(keys[1:][keys[1:] == keys[:-1]] // WORDS, minlength=pairs.shape[1])
    return np.asarray(pairs[:, both >= _ALIKE * (sizes.sum(axis=0) - both)])


def _join(first: NDArray[np.int32], left: Keys, right: Keys) -> None:
    """Merge the groups of each pair."""
    while (apart := first[left] != first[right]).any():
        left, right = left[apart], right[apart]
        ends = first[left], first[right]
        np.minimum.at(first, np.maximum(*ends), np.minimum(*ends))
        while ((higher := first[first]) != first).any():
            first[:] = higher
