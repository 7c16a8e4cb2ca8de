"""The two things that people are asked to do: label an audit blind, and review first labels."""

import logging
from collections.abc import Sequence
from typing import Any

import polars as pl

from moodline._version import __version__
from moodline.errors import MoodlineError
from moodline.labelling.first_labels import SPANISH, Labeller, first_labels
from moodline.labelling.matching import letters
from moodline.labelling.store import AUDIT, REVIEW, Store
from moodline.models.loading import NAMES
from moodline.posts.patterns import CUT

log = logging.getLogger(__name__)

_POST, _WORDS = pl.col("post"), pl.col("words")
# Fewer letters than this may be shared by chance.
_TELLING = 20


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
    withheld = _withheld(posts, size)
    store.set_task(AUDIT, classes, queue, {}, withheld.to_list())
    log.info(
        "The audit is %s random posts of %s (%s), to be labelled %s.",
        f"{queue.height:,}",
        f"{posts.height:,}",
        store.described,
        ", ".join(classes),
    )
    exported = store.table("SELECT post FROM exported")["post"]
    if overlap := exported.is_in(withheld.implode()).sum():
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
    free = ~_POST.is_in(_withheld(posts, audit.size if audit else 0).implode())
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


def _withheld(posts: pl.DataFrame, size: int) -> pl.Series:
    """The audit's posts, their copies and reposts, and posts that quote one or stop short in it."""
    if not size:
        return posts["post"].clear()
    posts = posts.with_columns(words=letters(posts["text"]))
    long = posts.filter(_WORDS.str.len_chars() >= _TELLING)
    audited = long.filter(pl.col("original") <= size)["words"]
    opening = _WORDS.str.head(_TELLING).alias("opening")
    cut = long.filter(pl.col("text").str.contains(CUT)).with_columns(opening)
    pairs = cut.join(audited.to_frame().with_columns(opening), "opening")
    related = [
        long.filter(_WORDS.str.contains_any(pl.lit(audited).implode()))["original"],
        pairs.filter(pl.col("words_right").str.starts_with(_WORDS))["original"],
    ]
    original = pl.col("original")
    return posts.filter((original <= size) | original.is_in(pl.concat(related).implode()))["post"]
