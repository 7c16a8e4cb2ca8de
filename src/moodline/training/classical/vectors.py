"""Choose the words and pairs to count, and make the sparse matrix that scikit-learn takes."""

import numpy as np
import polars as pl
from scipy import sparse

from moodline.models.bag import TOKEN, Bag
from moodline.models.linear import Features, tokens
from moodline.training.task import Params
from moodline.training.vocabulary import commonest_first

_FEW_POSTS = 500


def commonest(values: pl.Series, least: int, most: int) -> pl.Series:
    return commonest_first(values).filter(pl.col("count") >= least)["value"].head(most)


def fit_bag(texts: pl.Series, params: Params) -> Bag:
    least = 1 if len(texts) < _FEW_POSTS else 2
    words = commonest(tokens(texts, TOKEN)[0], least, params["vocabulary"]).to_list()
    features = Features(words, np.empty(0, np.int64), TOKEN)
    if params["pairs"]:
        pairs, _ = features.paired(*features.numbered(texts))
        known = np.all(np.divmod(pairs, len(words) + 1), axis=0)
        chosen = commonest(pl.Series(pairs[known]), 2, params["vocabulary"])
        features = Features(words, chosen.sort().to_numpy(), TOKEN)
    _, columns, _ = Bag(features, "counts", np.empty(0, np.float32)).cells(texts)
    rarity = 1 + np.log((1 + len(texts)) / (1 + np.bincount(columns, minlength=len(features))))
    return Bag(features, params["features"], rarity.astype(np.float32))


def matrix(bag: Bag, texts: pl.Series) -> sparse.csr_matrix:
    rows, columns, values = bag.cells(texts)
    return sparse.csr_matrix((values, (rows, columns)), (len(texts), len(bag.features)))
