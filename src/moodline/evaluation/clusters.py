"""How much less a share says when one account wrote many of its posts."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import polars as pl

from moodline.evaluation.batches import Keys, batches, runs
from moodline.evaluation.intervals import student
from moodline.evaluation.metrics import Labels, Numbers

_TINY = 1e-12
_MOST_LEVERAGE = 0.9


def sums(index: Keys, values: Numbers, size: int = 0) -> Numbers:
    """The rows of `values`, added up by their index."""
    totals = np.zeros((max(size, int(index.max()) + 1 if len(index) else 0), values.shape[1]))
    for column, each in enumerate(values.T):
        totals[:, column] = np.bincount(index, each, size)
    return totals


def account_numbers(authors: pl.Series) -> pl.Series:
    """Authors numbered in the order of their names. Those that have numbers keep them."""
    return authors if authors.dtype == pl.UInt32 else authors.cast(pl.String).rank("dense")


@dataclass(frozen=True)
class Tally:
    """Posts by group and class."""

    group: Keys
    label: Keys
    shape: tuple[int, int]
    weights: Numbers | None = None

    def _added(self, values: Numbers | None) -> Numbers:
        cells = np.multiply(self.group, self.shape[1], dtype=np.intp)
        cells += self.label
        totals = np.bincount(cells, values, self.shape[0] * self.shape[1])
        return cast(Numbers, totals.reshape(self.shape))

    @cached_property
    def counts(self) -> Labels:
        return self._added(None).astype(np.int64)

    @cached_property
    def totals(self) -> Numbers:
        return self.counts.astype(float) if self.weights is None else self._added(self.weights)

    @cached_property
    def squares(self) -> Numbers:
        return self.totals if self.weights is None else self._added(self.weights**2)

    @cached_property
    def shares(self) -> Numbers:
        """NaN for a group with nothing in it."""
        with np.errstate(invalid="ignore"):
            return np.asarray(self.totals / self.totals.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Accounts:
    """Who wrote more than once, and how alike two posts of one account are."""

    count: int
    repeaters: list[tuple[Keys, Keys]]
    """In batches: the posts of those accounts, in the accounts' order, and each one's number."""
    likeness: Numbers
    """Each class's intraclass correlation: 0 if authors make no difference, 1 if they make all."""

    @classmethod
    def find(cls, authors: pl.Series, label: Keys, classes: int) -> "Accounts | None":
        """None if no account wrote twice, or one wrote it all. A post with no author is alone."""
        numbers, named = account_numbers(authors), authors.is_not_null().arg_true().to_numpy()
        count, repeaters = authors.null_count(), list[tuple[Keys, Keys]]()
        for account, rows in batches(numbers.drop_nulls().to_numpy(), named):
            sizes = runs(account)[1]
            count += len(sizes)
            rows, sizes = rows[np.repeat(sizes > 1, sizes)], sizes[sizes > 1]
            if len(rows):
                repeaters.append((rows, np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)))
        if count in (1, len(authors)):
            return None
        return cls(count, repeaters, _likeness(repeaters, label, classes))

    def are(self, tally: Tally) -> bool:
        """Whether the groups are the accounts under another name."""
        return np.count_nonzero(tally.counts.sum(axis=1)) == self.count and all(
            len(runs(tally.group[rows])[0]) == account[-1] + 1 for rows, account in self.repeaters
        )


def _spread(shares: Numbers) -> Numbers:
    return np.maximum(shares * (1 - shares), _TINY)


def _squared_errors(counts: Numbers, shares: Numbers) -> Numbers:
    """From rows of posts by class: how far they are from the shares, in variances."""
    others = counts.sum(axis=1, keepdims=True) - counts
    return np.asarray((counts * (1 - shares) ** 2 + others * shares**2) / _spread(shares))


