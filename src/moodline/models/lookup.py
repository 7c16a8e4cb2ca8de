"""Find where words or numbers stand in a fixed list. Unlike a join, it builds its table once."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.posts.strings import Indices, Texts

_SCATTER = np.uint64(0x9E3779B97F4A7C15)  # odd, so no two keys have the same product


class Numbers:
    """The keys, scattered and sorted, with a directory of where each leading bit pattern starts."""

    def __init__(self, keys: NDArray[np.int64 | np.uint64]) -> None:
        scattered = keys.view(np.uint64) * _SCATTER
        order = np.argsort(scattered)
        bits = len(keys).bit_length() + 1
        self._shift = np.uint64(64 - bits)
        self._keys = np.append(scattered[order], np.uint64(2**64 - 1))
        self._places = np.append(order + 1, 0).astype(np.int32)
        sizes = np.bincount(self._buckets(self._keys[:-1]) + 1, minlength=2**bits)
        self._starts = sizes.cumsum(dtype=np.int32)

    def _buckets(self, scattered: NDArray[np.uint64]) -> Indices:
        return (scattered >> self._shift).view(np.int64)

    def places(self, keys: NDArray[np.int64 | np.uint64]) -> Indices:
        """Counted from 1. An unknown key is at 0."""
        wanted = keys.view(np.uint64) * _SCATTER
        at = self._starts.take(self._buckets(wanted)).astype(np.int64)
        early = np.flatnonzero(self._keys.take(at) < wanted)
        while len(early):
            at[early] += 1
            early = early[self._keys.take(at[early]) < wanted[early]]
        return np.asarray(self._places.take(at) * (self._keys.take(at) == wanted), np.int64)


class Words:
    """Many words are matched by their 64-bit hashes, which are never stored."""

    def __init__(self, words: list[str]) -> None:
        self._words = words

    @cached_property
    def _by_word(self) -> dict[str, int]:
        return dict(zip(self._words, range(1, len(self._words) + 1), strict=True))

    @cached_property
    def _by_hash(self) -> Numbers:
        return Numbers(pl.Series(self._words, dtype=pl.String).hash().to_numpy())

    def places(self, words: Texts) -> Indices:
        """Counted from 1. An unknown word is at 0."""
        if isinstance(words, list):
            return np.array([self._by_word.get(word, 0) for word in words], np.int64)
        return self._by_hash.places(words.hash().to_numpy())
