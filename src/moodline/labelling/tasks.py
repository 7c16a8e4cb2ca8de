"""The two things that people are asked to do: label an audit blind, and review first labels."""

import logging
from collections.abc import Sequence
from typing import Any

import polars as pl

from moodline._version import __version__
from moodline.errors import MoodlineError
from moodline.labelling.first_labels import SPANISH, Labeller, first_labels
from moodline.labelling.store import AUDIT, REVIEW, Store
from moodline.labelling.withholding import exported_before, withheld
from moodline.models.loading import NAMES

log = logging.getLogger(__name__)

_POST = pl.col("post")


def draw_audit(store: Store, size: int, classes: Sequence[str]) -> None:
    """The store's first posts. A larger audit holds the smaller one, and is as random."""
    _check_classes(store, AUDIT, classes)
    earlier = store.tasks().get(AUDIT)
    if earlier and (earlier.size, earlier.classes) == (size, list(classes)):
        return
    posts = store.posts()
    if size > posts.height:
        log.info("There are only %s posts, so the audit has them all.", f"{posts.height:,}")
    if earlier and size < earlier.size:
        log.info("The audit keeps its %s posts.", f"{earlier.size:,}")
        size = earlier.size
    queue = posts.head(size).select("post", label=None, label_source=None)
    store.set_task(AUDIT, classes, queue, {}, withheld(posts, size).to_list())
    log.info(
        "The audit is %s random posts of %s (%s), to be labelled %s.",
        f"{queue.height:,}",
        f"{posts.height:,}",
        store.described,
        ", ".join(classes),
    )
    if overlap := exported_before(store):
        log.warning(
            "%s of the audit's posts are in an earlier export. Export again before you train.",
            f"{overlap:,}",
        )


def propose(
    store: Store,
    by: Labeller,
    classes: Sequence[str],
    thresholds: Sequence[float] | None,
    choice: dict[str, str | None] | None,
) -> None:
    """Give first labels, and queue them with the most doubtful first. People's labels are kept.

    `choice` is what the user named as the model or word list, if it can be named again.
    """
    _check_classes(store, REVIEW, classes)
    audit, earlier = store.tasks().get(AUDIT), store.tasks().get(REVIEW)
    origin: dict[str, Any] = {"choice": choice, "name": by.name, "source": by.source}
    origin |= {"thresholds": thresholds, "moodline": __version__}
    # A folder or a file may have changed since the last time, but not what is built in.
    is_built_in = choice is not None and choice["model"] in (*NAMES, SPANISH)
    if is_built_in and earlier and (earlier.origin, earlier.classes) == (origin, list(classes)):
        return
    posts = store.posts()
    free = ~_POST.is_in(withheld(posts, audit.size if audit else 0).implode())
    posts = posts.filter(free & (pl.col("original") == _POST))
    queue = posts.select("post", label=None, label_source=None)
    if not posts.is_empty():
        queue = posts.hstack(first_labels(posts["text"], by, classes, thresholds))
        # Ties start from the far end of the random order, where no later audit will take them.
        queue = queue.sort("doubt", "post", descending=True, nulls_last=True)
    store.set_task(REVIEW, classes, queue, origin)


def _check_classes(store: Store, purpose: str, classes: Sequence[str]) -> None:
    task = store.tasks().get(purpose)
    if task and set(task.classes) != set(classes) and store.answers(purpose)["label"].count():
        raise MoodlineError(
            f"People have labelled this {purpose} as {', '.join(task.classes)}, so its classes "
            "cannot change. Choose a new folder."
        )
