"""The steps around every classifier: repair, prepare, decline, score each text once, tabulate."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.errors import MoodlineError
from moodline.models.classes import polarities
from moodline.models.preparation import BASIC, has_content, prepare
from moodline.posts.repair import repair
from moodline.posts.table import Status
from moodline.sources.raw import series

MAX_CHARACTERS = 1_000_000

Matrix = NDArray[np.float32]
Classifier = Callable[[pl.Series], Matrix]
"""Prepared texts in; one row of probabilities for each out."""


def softmax(logits: NDArray[np.floating]) -> Matrix:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@dataclass(frozen=True)
class Pipeline:
    name: str
    version: str
    classes: tuple[str, ...]
    preparation: tuple[str, ...] = field(repr=False)
    classify: Classifier = field(repr=False)
    neutral_offsets: Mapping[str, float] = field(default_factory=dict, repr=False)
    """For each language that is covered, an addition to the neutral logit."""
    detect: Callable[[pl.Series], pl.Series] | None = field(default=None, repr=False)
    ordered: bool = field(default=True, repr=False)
    """Whether the classes run from one pole to the other. If not, there is no polarity."""
    attend: Callable[[str], pl.DataFrame] | None = field(default=None, repr=False)
    trained_on: tuple[str, ...] = field(default=(), repr=False)
    """The checksums of the files that `train` took training posts from."""

    @property
    def attention(self) -> Callable[[str], pl.DataFrame] | None:
        """For `bilstm-attention`, a function from a text to its `word` and `weight` columns."""
        attend = self.attend
        return attend and (
            lambda text: attend(prepare(repair(as_series(text)), self.preparation).item())
        )

    def predict(self, texts: Iterable[str | None]) -> pl.DataFrame:
        # Languages are told apart after the basic steps, so a model with others needs both.
        is_basic, repaired = self.preparation == BASIC, repair(as_series(texts))
        keys = prepare(repaired) if is_basic else repaired.fill_null("")
        distinct = keys.unique(maintain_order=True)
        prepared = distinct if is_basic else prepare(distinct, self.preparation)
        content = has_content(prepared)
        offsets = pl.zeros(len(distinct), eager=True)
        if self.detect:
            offsets = self.detect(distinct if is_basic else prepare(distinct)).replace_strict(
                self.neutral_offsets, default=None, return_dtype=pl.Float64
            )
        covered = content & offsets.is_not_null()
        chances = np.full((len(distinct), len(self.classes)), np.nan, np.float32)
        if covered.any():
            chances[covered.to_numpy()] = self.classify(prepared.filter(covered))
            neutral = np.array(self.classes) == "neutral"
            chances *= np.exp(np.outer(offsets.to_numpy(), neutral))
            chances /= chances.sum(axis=1, keepdims=True)

        declined = (
            pl.when(content)
            .then(pl.lit(Status.LANGUAGE.value))
            .otherwise(pl.lit(Status.EMPTY.value))
        )
        steps = polarities(self.classes) if self.ordered else np.nan
        numbers = {f"p_{name}": chances[:, index] for index, name in enumerate(self.classes)}
        numbers["polarity"] = (chances * steps).sum(axis=1).astype(np.float32)
        scores = pl.DataFrame(numbers, nan_to_null=True).select(
            pl.when(covered).then(pl.Series(self.classes).gather(chances.argmax(1))).alias("label"),
            pl.all(),
            status=pl.when(covered).then(pl.lit(Status.SCORED.value)).otherwise(declined),
        )
        if len(distinct) == len(keys):
            return scores
        return scores[keys.replace_strict(distinct, np.arange(len(distinct)))]


def as_series(texts: Iterable[str | None]) -> pl.Series:
    if not isinstance(texts, pl.Series):
        listed = [texts] if isinstance(texts, str) else texts
        # Whatever is not a string, such as pandas' NaN, holds no text.
        texts = series([str(text) if isinstance(text, str) else None for text in listed])
    texts = texts.cast(pl.String)
    if (texts.str.len_bytes() > MAX_CHARACTERS).any() and (
        texts.str.len_chars() > MAX_CHARACTERS
    ).any():
        raise MoodlineError(f"A post is over the limit of {MAX_CHARACTERS:,} characters.")
    return texts
