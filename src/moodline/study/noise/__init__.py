"""Adverts, copy-paste campaigns and off-topic posts, and what they do to the shares.

Flagging a real opinion is the worse mistake, so each test asks for more than one sign.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from moodline.evaluation.batches import slices
from moodline.options import listing
from moodline.posts.table import Status
from moodline.study import typical
from moodline.study.corpus import Corpus
from moodline.study.noise.copies import copies
from moodline.study.noise.marks import Marker, Marks
from moodline.study.own_tables import beside, one_of, score_columns, scored_first, scored_texts
from moodline.study.population import Population
from moodline.study.portions import part_of, shares_by
from moodline.study.shares import shares

REASONS = (Status.ADVERT.value, Status.COPY_PASTE.value, Status.OFF_TOPIC.value)
EXAMPLES = 5


def noise(
    scored: Any, table: str = "noise", *, off_topic: Sequence[str] = (), per_post: bool = False
) -> pl.DataFrame:
    """How many posts were flagged for each reason.

    Other values of `table`: `noise_effect` (the shares with and without them) and `noise_posts`.
    `off_topic` lists terms of your own that mark a post as off topic. `per_post` gives your table
    with `noise` (the reason, or null), `noise_evidence` and `noise_copies` instead.
    """
    scored = scored_first(scored)
    posts = Population.of(scored_texts(scored))
    flags = flag_all(Corpus.of(posts.table), off_topic)
    if per_post:
        named = flags.select(noise="reason", noise_evidence="evidence").cast(pl.String)
        copied = pl.when(pl.col("group").is_not_null()).then(pl.len().over("group") + 1)
        return beside(scored, named.hstack(flags.select(noise_copies=copied.cast(pl.Int64))))
    return one_of(tables(posts, flags, show_handles=False), table)


def flag_all(corpus: Corpus, off_topic: Sequence[str] = ()) -> pl.DataFrame:
    """The flags of a collection that is all in one corpus."""
    marker = Marker(corpus, listing(off_topic))
    marker.add(corpus)
    return flag(Population.of(corpus.scored), marker.marks())


def flag(posts: Population, marks: Marks) -> pl.DataFrame:
    """For each row: `reason`, `evidence`, `voice`, and for a copy its `group`."""
    rows = marks.rows.with_columns(copies(posts, marks))
    tests = {Status.ADVERT: "advert", Status.OFF_TOPIC: "off_topic", Status.COPY_PASTE: "group"}
    reason = pl.coalesce(
        pl.when(pl.col(column).is_not_null()).then(pl.lit(status.value, pl.Categorical))
        for status, column in tests.items()
    )
    evidence = pl.coalesce("advert", "off_topic")
    return rows.select(reason.alias("reason"), evidence.alias("evidence"), "voice", "group")


def set_aside(scored: pl.DataFrame, reason: pl.Series) -> pl.DataFrame:
    """Flagged rows get their reason as their status and, like all rows set aside, no scores."""
    kept = (pl.when(reason.is_null()).then(name) for name in score_columns(scored))
    status = scored["status"]
    return scored.with_columns(*kept, status=reason.cast(status.dtype).fill_null(status))


def tables(posts: Population, flags: pl.DataFrame, show_handles: bool) -> dict[str, pl.DataFrame]:
    scored, reason = posts.table, flags["reason"]
    parts = {name: reason.eq_missing(name) for name in REASONS} | {"any": reason.is_not_null()}
    sizes = pl.concat(
        part_of(scored, rows).select(pl.lit(name).alias("reason"), "count", "share", "low", "high")
        for name, rows in parts.items()
    )
    every = shares(scored).select(pl.lit("all").alias("posts"), pl.all())
    apart = shares_by(scored, parts["any"].alias("posts"))
    side = pl.col("posts").replace_strict({False: "kept", True: "flagged"}, return_dtype=pl.String)
    effect = pl.concat([every, apart.with_columns(side)])
    return {
        "noise": sizes.rename({"count": "posts"}),
        "noise_effect": effect.with_columns(
            change=pl.col("share") - pl.first("share").over("label")
        ),
        "noise_posts": _examples(posts, flags, show_handles),
    }


def _examples(posts: Population, flags: pl.DataFrame, show_handles: bool) -> pl.DataFrame:
    """For each reason, the texts that were posted most often."""
    # The copy that was kept is one of the group too. Other texts go by their voice.
    heads = flags["group"].drop_nulls().unique()
    same = flags["group"].clone().scatter(heads, heads).fill_null(flags["voice"] + flags.height)
    sizes = np.bincount(same.drop_nulls().to_numpy())
    rows = flags.select("reason", "evidence", same=same, lot=posts.lots).with_row_index("row")
    rows = rows.with_columns(posts.table["time"])

    def ranked(some: pl.DataFrame) -> pl.DataFrame:
        some = some.drop_nulls("reason")
        some = some.with_columns(copies=sizes[some["same"]])
        some = some.sort("reason", -pl.col("copies"), "time", "lot", nulls_last=True)
        some = some.filter(pl.struct("reason", "same").is_first_distinct())
        return some.filter(pl.int_range(pl.len()).over("reason") < EXAMPLES)

    top = ranked(pl.concat(ranked(rows[part]) for part in slices(rows.height)))
    top = top.select("row", "same", "copies", pl.col("reason", "evidence").cast(pl.String))
    authors = [posts.table["author"].filter(same == each).drop_nulls() for each in top["same"]]
    counts = [it.n_unique() or None for it in authors]
    top = top.with_columns(authors=pl.Series(counts, dtype=pl.Int64))
    top = top.hstack(posts.stored.take(top["row"], "label", "time", "author", "id", "text"))
    return typical.shown(top, ["reason", "evidence", "copies", "authors", "label"], show_handles)
