"""Choose the words and pairs to count, and make the sparse matrix that scikit-learn takes."""

import numpy as np
import polars as pl
from scipy import sparse

from moodline.models.bag import TOKEN, Bag, Cells, counted
from moodline.models.linear import Features, tokens
from moodline.training.task import Params
from moodline.training.vocabulary import commonest_first

_FEW_POSTS = 500


def commonest(values: pl.Series, least: int, most: int) -> pl.Series:
    return commonest_first(values).filter(pl.col("count") >= least)["value"].head(most)


def fit_bag(texts: pl.Series, params: Params) -> tuple[Bag, sparse.csr_matrix]:
    """The bag, and the matrix of these texts."""
    least = 1 if len(texts) < _FEW_POSTS else 2
    found, rows = tokens(texts, TOKEN)
    words = commonest(found, least, params["vocabulary"]).to_list()
    features = Features(words, np.empty(0, np.int64), TOKEN)
    numbers = features.numbers(found)
    if params["pairs"]:
        pairs, _ = features.paired(numbers, rows)
        known = np.all(np.divmod(pairs, len(words) + 1), axis=0)
        chosen = commonest(pl.Series(pairs[known]), 2, params["vocabulary"])
        features = Features(words, chosen.sort().to_numpy(), TOKEN)
    rows, columns, counts = counted(*features.with_pairs(numbers, rows), len(features))
    rarity = 1 + np.log((1 + len(texts)) / (1 + np.bincount(columns, minlength=len(features))))
    bag = Bag(features, params["features"], rarity.astype(np.float32))
    return bag, _sparse(bag, len(texts), bag.weighed(rows, columns, counts))


def matrix(bag: Bag, texts: pl.Series) -> sparse.csr_matrix:
    return _sparse(bag, len(texts), bag.cells(texts))


def _sparse(bag: Bag, height: int, cells: Cells) -> sparse.csr_matrix:
    rows, columns, values = cells
    return sparse.csr_matrix((values, (rows, columns)), (height, len(bag.features)))
