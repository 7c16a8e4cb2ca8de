"""The labelled posts that `train` reads: people's labels where there are any, else first labels."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation.labelled import digests
from moodline.labelling.store import AUDIT, PERSON, REVIEW, Store
from moodline.labelling.verdicts import verdicts
from moodline.labelling.withholding import withheld_by_others

log = logging.getLogger(__name__)

_BY_PERSON = pl.col("label_source") == PERSON


def corpus(
    store: Store, balance: bool, reviewed_only: bool, keep_out: Sequence[Path]
) -> pl.DataFrame:
    """`post`, `id`, `text`, `label` and `label_source`, in the store's random order."""
    task = store.tasks().get(REVIEW)
    if task is None:
        raise MoodlineError(
            f"{store.folder} holds only an audit, which is never used for training. "
            "Make first labels with --model or --words."
        )
    said = verdicts(store.answers(REVIEW)).select("post", "tied", said="label", seen=True)
    posts = store.queue(REVIEW).join(said, "post", "left").sort("post")
    has_said = pl.col("said").is_not_null()
    posts = posts.with_columns(
        # A post without an id gets one that no spreadsheet takes for a number.
        pl.col("id").fill_null(pl.format("{}-{}", pl.lit(store.mark), "post")),
        label=pl.coalesce("said", "label"),
        label_source=pl.when(has_said).then(pl.lit(PERSON)).otherwise("label_source"),
    )
    elsewhere, audits = withheld_by_others(store, keep_out)
    reasons = {
        "in another folder's audit": pl.col("post").is_in(elsewhere.implode()),
        "disputed": pl.col("tied"),
        "skipped": pl.col("seen") & ~has_said,
        "no label": pl.col("label").is_null(),
        "not reviewed": ~_BY_PERSON & reviewed_only,
    }
    copies = store.table("SELECT post FROM posts WHERE original != post").height
    audited = store.collection["ledger"]["scored"] - copies - task.size
    left_out = {"copies": copies, "in the audit": audited}
    for reason, rows in reasons.items():
        kept = posts.filter(~rows.fill_null(False))
        left_out[reason], posts = posts.height - kept.height, kept
    if balance and not posts.is_empty():
        kept = _balanced(posts, task.classes)
        left_out["for balance"], posts = posts.height - kept.height, kept
    counted = ", ".join(f"{reason}: {count:,}" for reason, count in left_out.items() if count)
    if posts.is_empty():
        raise MoodlineError(f"No labelled post is left to export ({counted}).")
    if counted:
        log.info("Left out of the corpus: %s.", counted.replace(":", ""))
    posts = posts.select("post", "id", "text", "label", "label_source")
    texts = pl.concat([store.queue(AUDIT)["text"], *audits])
    return _with_audit_digests(posts, texts) if len(texts) else posts


def _with_audit_digests(posts: pl.DataFrame, audited: pl.Series) -> pl.DataFrame:
    """Deal the audit posts' digests out over the rows, so that self-training can leave them out."""
    marks = digests(audited).to_list()
    cells = [" ".join(marks[row :: posts.height]) or None for row in range(posts.height)]
    return posts.with_columns(audit_digests=pl.Series(cells, dtype=pl.String))


def _balanced(posts: pl.DataFrame, classes: list[str]) -> pl.DataFrame:
    """As many of each class as the rarest has: people's labels first, then posts at random."""
    sizes = [int((posts["label"] == name).sum()) for name in classes]
    if not min(sizes):
        raise MoodlineError(
            f"No post is labelled {classes[np.argmin(sizes)]}, so the classes cannot be balanced."
        )
    # From the far end of the random order, since every audit of these posts starts at the near one.
    first = posts.sort(_BY_PERSON, "post", descending=True)
    return first.filter(pl.int_range(pl.len()).over("label") < min(sizes)).sort("post")
