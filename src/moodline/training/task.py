"""What a method is given to learn from, and what it gives back."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import polars as pl

from moodline.evaluation.metrics import Labels
from moodline.models.pipeline import Matrix

Params = dict[str, Any]


@dataclass(frozen=True)
class Task:
    """The texts are prepared. No test post is here."""

    texts: pl.Series
    labels: Labels
    val_texts: pl.Series
    val_labels: Labels
    classes: tuple[str, ...]
    ordered: bool
    lang: str
    seed: int
    weighted: bool = False
    checkpoint: Path | None = field(default=None, repr=False)

    @property
    def class_weights(self) -> Matrix:
        counts = np.bincount(self.labels, minlength=len(self.classes))
        even = counts.mean() / counts.clip(min=1)
        return np.asarray(even if self.weighted else np.ones(len(counts)), np.float32)

    def balanced(self, how: str) -> "Task":
        if how in ("none", "weights"):
            return replace(self, weighted=how == "weights")
        counts = np.bincount(self.labels)
        return self.sampled(
            np.full(len(counts), max(counts) if how == "oversample" else min(counts))
        )

    def sampled(self, sizes: Labels) -> "Task":
        """This many posts of each class. None is repeated until all have been taken."""
        order = np.random.default_rng(self.seed).permutation(len(self.labels))
        rows = np.concatenate(
            [np.resize(order[self.labels[order] == y], size) for y, size in enumerate(sizes)]
        )
        return replace(self, texts=self.texts.gather(rows), labels=self.labels[rows])


class Fitted(Protocol):
    @property
    def record(self) -> dict[str, Any]:
        """What happened in training. A network's includes `seconds`, across interruptions."""
        ...

    def logits(self, texts: pl.Series) -> Matrix: ...

    def save(self, folder: Path, temperature: float) -> dict[str, Any]:
        """Write the weights, with logits divided by `temperature`. Gives their manifest entries."""
        ...
