"""How much of a collection its busiest accounts wrote."""

from typing import Any

import numpy as np
import polars as pl

from moodline.evaluation.clusters import Tally, account_numbers
from moodline.evaluation.metrics import Labels
from moodline.study.groups import Grouped
from moodline.study.own_tables import scored_table

_WIDER = 1.5
_TOP_TEN, _ENOUGH_POSTS = 0.2, 200


def concentration(scored: Any) -> pl.DataFrame:
    """The posts of the busiest 1, 10, 100... accounts and of all, and the shares without them."""
    grouped = Grouped.of(scored_table(scored))
    written = _by_account(grouped).cumsum(axis=0)
    steps = [10**power for power in range(10) if 10**power < len(written)]
    accounts = np.array(steps + [len(written)] * bool(len(written)), dtype=np.int64)
    posts = written[accounts - 1].sum(axis=1)
    rest = grouped.counts[0] - written[accounts - 1]
    with np.errstate(invalid="ignore"):
        without = rest / rest.sum(axis=1, keepdims=True)
    columns = {"accounts": accounts, "posts": posts.astype(np.int64)}
    return pl.DataFrame(
        columns
        | {"share": posts / max(grouped.posts.height, 1)}
        | {f"{name}_without": each for name, each in zip(grouped.classes, without.T, strict=True)},
        nan_to_null=True,
    )


def summary(scored: Any) -> dict[str, Any] | None:
    """None where no post has an author. `widening` is what the accounts do to an interval."""
    grouped = Grouped.of(scored_table(scored))
    written, posts = _by_account(grouped).sum(axis=1).cumsum(), grouped.posts.height
    if not len(written):
        return None
    widening = float(np.sqrt(grouped.variances.max() * posts).round(6))
    top_ten = float(written[:10][-1] / posts)
    return {
        "accounts": len(written),
        "posts_with_author": int(written[-1]),
        "top_account_share": float(written[0] / posts),
        "top_ten_share": top_ten,
        "accounts_for_half": int((written < written[-1] / 2).sum()) + 1,
        "widening": widening,
        "concentrated": widening >= _WIDER or (top_ten >= _TOP_TEN and posts >= _ENOUGH_POSTS),
    }


def _by_account(grouped: Grouped) -> Labels:
    """Each account's posts by class, the busiest first."""
    authors = grouped.posts.get_column("author", default=pl.Series().clear(grouped.posts.height))
    account = account_numbers(authors).drop_nulls().rank("dense").to_numpy()
    label = grouped.tally.label[authors.is_not_null().to_numpy()]
    written = Tally(account, label, (int(account.max(initial=0)) + 1, len(grouped.classes))).counts
    posts = written.sum(axis=1)
    return written[np.argsort(-posts, kind="stable")[: np.count_nonzero(posts)]]
