"""The steps around every classifier: repair, prepare, decline, score each text once, tabulate."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.errors import MoodlineError
from moodline.models.classes import polarities
from moodline.models.preparation import BASIC, prepare, with_content
from moodline.posts import parts
from moodline.posts.repair import repair
from moodline.posts.table import Status
from moodline.sources.limits import MAX_CHARACTERS
from moodline.sources.raw import series

_STATUSES = (Status.EMPTY.value, Status.LANGUAGE.value, Status.SCORED.value)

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
        distinct, places = _distinct(keys)
        prepared = distinct if is_basic else prepare(distinct, self.preparation)
        content = parts.measured(prepared, with_content)
        offsets = self._offsets(distinct, is_basic)
        covered = content & ~np.isnan(offsets)
        chances = np.full((len(distinct), len(self.classes)), np.nan, np.float32)
        if covered.any():
            chances[covered] = self.classify(
                prepared if covered.all() else prepared.filter(covered)
            )
            if "neutral" in self.classes:
                chances[:, self.classes.index("neutral")] *= np.exp(offsets)
            chances /= chances.sum(axis=1, keepdims=True)
        return self._table(chances[places], (content.astype(np.int8) + covered)[places])

    def _offsets(self, texts: pl.Series, is_prepared: bool) -> NDArray[np.float64]:
        """NaN for a text in a language that is not covered."""
        if not self.detect:
            return np.zeros(len(texts))
        languages = self.detect(texts if is_prepared else prepare(texts))
        return np.array(list(map(self.neutral_offsets.get, languages.to_list())), float)

    @cached_property
    def _polarities(self) -> NDArray[np.float64]:
        return np.array(polarities(self.classes) if self.ordered else np.nan)

    def _table(self, chances: Matrix, statuses: NDArray[np.int8]) -> pl.DataFrame:
        is_scored = statuses == _STATUSES.index(Status.SCORED)
        labels = np.where(is_scored, chances.argmax(axis=1), len(self.classes))
        numbers = {f"p_{name}": chances[:, index] for index, name in enumerate(self.classes)}
        numbers["polarity"] = (chances * self._polarities).sum(axis=1).astype(np.float32)
        return pl.DataFrame(
            [
                parts.named([*self.classes, None], labels, "label"),
                *(pl.Series(name, each, nan_to_null=True) for name, each in numbers.items()),
                parts.named(_STATUSES, statuses, "status"),
            ]
        )


def _distinct(texts: pl.Series) -> tuple[pl.Series, NDArray[np.integer] | slice]:
    """Each text once, and where to find each of the given ones among those."""
    if len(texts) > 1 and len(distinct := texts.unique(maintain_order=True)) < len(texts):
        return distinct, texts.replace_strict(distinct, np.arange(len(distinct))).to_numpy()
    return texts, slice(None)


def as_series(texts: Iterable[str | None]) -> pl.Series:
    if not isinstance(texts, pl.Series):
        listed = [texts] if isinstance(texts, str) else texts
        # Whatever is not a string, such as pandas' NaN, holds no text.
        texts = series([str(text) if isinstance(text, str) else None for text in listed])
    texts = texts.cast(pl.String)
    if texts.estimated_size() > MAX_CHARACTERS and (texts.str.len_chars() > MAX_CHARACTERS).any():
        raise MoodlineError(f"A post is over the limit of {MAX_CHARACTERS:,} characters.")
    return texts
