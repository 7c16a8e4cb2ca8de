"""Group windows into batches by length, and run the batches side by side."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from moodline.models.pipeline import Matrix
from moodline.models.tokens import Integers, Tokens

Network = Callable[[Tokens], Matrix]
"""Windows in; a row of logits for each out."""


def of_one_length(lengths: Integers, size: int) -> list[Integers]:
    """The rows of each batch: about `size` tokens at most, and the longest first."""
    order = np.argsort(-lengths, kind="stable")
    batches: list[Integers] = []
    for same in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        batches += np.array_split(same, min(len(same), -(-lengths[same].sum() // size)))
    return batches


def of_any_length(lengths: Integers, size: int, threads: int = 1) -> list[Integers]:
    """Likewise, for a network that takes windows end to end. Each thread gets an equal share."""
    order = np.argsort(-lengths, kind="stable")
    ends = lengths[order].cumsum()
    count = threads * -(-ends[-1] // (size * threads))
    numbers = (ends - 1) * count // ends[-1]
    return np.split(order, np.flatnonzero(np.diff(numbers)) + 1)


def side_by_side(run: Network, windows: Tokens, batches: list[Integers], threads: int) -> Matrix:
    """One thread a batch, and several batches at once, is faster than threads within a batch."""

    def answer(rows: Integers) -> Matrix:
        return run(windows.take(rows))

    if threads == 1 or len(batches) == 1:
        answers = [answer(rows) for rows in batches]
    else:
        with ThreadPoolExecutor(threads) as workers:
            answers = list(workers.map(answer, batches))
    return np.concatenate(answers)[np.argsort(np.concatenate(batches))]
