"""Feed texts to a network: long ones in windows, and in batches that need no padding."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.models.pipeline import Matrix, softmax

BATCH_TOKENS = 768
# In a long post, a window that voices an opinion outweighs a neutral one by up to 1 + 1 / this.
_NEUTRAL_WEIGHT = 0.25


class Windows:
    """A batch holds windows of one length. Nothing is padded, so no post can affect another."""

    def __init__(
        self,
        encode: Callable[[list[str]], list[list[int]]],
        added: list[int],
        window: int,
        run: Callable[[NDArray[np.int64]], Matrix],
        threads: int,
        neutral: int | None,
    ) -> None:
        """`added` marks the tokens that `encode` puts around a word. `run` takes ids to logits.

        `neutral` is that class's column, if there is one.
        """
        self._encode, self._window, self._run = encode, window, run
        self._threads, self._neutral = threads, neutral
        self._before, self._after = added.index(0), added[::-1].index(0)

    def __call__(self, texts: pl.Series) -> Matrix:
        cut = [self._windows(ids) for ids in self._encode(texts.to_list())]
        chances = softmax(self.logits([window for windows in cut for window in windows]))
        if len(chances) == len(texts):
            return chances
        starts = np.cumsum([0, *map(len, cut[:-1])])
        weights = np.full((len(chances), 1), 1 + _NEUTRAL_WEIGHT)
        if self._neutral is not None:
            weights -= chances[:, [self._neutral]]
        merged = np.add.reduceat(chances * weights, starts) / np.add.reduceat(weights, starts)
        return np.asarray(merged, np.float32)

    def logits(self, windows: list[list[int]]) -> Matrix:
        lengths = np.array([len(window) for window in windows])
        order = np.argsort(-lengths, kind="stable")
        batches: list[NDArray[np.intp]] = []
        for same in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
            batches += np.array_split(same, min(len(same), -(-lengths[same].sum() // BATCH_TOKENS)))

        def run(rows: NDArray[np.intp]) -> Matrix:
            return self._run(np.array([windows[row] for row in rows], np.int64))

        if len(batches) == 1:
            return run(batches[0])
        with ThreadPoolExecutor(self._threads) as workers:
            return np.concatenate(list(workers.map(run, batches)))[np.argsort(order)]

    def _windows(self, ids: list[int]) -> list[list[int]]:
        """The whole post, in equal parts that fit, each between the start and end tokens."""
        if len(ids) <= self._window:
            return [ids]
        last = len(ids) - self._after
        opening, inner, closing = ids[: self._before], ids[self._before : last], ids[last:]
        parts = -(-len(inner) // (self._window - self._before - self._after))
        edges = [len(inner) * part // parts for part in range(parts + 1)]
        return [[*opening, *inner[start:end], *closing] for start, end in pairwise(edges)]
