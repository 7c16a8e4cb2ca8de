"""How much less a share says when one account wrote many of its posts."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from moodline.evaluation.intervals import student
from moodline.evaluation.metrics import Labels, Numbers

_TINY = 1e-12
_MOST_LEVERAGE = 0.9


def sums(index: Labels, values: Numbers, size: int = 0) -> Numbers:
    """The rows of `values`, added up by their index."""
    totals = np.zeros((max(size, index.max(initial=-1) + 1), values.shape[1]))
    for column, each in enumerate(values.T):
        totals[:, column] = np.bincount(index, each, size)
    return totals


def first_rows(*columns: pl.Series | Labels) -> Labels:
    """For each row, the first row that has the same values: a quick way to number groups."""
    keys = pl.DataFrame({f"key{number}": column for number, column in enumerate(columns)})
    return (
        keys.with_row_index()
        .select(pl.first("index").over(keys.columns))
        .to_numpy()[:, 0]
        .astype(np.int64)
    )


def standardised(hits: Numbers, shares: Numbers) -> Numbers:
    """How far each post is from its share, in standard deviations."""
    return np.asarray((hits - shares) / np.sqrt(np.maximum(shares * (1 - shares), _TINY)))


@dataclass(frozen=True)
class Accounts:
    """Who wrote each post, and how alike two posts of one account are."""

    of_post: Labels
    likeness: Numbers
    """Each class's intraclass correlation: 0 if authors make no difference, 1 if they make all."""
    doubt: float
    """What the accounts' part of a variance is multiplied by, because they are few."""

    @classmethod
    def find(cls, authors: pl.Series, hits: Numbers) -> "Accounts | None":
        """None if no account wrote twice, or one wrote it all. A post with no author is alone."""
        rows = np.arange(len(authors))
        of_post = np.where(authors.is_null().to_numpy(), rows, first_rows(authors))
        count = int((of_post == rows).sum())
        if count in (1, len(rows)):
            return None
        return cls(of_post, _likeness(of_post, hits), float(student(count - 1)))


def _likeness(of_post: Labels, hits: Numbers) -> Numbers:
    """The mean agreement of pairs of posts, with each account weighted by how well it shows it."""
    errors = standardised(hits, hits.mean(axis=0))
    posts = np.bincount(of_post)
    products = (sums(of_post, errors) ** 2 - sums(of_post, errors**2))[posts > 1]
    # The mean is made of these very accounts, which hides part of their spread.
    seen = 1 - ((posts / len(hits)) ** 2).sum()
    sizes, likeness = posts[posts > 1, None], np.ones(hits.shape[1])
    for _ in range(8):
        trust = 1 / (1 + (sizes - 1) * likeness) ** 2
        agreement = (trust * products).sum(axis=0) / (trust * sizes * (sizes - 1)).sum(axis=0)
        likeness = (agreement / seen).clip(0, 1)
    return likeness


def variances(
    errors: Numbers, weights: Numbers, estimate: Labels, size: int, accounts: Accounts | None
) -> Numbers:
    """The variance of weighted sums of standardised errors: 1/n for a mean of independent posts.

    `estimate` says which of the `size` sums each post is in. The result is the larger of what
    the accounts' usual likeness predicts, which holds for small groups, and the cluster-robust
    estimate, which sees one busy account that is unlike the rest.
    """
    terms = errors * weights[:, None]
    predicted = np.bincount(estimate, weights**2, size)[:, None]
    robust = sums(estimate, terms**2, size)
    if accounts:
        cell = first_rows(estimate, accounts.of_post)
        shared = np.bincount(cell)[cell] > 1
        heads, cell = np.unique(cell[shared], return_inverse=True)
        terms, weights = terms[shared], weights[shared]
        weight = np.bincount(cell, weights)
        pairs = np.bincount(estimate[heads], weight**2 - np.bincount(cell, weights**2), size)
        predicted = predicted + accounts.doubt * accounts.likeness * pairs.clip(0)[:, None]
        products = sums(cell, terms) ** 2 - sums(cell, terms**2)
        unseen = 1 - np.minimum(np.abs(weight), _MOST_LEVERAGE)[:, None]
        robust = robust + accounts.doubt * sums(estimate[heads], products / unseen, size)
    return np.asarray(np.maximum(predicted, robust))
