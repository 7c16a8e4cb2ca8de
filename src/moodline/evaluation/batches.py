"""Rows in batches that keep equal keys together, so that work on millions needs little memory."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

BATCH = 1 << 17

Keys = NDArray[np.integer]


def batches(keys: Keys, rows: Keys | None = None) -> Iterator[tuple[Keys, Keys]]:
    """Keys under 2³² in order, and the rows that they are from. No key is in two batches."""
    packed = keys.astype(np.uint64)
    packed <<= np.uint64(32)
    packed |= np.arange(len(keys), dtype=np.uint32) if rows is None else rows.astype(np.uint32)
    packed.sort()
    edges = np.unique(packed.searchsorted(packed[::BATCH] >> np.uint64(32) << np.uint64(32)))
    for start, end in pairwise([*edges, len(packed)]):
        batch = packed[start:end]
        yield (batch >> np.uint64(32)).astype(np.uint32), batch.astype(np.uint32)


def slices(length: int) -> list[slice]:
    """For a batch that one very common key made large."""
    return [slice(start, start + 2 * BATCH) for start in range(0, max(length, 1), 2 * BATCH)]


def runs(keys: Keys) -> tuple[Keys, Keys]:
    """Where each run of equal keys starts, and how long it is."""
    starts = np.flatnonzero(np.concatenate([[len(keys) > 0], keys[1:] != keys[:-1]]))
    return starts, np.diff(starts, append=len(keys))
