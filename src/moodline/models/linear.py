"""A linear model on words and word pairs. It keeps its words, so no hash function is involved."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
import orjson
import polars as pl
from numpy.typing import NDArray
from safetensors.numpy import load, save

from moodline.models import lookup
from moodline.models.pipeline import Matrix, softmax
from moodline.posts import parts, strings
from moodline.posts.strings import Indices, Texts

Tensors = dict[str, NDArray[Any]]

_TOKEN = (
    r"@user|[:;=]'?-?[()dp/](?-u:\B)|[:;=]-?[()dp]|<3|\p{L}+(?:'\p{L}+)?|[0-9]+|[!?\p{So}]|\.\."
)


def tokens(texts: pl.Series, pattern: str = _TOKEN) -> tuple[pl.Series, Indices]:
    """Every word, emoji and emoticon of every text, and the row that each is from."""
    found, rows = strings.matches(texts, pattern)
    return cast(pl.Series, found), rows


@dataclass(frozen=True)
class Features:
    """Feature 0 is any unknown word. Then come the words, then the pairs."""

    words: list[str]
    pairs: Indices
    """Sorted. A pair is first * (len(words) + 1) + second, in the words' feature numbers."""
    pattern: str = _TOKEN

    @cached_property
    def _words(self) -> lookup.Words:
        return lookup.Words(self.words)

    @cached_property
    def _pairs(self) -> lookup.Numbers:
        return lookup.Numbers(self.pairs)

    def __len__(self) -> int:
        return 1 + len(self.words) + len(self.pairs)

    def numbers(self, words: Texts) -> Indices:
        return self._words.places(words)

    def numbered(self, texts: Texts) -> tuple[Indices, Indices]:
        """Each token's feature, and its row."""
        found, rows = strings.matches(texts, self.pattern)
        return self.numbers(found), rows

    def paired(self, words: Indices, rows: Indices) -> tuple[Indices, Indices]:
        """Each pair of neighbouring tokens, and its row."""
        within = rows[1:] == rows[:-1]
        return (words[:-1] * (len(self.words) + 1) + words[1:])[within], rows[1:][within]

    def of(self, texts: Texts) -> tuple[Indices, Indices]:
        """Every occurrence of a feature in the texts, and its row."""
        return self.with_pairs(*self.numbered(texts))

    def with_pairs(self, words: Indices, rows: Indices) -> tuple[Indices, Indices]:
        if not len(self.pairs):
            return words, rows
        pairs, pair_rows = self.paired(words, rows)
        places = self._pairs.places(pairs)
        known = np.flatnonzero(places > 0)
        found = np.concatenate([words, places.take(known) + len(self.words)])
        return found, np.concatenate([rows, pair_rows.take(known)])


def strength(rows: Indices, texts: int) -> NDArray[np.float64]:
    """What one occurrence counts for in each text: less, the more there are."""
    return np.asarray(np.bincount(rows, minlength=texts).clip(min=1) ** -0.5)


def write_weights(folder: Path, words: list[str], tensors: Tensors) -> None:
    (folder / "words.json").write_bytes(orjson.dumps(words))
    whole = {name: np.ascontiguousarray(each) for name, each in tensors.items()}
    (folder / "weights.safetensors").write_bytes(save(whole))


def read_weights(folder: Path) -> tuple[list[str], Tensors]:
    words = orjson.loads((folder / "words.json").read_bytes())
    return words, load((folder / "weights.safetensors").read_bytes())


@dataclass(frozen=True)
class Linear:
    features: Features
    weights: Matrix
    """By class and feature."""
    bias: Matrix

    def __call__(self, texts: pl.Series) -> Matrix:
        return parts.measured(texts, self.chances)

    def chances(self, texts: Texts) -> Matrix:
        found, rows = self.features.of(texts)
        sums = [np.bincount(rows, weights.take(found), len(texts)) for weights in self.weights]
        return softmax((np.array(sums) * strength(rows, len(texts))).T + self.bias)

    def save(self, folder: Path) -> None:
        tensors: Tensors = {
            "weights": self.weights.astype(np.float16),
            "bias": self.bias.astype(np.float32),
            "pair_gaps": np.diff(self.features.pairs, prepend=0).astype(np.uint32),
        }
        write_weights(folder, self.features.words, tensors)

    @classmethod
    def load(cls, folder: Path) -> "Linear":
        words, tensors = read_weights(folder)
        features = Features(words, tensors["pair_gaps"].cumsum(dtype=np.int64))
        if tensors["weights"].shape != (len(tensors["bias"]), len(features)):
            raise ValueError("the weights do not fit the words")
        return cls(features, tensors["weights"].astype(np.float32), tensors["bias"])
