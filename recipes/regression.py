"""Softmax regression against soft targets, which scikit-learn does not take."""

import numpy as np
import polars as pl
from scipy import optimize, sparse, special

from moodline.models.linear import Features, Linear, strength, tokens


def frequent_words(texts: pl.Series, at_least: int) -> list[str]:
    """A long number may be someone's phone, so it is left out."""
    counts = tokens(texts)[0].alias("word").value_counts()
    counts = counts.filter(~pl.col("word").str.contains("[0-9]{7}"))
    return counts.filter(pl.col("count") >= at_least)["word"].sort().to_list()


def letter_groups(words: list[str], features: int) -> sparse.csr_array:
    """Features by groups of three to five letters, without accents. Only words have any."""
    plain = pl.Series(words).str.normalize("NFKD").str.replace_all(r"\p{Mn}", "")
    found = [
        (feature, word[start : start + size])
        for feature, word in enumerate("<" + plain + ">", 1)
        for size in (3, 4, 5)
        for start in range(len(word) - size + 1)
    ]
    table = pl.DataFrame(found, ["feature", "group"], orient="row").filter(
        pl.len().over("group") > 1
    )
    table = table.select(
        "feature", group=pl.col("group").rank("dense") - 1, value=pl.len().over("feature") ** -0.5
    )
    places = (table["feature"].to_numpy(), table["group"].to_numpy())
    shape = (features, places[1].max() + 1)
    return sparse.csr_array((table["value"].to_numpy(), places), shape, np.float32)


def fit(
    features: Features,
    texts: pl.Series,
    targets: np.ndarray,
    penalty: float,
    sharing: float,
    iterations: int = 60,
) -> Linear:
    """Minimise summed cross-entropy plus an L2 penalty. A row of targets sums to its weight.

    A word's weight is its own plus `sharing` times that of its letter groups, so rare spellings
    learn from common ones. The two are added up here, and cost nothing when scoring.
    """
    columns, rows = features.of(texts)
    values = strength(rows, len(texts))[rows].astype(np.float32)
    places = (rows.astype(np.int32), columns.astype(np.int32))
    matrix = sparse.csr_array((values, places), shape=(len(texts), len(features)))
    matrix = sparse.hstack([matrix, np.ones((len(texts), 1), np.float32)], format="csr")
    targets = targets.astype(np.float32)
    totals = targets.sum(1, keepdims=True)
    # Scaling each feature by its curvature lets L-BFGS converge on rare and common ones alike.
    groups = sharing * letter_groups(features.words, matrix.shape[1])
    made_of = sparse.hstack(
        [sparse.eye_array(matrix.shape[1], dtype=np.float32), groups], format="csr"
    )
    scale = (0.15 * matrix.power(2).sum(0) @ made_of.power(2) + penalty)[:, None] ** -0.5

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = (flat.reshape(len(scale), -1) * scale).astype(np.float32)
        logs = special.log_softmax(matrix @ (made_of @ weights), axis=1)
        value = penalty / 2 * (weights**2).sum(dtype=float) - (targets * logs).sum(dtype=float)
        gradient = made_of.T @ (matrix.T @ (np.exp(logs) * totals - targets)) + penalty * weights
        return value, (gradient * scale).ravel().astype(float)

    start = np.zeros(len(scale) * targets.shape[1])
    found = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxiter": iterations, "maxcor": 6}
    )
    weights = made_of @ (found.x.reshape(len(scale), -1) * scale).astype(np.float32)
    return Linear(features, weights[:-1].T, weights[-1])
