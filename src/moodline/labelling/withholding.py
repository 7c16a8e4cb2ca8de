"""Which posts an audit keeps out of a corpus, whichever folder the audit is in."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl

from moodline.errors import MoodlineError
from moodline.labelling.matching import letters
from moodline.labelling.store import AUDIT, REVIEW, Store
from moodline.posts.patterns import CUT

log = logging.getLogger(__name__)

_WORDS, _ORIGINAL = pl.col("words"), pl.col("original")
# Fewer letters than this may be shared by chance.
_TELLING = 20


def withheld(posts: pl.DataFrame, size: int) -> pl.Series:
    """The posts that the store's own audit, which is its first `size`, keeps out."""
    if not size:
        return posts["post"].clear()
    posts = posts.with_columns(words=letters(posts["text"]))
    return _related(posts, posts.filter(size >= _ORIGINAL)["words"], size >= _ORIGINAL)


def withheld_by_others(store: Store, named: Sequence[Path]) -> tuple[pl.Series, list[pl.Series]]:
    """The posts that other folders' audits keep out, and the texts of each audit that counts.

    Those are the `named` folders, and any beside the store's own whose audit shares a post with it.
    """
    audits = {other.folder: (other.queue(AUDIT)["text"], False) for other in _beside(store, AUDIT)}
    for folder in named:
        if AUDIT not in (other := Store(folder)).tasks():
            raise MoodlineError(f"{folder} holds no audit.")
        audits[folder.resolve()] = other.queue(AUDIT)["text"], True
    found, counted = pl.Series("post", dtype=pl.Int64), []
    if audits:
        posts = store.posts()
        posts = posts.with_columns(words=letters(posts["text"]))
        for folder, (texts, is_named) in audits.items():
            words = letters(texts)
            related = _related(posts, words, _WORDS.is_in(words.implode()))
            if is_named or len(related):
                log.info("The audit in %s is kept out of the corpus.", folder)
                found.append(related)
                counted.append(texts)
    return found, counted


def exported_before(store: Store) -> int:
    """How many of the audit's posts the last export of this folder, or one beside it, holds."""
    query = "SELECT text FROM exported JOIN posts USING (post)"
    exported = pl.concat(each.table(query)["text"] for each in [store, *_beside(store, REVIEW)])
    audited = letters(store.queue(AUDIT)["text"])
    return int(audited.is_in(letters(exported).implode()).sum())


def _beside(store: Store, purpose: str) -> list[Store]:
    """The sound folders of labels with that task, in the folder that holds this one."""
    own, found = store.folder.resolve(), []
    with suppress(OSError):
        for folder in sorted(set(own.parent.iterdir()) - {own}):
            with suppress(MoodlineError, OSError):
                if purpose in (other := Store(folder)).tasks():
                    found.append(other)
    return found


def _related(posts: pl.DataFrame, audited: pl.Series, is_audited: pl.Expr) -> pl.Series:
    """An audit's posts, their copies and reposts, and posts that quote one or stop short in it."""
    long = posts.filter(_WORDS.str.len_chars() >= _TELLING)
    audited = audited.filter(audited.str.len_chars() >= _TELLING).alias("words")
    opening = _WORDS.str.head(_TELLING).alias("opening")
    cut = long.filter(pl.col("text").str.contains(CUT)).with_columns(opening)
    pairs = cut.join(audited.to_frame().with_columns(opening), "opening")
    related = [
        posts.filter(is_audited),
        long.filter(_WORDS.str.contains_any(pl.lit(audited).implode())),
        pairs.filter(pl.col("words_right").str.starts_with(_WORDS)),
    ]
    originals = pl.concat(each["original"] for each in related)
    return posts.filter(_ORIGINAL.is_in(originals.implode()))["post"]
