"""Copy-paste: one text posted many times, as it is or with small changes."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.evaluation.batches import Keys, batches, slices
from moodline.study.noise.marks import Marks
from moodline.study.population import Population
from moodline.study.templates import WORDS, Bags, templates

FEWEST_COPIES = 5
_LONG_ENOUGH = 8
"""Strangers write shorter texts alike by chance, so those count only within one account."""
_OWN_WORDS, _OWN_SHARE = 2, 0.2
_KEY = ["group", "label", "author"]
"""A word that turns a shared headline's mood is an opinion, so moods are counted apart."""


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

    def keyed(batch: Keys) -> pl.DataFrame:
        some = known[batch].with_columns(row=batch, copies=1)
        voices, author = some["voice"].to_numpy(), pl.col("author")
        short = pl.Series(words[voices] < _LONG_ENOUGH)
        some = some.with_columns(group=groups[voices], author=pl.when(short).then(author))
        return some.filter(~short | author.is_not_null()).drop("voice")

    for _, batch in batches(groups[voices[suspect]], rows[suspect]):
        parts = [batch[part] for part in slices(len(batch))]
        first = _earliest(pl.concat(_earliest(keyed(part)) for part in parts))
        first = first.filter(pl.col("copies") >= FEWEST_COPIES).select(*_KEY, head="row")
        for part in parts:
            later = keyed(part).join(first, _KEY, nulls_equal=True)
            heads[later["row"]] = later["head"]
        heads[first["head"]] = -1
    found = pl.Series("group", heads)
    return found.set(found < 0, None).cast(pl.UInt32)


def _earliest(posts: pl.DataFrame) -> pl.DataFrame:
    ordered = posts.sort("time", "lot", nulls_last=True)
    return ordered.group_by(_KEY).agg(pl.first("time", "lot", "row"), pl.sum("copies"))


def _own_words(bags: Bags, groups: Keys, wanted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether each voice adds too many words to those that half of its variants have."""
    members, own = np.bincount(groups), np.zeros(len(bags), np.int32)
    varied = np.flatnonzero(wanted & (members > 1)[groups])

    def held(voices: Keys) -> tuple[Keys, pl.Series]:
        place, word = bags.of(voices)
        return place, pl.Series("key", groups[voices].astype(np.int64)[place] * WORDS + word)

    for _, batch in batches(groups[varied], varied):
        parts = [batch[part] for part in slices(len(batch))]
        counts = pl.concat(held(part)[1].value_counts() for part in parts).group_by("key").sum()
        shared = counts["key"].filter(
            2 * counts["count"].to_numpy() >= members[counts["key"] // WORDS]
        )
        for part in parts:
            place, keys = held(part)
            own[part] = np.bincount(place[~keys.is_in(shared.implode())], minlength=len(part))
    return np.asarray((own > _OWN_WORDS) | (own > _OWN_SHARE * bags.sizes))
