"""Every method as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from moodline.errors import MoodlineError, optional
from moodline.evaluation.labels import matching
from moodline.models.pipeline import as_series
from moodline.models.protocol import SENTIMENTS
from moodline.posts.repair import repair
from moodline.training.corpus import gather
from moodline.training.learning import Learner
from moodline.training.recipe import check_method, check_used, language_shares, recipe_for
from moodline.training.settings import Settings
from moodline.training.splits import split

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.validation import check_is_fitted
except ModuleNotFoundError:  # `help(moodline)` and `import *` reach this module in any install
    BaseEstimator, ClassifierMixin = type("BaseEstimator", (), {}), type("ClassifierMixin", (), {})


class SentimentClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes texts, or a table with one column of them. The parameters are those of `train`.

    `fit` sets aside `val_share` of the posts for validation. Every text gets a label: any language
    is scored, and an empty text gets the commonest class. After `fit`, `model_` is the model.
    """

    def __init__(
        self,
        method: str = "small",
        *,
        base: str | None = None,
        embeddings: str | None = None,
        features: str | None = None,
        steps: str | Sequence[str] | None = None,
        classes: Sequence[Any] | None = None,
        balance: str = Settings.balance,
        epochs: int | None = None,
        params: Mapping[str, Any] | None = None,
        search: str | None = None,
        search_minutes: float = Settings.search_minutes,
        val_share: float = Settings.val_share,
        seed: int = Settings.seed,
    ) -> None:
        optional("sklearn", "train")
        self.method, self.base, self.embeddings, self.features = method, base, embeddings, features
        self.steps, self.classes, self.balance, self.epochs = steps, classes, balance, epochs
        self.params, self.search, self.search_minutes = params, search, search_minutes
        self.val_share, self.seed = val_share, seed

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        texts, labels = _texts(X), np.asarray(y).ravel()
        if len(texts) != len(labels):
            raise MoodlineError(f"There are {len(texts):,} texts and {len(labels):,} labels.")
        if any(label is None or label != label for label in labels):
            raise MoodlineError("Some labels are missing. Leave those posts out.")
        classes, counts = np.unique(labels, return_counts=True)
        given = self.get_params()
        method = check_method(given.pop("method"))
        settings = Settings(**given, test_share=0, languages="any")
        check_used([method], settings)

        blank = ("id", "repost_of", "time", "status", "split", "purpose", "audit_digests")
        rows = pl.DataFrame({"text": repair(texts), "label": [str(label) for label in labels]})
        rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in blank)
        corpus = gather(rows, settings)
        if not corpus.ordered and matching(corpus.classes, SENTIMENTS):  # such as -1, 0 and 1
            corpus = gather(rows, replace(settings, classes=[str(name) for name in classes]))
        if len(corpus.classes) != len(classes):
            raise MoodlineError("A class has only empty texts.")
        part = split(corpus, settings).main
        recipe = recipe_for(method, language_shares(part.train["text"]), settings, self.base)
        self.model_ = Learner(corpus, settings).learn(recipe, part)
        self.classes_, self.class_prior_ = classes, counts / counts.sum()
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self)
        scores = self.model_.predict(_texts(X))
        chances = scores.select(f"p_{name}" for name in self.classes_).to_numpy().astype(float)
        chances = np.where(np.isnan(chances), self.class_prior_, chances)
        return np.asarray(chances / chances.sum(1, keepdims=True))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(1)
        return np.asarray(self.classes_[best])

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write a model folder, for `--model`."""
        check_is_fitted(self)
        return self.model_.save(folder)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _texts(given: ArrayLike) -> pl.Series:
    cells = np.asarray(given, dtype=object)
    if cells.ndim == 0 or cells.size != len(cells):
        raise MoodlineError("X is a list of texts, or a table with one column of them.")
    return as_series(cells.ravel())
