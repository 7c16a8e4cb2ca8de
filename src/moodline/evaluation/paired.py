"""Whether one model really beats another on the same posts."""

import math
from collections.abc import Mapping
from itertools import combinations

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.evaluation.intervals import Z
from moodline.evaluation.metrics import Labels

LEVEL = 0.05
_SCHEMA = {"a": pl.String, "b": pl.String} | dict.fromkeys(
    ("difference", "low", "high", "p"), pl.Float64
)


def paired_tests(right: Mapping[str, NDArray[np.bool_]], groups: Labels) -> pl.DataFrame:
    """For each two models, a's accuracy less b's, and McNemar's test with Holm's correction.

    `right` says which posts each model got right. Copies of a post, which share a number in
    `groups`, are one piece of evidence.
    """
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    rows = []
    for a, b in combinations(right, 2):
        leads = np.bincount(groups, right[a].astype(int) - right[b])
        difference = leads.sum() / sizes.sum()
        half = Z * math.sqrt(((leads - difference * sizes) ** 2).sum()) / sizes.sum()
        z = max(abs(leads.sum()) - abs(leads).max(), 0) / math.sqrt((leads**2).sum() or 1)
        p = math.erfc(z / math.sqrt(2))
        rows.append((a, b, difference, difference - half, difference + half, p))
    place = pl.col("p").rank("ordinal")
    holm = (pl.col("p") * (pl.len() + 1 - place)).sort_by(place).cum_max().gather(place - 1)
    tests = pl.DataFrame(rows, _SCHEMA, orient="row").with_columns(p_holm=holm.clip(0, 1))
    return tests.with_columns(real=pl.col("p_holm") < LEVEL)
