"""Copy-paste: one text posted many times, as it is or with small changes."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.evaluation.batches import Keys, batches
from moodline.study.noise.marks import Marks
from moodline.study.population import Population
from moodline.study.templates import WORDS, Bags, templates

FEWEST_COPIES = 5
_LONG_ENOUGH = 8
"""Strangers write shorter texts alike by chance, so those count only within one account."""
_OWN_WORDS, _OWN_SHARE = 2, 0.2


def copies(posts: Population, marks: Marks) -> pl.Series:
    """For every copy but the earliest, which stays as one voice: the row of that earliest one."""
    table, voice_of_rows = posts.table, marks.rows["voice"]
    counted = voice_of_rows.is_not_null()
    if "echo" in table.columns:  # reposts, where the user chose to count them
        counted &= ~table["echo"].fill_null(False)
    rows, voices = counted.arg_true().to_numpy(), voice_of_rows.filter(counted).to_numpy()
    groups, words = templates(marks.bags), marks.words.to_numpy()
    often = (np.bincount(groups[voices], minlength=len(groups)) >= FEWEST_COPIES)[groups]
    suspect = (often & (words > 0) & ~_own_words(marks.bags, groups, often))[voices]

    heads = np.full(table.height, -1, np.int32)
    known = table.select("time", "author", "label", lot=posts.lots, voice=voice_of_rows).rechunk()
    for group, batch in batches(groups[voices[suspect]], rows[suspect]):
        some = known[batch].with_columns(row=batch, group=group)
        later = _later(some.with_columns(long=words[some["voice"]] >= _LONG_ENOUGH))
        heads[later["row"]] = later["head"]
    found = pl.Series("group", heads)
    return found.set(found < 0, None).cast(pl.UInt32)


def _later(posts: pl.DataFrame) -> pl.DataFrame:
    long = pl.col("long")
    posts = posts.filter(long | pl.col("author").is_not_null()).sort("time", "lot", nulls_last=True)
    # A word that turns a shared headline's mood is an opinion, so moods are counted apart.
    key = ["group", "label", "within"]
    posts = posts.with_columns(within=pl.when(~long).then("author"))
    posts = posts.with_columns(copies=pl.len().over(key), head=pl.first("row").over(key))
    return posts.filter(pl.col("copies") >= FEWEST_COPIES, pl.col("row") != pl.col("head"))


def _own_words(bags: Bags, groups: Keys, wanted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether each voice adds too many words to those that half of its variants have."""
    members, own = np.bincount(groups), np.zeros(len(bags), np.int32)
    varied = np.flatnonzero(wanted & (members > 1)[groups])
    for group, voices in batches(groups[varied], varied):
        place, word = bags.of(voices)
        held = pl.DataFrame({"key": group[place].astype(np.int64) * WORDS + word})
        shared = held.select(pl.len().over("key")).to_series().to_numpy()
        own[voices] = np.bincount(place[2 * shared < members[group][place]], minlength=len(voices))
    return np.asarray((own > _OWN_WORDS) | (own > _OWN_SHARE * bags.sizes))
