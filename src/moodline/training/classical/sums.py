"""The methods whose answer is a weighted sum: naive Bayes, logistic regression, SVM and SGD."""

import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from moodline.evaluation.metrics import Numbers
from moodline.models.bag import Bag
from moodline.models.pipeline import Matrix
from moodline.training.classical.vectors import fit_bag, matrix
from moodline.training.task import Params, Task

_THRESHOLD_SCALE = 3  # a larger feature value lets the penalty leave the thresholds alone


@dataclass(frozen=True)
class FittedSum:
    bag: Bag
    weights: Numbers
    """By power, class and feature."""
    bias: Numbers
    record: dict[str, Any] = field(default_factory=dict)

    def logits(self, texts: pl.Series) -> Matrix:
        found = matrix(self.bag, texts)
        terms = (found.power(power) @ each.T for power, each in enumerate(self.weights, 1))
        logits = sum(terms, self.bias)
        return np.asarray(logits - logits.mean(1, keepdims=True), np.float32)

    def save(self, folder: Path, temperature: float) -> dict[str, Any]:
        centred = {
            "weights": self.weights - self.weights.mean(1, keepdims=True),
            "bias": self.bias - self.bias.mean(),
        }
        self.bag.save(
            folder,
            {name: (each / temperature).astype(np.float32) for name, each in centred.items()},
        )
        return {"kind": "weighted-sum", "features": self.bag.weighting}


def _linear(method: str, params: Params, task: Task, intercept: bool) -> Any:
    shared = {"fit_intercept": intercept, "random_state": task.seed}
    lasso = params["penalty"] == "l1"
    if method == "svm":
        return LinearSVC(C=params["c"], penalty=params["penalty"], tol=1e-2, max_iter=200, **shared)
    if method == "sgd":
        alpha = 1 / (params["c"] * len(task.labels))
        return SGDClassifier(
            "modified_huber", penalty=params["penalty"], alpha=alpha, max_iter=30, **shared
        )
    solver = "newton-cg" if not lasso else "saga" if intercept else "liblinear"
    tolerance = 1e-2 if solver == "saga" else 1e-3 if lasso else 1e-4
    return LogisticRegression(
        C=params["c"], l1_ratio=float(lasso), solver=solver, tol=tolerance, max_iter=200, **shared
    )


def fit(method: str, task: Task, params: Params) -> FittedSum:
    bag, found = fit_bag(task.texts, params)
    if method == "gaussian-nb":
        return FittedSum(bag, *_gaussian(found, task, params["smoothing"]))
    if method == "naive-bayes":
        bayes = MultinomialNB(alpha=params["alpha"]).fit(
            found, task.labels, task.class_weights[task.labels]
        )
        return FittedSum(bag, bayes.feature_log_prob_[None], bayes.class_log_prior_)

    # The vectors are too short for threads to pay, and validation judges an unfinished fit.
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        return FittedSum(bag, *_discriminative(method, found, task, params))


def _discriminative(
    method: str, found: sparse.csr_matrix, task: Task, params: Params
) -> tuple[Numbers, Numbers]:
    weights = task.class_weights[task.labels]
    if (params["ordinal"] and task.ordered) or len(task.classes) == 2:
        # One score for each post, and a threshold between each two classes.
        cuts = np.arange(len(task.classes) - 1)
        marks = sparse.kron(_THRESHOLD_SCALE * np.eye(len(cuts)), np.ones((len(weights), 1)))
        stacked = sparse.hstack([sparse.vstack([found] * len(cuts)), marks], "csr")
        above = (task.labels > cuts[:, None]).ravel()
        model = _linear(method, params, task, intercept=False)
        model.fit(stacked, above, sample_weight=np.tile(weights, len(cuts)))
        score, thresholds = np.split(model.coef_[0], [-len(cuts)])
        by_class = np.outer(np.arange(len(task.classes), dtype=float), score)
        return by_class[None], np.r_[0, _THRESHOLD_SCALE * thresholds.cumsum()]
    model = _linear(method, params, task, intercept=True)
    model.fit(found, task.labels, sample_weight=weights)
    return model.coef_[None], model.intercept_


def _gaussian(found: sparse.csr_matrix, task: Task, smoothing: float) -> tuple[Numbers, Numbers]:
    """scikit-learn's GaussianNB, which takes no sparse matrix, as weights on x and x squared."""
    members = np.eye(len(task.classes))[task.labels]
    counts, found = members.sum(0), found.astype(float)
    means, squares = ((found.power(power).T @ members / counts).T for power in (1, 2))
    shares = counts / counts.sum()
    spread = (shares @ squares - (shares @ means) ** 2).max()
    variances = squares - means**2 + smoothing * max(spread, 1e-9)
    prior = np.log(counts * task.class_weights)
    bias = prior - (np.log(variances) + means**2 / variances).sum(1) / 2
    return np.stack([means / variances, -0.5 / variances]), bias
