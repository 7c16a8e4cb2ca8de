"""A linear model on words and word pairs. It keeps its words, so no hash function is involved."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors.numpy import load, save

from moodline.models.pipeline import Matrix, softmax

Indices = NDArray[np.int64]

_BATCH = 4096
_TOKEN = (
    r"@user|[:;=]'?-?[()dp/](?-u:\B)|[:;=]-?[()dp]|<3|\p{L}+(?:'\p{L}+)?|[0-9]+|[!?\p{So}]|\.\."
)


def tokens(texts: pl.Series, pattern: str = _TOKEN) -> tuple[pl.Series, Indices]:
    """Every word, emoji and emoticon of every text, and the row that each is from."""
    lists = texts.str.extract_all(pattern)
    rows = np.repeat(np.arange(len(texts)), lists.list.len().to_numpy())
    return lists.explode(empty_as_null=False), rows


@dataclass(frozen=True)
class Features:
    """Feature 0 is any unknown word. Then come the words, then the pairs."""

    words: list[str]
    pairs: Indices
    """Sorted. A pair is first * (len(words) + 1) + second, in the words' feature numbers."""
    pattern: str = _TOKEN

    @cached_property
    def _numbers(self) -> pl.DataFrame:
        return pl.Series("word", self.words, pl.String).to_frame().with_row_index("number", 1)

    def __len__(self) -> int:
        return 1 + len(self.words) + len(self.pairs)

    def numbered(self, texts: pl.Series) -> tuple[Indices, Indices]:
        """Each token's feature, and its row."""
        found, rows = tokens(texts, self.pattern)
        known = found.to_frame("word").join(self._numbers, "word", "left", maintain_order="left")
        return known["number"].fill_null(0).cast(pl.Int64).to_numpy(), rows

    def paired(self, words: Indices, rows: Indices) -> tuple[Indices, Indices]:
        """Each pair of neighbouring tokens, and its row."""
        within = rows[1:] == rows[:-1]
        return (words[:-1] * (len(self.words) + 1) + words[1:])[within], rows[1:][within]

    def of(self, texts: pl.Series) -> tuple[Indices, Indices]:
        """Every occurrence of a feature in the texts, and its row."""
        words, rows = self.numbered(texts)
        if not len(self.pairs):
            return words, rows
        pairs, pair_rows = self.paired(words, rows)
        order = np.argsort(pairs)  # a search in order stays in the processor's cache
        pairs, pair_rows = pairs[order], pair_rows[order]
        places = np.searchsorted(self.pairs, pairs).clip(max=len(self.pairs) - 1)
        known = self.pairs[places] == pairs
        return np.r_[words, places[known] + 1 + len(self.words)], np.r_[rows, pair_rows[known]]


def strength(rows: Indices, texts: int) -> NDArray[np.float64]:
    """What one occurrence counts for in each text: less, the more there are."""
    return np.asarray(np.bincount(rows, minlength=texts).clip(min=1) ** -0.5)


@dataclass(frozen=True)
class Linear:
    features: Features
    weights: Matrix
    """By class and feature."""
    bias: Matrix

    def __call__(self, texts: pl.Series) -> Matrix:
        if len(texts) <= _BATCH:
            return self._batch(texts)
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        with ThreadPoolExecutor(pl.thread_pool_size()) as workers:
            return np.concatenate(list(workers.map(self._batch, batches)))

    def _batch(self, texts: pl.Series) -> Matrix:
        found, rows = self.features.of(texts)
        sums = [np.bincount(rows, weights[found], len(texts)) for weights in self.weights]
        return softmax((np.array(sums) * strength(rows, len(texts))).T + self.bias)

    def save(self, folder: Path) -> None:
        words = json.dumps(self.features.words, ensure_ascii=False, separators=(",", ":"))
        (folder / "words.json").write_text(words, "utf-8")
        tensors: dict[str, NDArray[np.generic]] = {
            "weights": np.ascontiguousarray(self.weights, np.float16),
            "bias": self.bias.astype(np.float32),
            "pair_gaps": np.diff(self.features.pairs, prepend=0).astype(np.uint32),
        }
        (folder / "weights.safetensors").write_bytes(save(tensors))

    @classmethod
    def load(cls, folder: Path) -> "Linear":
        tensors = load((folder / "weights.safetensors").read_bytes())
        words = json.loads((folder / "words.json").read_bytes())
        features = Features(words, tensors["pair_gaps"].cumsum(dtype=np.int64))
        if tensors["weights"].shape != (len(tensors["bias"]), len(features)):
            raise ValueError("the weights do not fit the words")
        return cls(features, tensors["weights"].astype(np.float32), tensors["bias"])
