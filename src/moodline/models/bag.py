"""Classical models, on a bag of words: a weighted sum, or trees on ONNX Runtime."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from moodline.models.linear import Features, Tensors, read_weights, write_weights
from moodline.models.pipeline import Matrix, softmax
from moodline.posts import parts
from moodline.posts.strings import Indices, Texts

TOKEN = r"\[[a-z]+\]|[#@]?\w+(?:'\w+)?|[:;=]-?[()]|<3|\S"
"""A trained model's word: also a placeholder, a hashtag, an emoticon, or any other mark."""
_DENSE_CELLS = 4_000_000

Cells = tuple[Indices, Indices, Matrix]
"""The rows, columns and values of a sparse matrix, in row order."""


def counted(found: Indices, rows: Indices, width: int) -> tuple[Indices, Indices, Indices]:
    """From occurrences of features to rows, columns and counts. Unknown words are left out."""
    places, counts = np.unique((rows * width + found)[found > 0], return_counts=True)
    return *np.divmod(places, width), counts


@dataclass(frozen=True)
class Bag:
    features: Features
    weighting: str
    rarity: Matrix
    """Each feature's inverse document frequency."""

    def cells(self, texts: Texts) -> Cells:
        return self.weighed(*counted(*self.features.of(texts), len(self.features)))

    def weighed(self, rows: Indices, columns: Indices, counts: Indices) -> Cells:
        values = np.ones(len(rows)) if self.weighting == "one-hot" else counts
        if self.weighting == "tfidf":
            values = (1 + np.log(counts)) * self.rarity[columns]
            values /= np.sqrt(np.bincount(rows, values**2))[rows]
        return rows, columns, values.astype(np.float32)

    def save(self, folder: Path, tensors: Tensors) -> None:
        own: Tensors = {"pairs": self.features.pairs, "rarity": self.rarity}
        write_weights(folder, self.features.words, tensors | own)


def open_bag(folder: Path, weighting: str) -> tuple[Bag, Tensors]:
    words, tensors = read_weights(folder)
    bag = Bag(Features(words, tensors["pairs"], TOKEN), weighting, tensors["rarity"])
    if len(bag.rarity) != len(bag.features):
        raise ValueError("the weights do not fit the words")
    return bag, tensors


class WeightedSum:
    """Weights by power, class and feature. Gaussian naive Bayes is the one that needs squares."""

    def __init__(self, folder: Path, weighting: str) -> None:
        self._bag, tensors = open_bag(folder, weighting)
        self._weights, self._bias = tensors["weights"], tensors["bias"]

    def __call__(self, texts: pl.Series) -> Matrix:
        return parts.measured(texts, self._chances)

    def _chances(self, texts: Texts) -> Matrix:
        rows, columns, values = self._bag.cells(texts)
        logits = np.tile(self._bias.astype(float), (len(texts), 1))
        for power, by_class in enumerate(self._weights, 1):
            for index, weights in enumerate(by_class):
                logits[:, index] += np.bincount(rows, weights[columns] * values**power, len(texts))
        return softmax(logits)


class Trees:
    """The graph reads only the features that some tree asks about. An absent one is NaN."""

    def __init__(self, folder: Path, weighting: str, threads: int | None) -> None:
        from moodline.models.runtime import cores, session

        self._bag, tensors = open_bag(folder, weighting)
        self._width = len(tensors["used"])
        self._columns = np.full(len(self._bag.features), -1)
        self._columns[tensors["used"].astype(np.int64)] = np.arange(self._width)
        self._session = session((folder / "model.onnx").read_bytes(), threads or cores())

    def __call__(self, texts: pl.Series) -> Matrix:
        size = _DENSE_CELLS // self._width + 1
        starts = range(0, len(texts), size)
        return np.concatenate([self._batch(texts[start : start + size]) for start in starts])

    def _batch(self, texts: pl.Series) -> Matrix:
        rows, columns, values = self._bag.cells(texts)
        used = self._columns[columns] >= 0
        dense = np.full((len(texts), self._width), np.nan, np.float32)
        dense[rows[used], self._columns[columns[used]]] = values[used]
        return softmax(self._session.run(["logits"], {"features": dense})[0])