def _likeness(repeaters: list[tuple[Keys, Keys]], label: Keys, classes: int) -> Numbers:
    """The mean agreement of pairs of posts, with each account weighted by how well it shows it."""
    shares = np.array([np.count_nonzero(label == each) for each in range(classes)]) / len(label)
    by_size = []
    for rows, account in repeaters:
        written = Tally(account, label[rows], (int(account[-1]) + 1, classes)).totals
        posts = written.sum(axis=1, keepdims=True)
        own = (written - posts * shares) ** 2 / _spread(shares) - _squared_errors(written, shares)
        sizes, size = np.unique(posts[:, 0], return_inverse=True)
        by_size.append(np.column_stack([sizes, sums(size, np.hstack([posts * (posts - 1), own]))]))
    sizes, pairs, products = np.hsplit(np.concatenate(by_size), [1, 2])
    # The mean is made of these very accounts, which hides part of their spread.
    seen, likeness = 1 - (pairs.sum() + len(label)) / len(label) ** 2, np.ones(classes)
    for _ in range(8):
        trust = 1 / (1 + (sizes - 1) * likeness) ** 2
        likeness = ((trust * products).sum(axis=0) / (trust * pairs).sum(axis=0) / seen).clip(0, 1)
    return likeness


def variances(
    tally: Tally, accounts: Accounts | None, signs: Keys | None = None, into: Keys | None = None
) -> Numbers:
    """Of each group's shares, in units of share × (1 − share): 1/n for independent posts.

    Or of sums of shares: each group goes, with its sign, `into` one. A sum's groups are neighbours.
    The result is the larger of what the accounts' usual likeness predicts, which holds for small
    groups, and the cluster-robust estimate, which sees one busy account that is unlike the rest.
    """
    (groups, classes), totals = tally.shape, tally.totals.sum(axis=1)
    into = np.arange(groups) if into is None else into
    scale = (1 if signs is None else signs) / np.where(totals > 0, totals, 1)
    shares, squares = np.nan_to_num(tally.shares), tally.squares * scale[:, None] ** 2
    predicted = sums(into, squares.sum(axis=1, keepdims=True))
    robust = sums(into, _squared_errors(squares, shares))
    if not accounts:
        return np.maximum(predicted, robust)
    size, deviations = len(robust), np.sqrt(_spread(shares))
    pairs, products = np.zeros(size), np.zeros(robust.shape)
    for rows, account in accounts.repeaters:
        account, group, label, weight, square, posts = _alike(tally, rows, account)
        # A cell is an account's posts in one sum. Only those of several posts add anything.
        starts, lengths = runs(account * size + into[group])
        shared = np.add.reduceat(posts, starts) > 1
        kept, estimate = np.repeat(shared, lengths), into[group[starts[shared]]]
        cell, group = np.repeat(np.arange(len(estimate)), lengths[shared]), group[kept]
        weight, square = weight[kept] * scale[group], square[kept] * scale[group] ** 2
        own = np.bincount(cell, weight)
        pairs += np.bincount(estimate, own**2 - np.bincount(cell, square), size)
        unseen = 1 - np.minimum(np.abs(own), _MOST_LEVERAGE)
        for each in range(classes):
            errors = ((label[kept] == each) - shares[:, each][group]) / deviations[:, each][group]
            cross = np.bincount(cell, errors * weight) ** 2 - np.bincount(cell, errors**2 * square)
            products[:, each] += np.bincount(estimate, cross / unseen, size)
    # The accounts' part grows because they are few.
    doubt = student(accounts.count - 1)
    predicted = predicted + doubt * accounts.likeness * pairs.clip(0)[:, None]
    return np.asarray(np.maximum(predicted, robust + doubt * products))


def _alike(
    tally: Tally, rows: Keys, account: Keys
) -> tuple[Keys, Keys, Keys, Numbers, Numbers, Keys]:
    """Each distinct account, group and label in order, with its weight, squared weights and posts.

    Sums of these come out the same whatever the order of the rows.
    """
    groups, classes = tally.shape
    keys = (account.astype(np.int64) * groups + tally.group[rows]) * classes + tally.label[rows]
    if tally.weights is None:
        keys.sort()
        starts, posts = runs(keys)
        weight = square = posts.astype(float)
    else:
        order = keys.argsort()
        keys, weights = keys[order], tally.weights[rows[order]]
        starts, posts = runs(keys)
        weight, square = np.add.reduceat(weights, starts), np.add.reduceat(weights**2, starts)
    rest = keys[starts] // classes
    account = rest // groups
    return account, rest - account * groups, keys[starts] - rest * classes, weight, square, posts
