"""Adverts, copy-paste campaigns and off-topic posts, and what they do to the shares.

Flagging a real opinion is the worse mistake, so each test asks for more than one sign.
"""

from collections.abc import Sequence
from typing import Any

import polars as pl

from moodline.posts.table import Status
from moodline.study import typical
from moodline.study.corpus import Corpus
from moodline.study.noise.adverts import adverts
from moodline.study.noise.copies import copies
from moodline.study.noise.off_topic import off_topic as off_topic_words
from moodline.study.texts import (
    as_scored,
    beside,
    one_of,
    part_of,
    score_columns,
    scored_texts,
    shares_by,
)

REASONS = (Status.ADVERT.value, Status.COPY_PASTE.value, Status.OFF_TOPIC.value)
EXAMPLES = 5
_FLAGGED = pl.col("reason").is_not_null()


def noise(
    scored: Any, table: str = "noise", *, off_topic: Sequence[str] = (), per_post: bool = False
) -> pl.DataFrame:
    """How many posts were flagged for each reason.

    Other values of `table`: `noise_effect` (the shares with and without them) and `noise_posts`.
    `off_topic` lists terms of your own that mark a post as off topic. `per_post` gives your table
    with `noise` (the reason, or null), `noise_evidence` and `noise_copies` instead.
    """
    scored = as_scored(scored)
    corpus = Corpus.of(scored_texts(scored))
    flags = flag(corpus, off_topic)
    if per_post:
        named = flags.select(noise="reason", noise_evidence="evidence", noise_copies="copies")
        return beside(scored, named)
    return one_of(tables(corpus, flags, show_handles=False), table)


def flag(corpus: Corpus, off_topic: Sequence[str] = ()) -> pl.DataFrame:
    """For each row: `reason`, `evidence`, and for a copy its `group` and how many `copies`."""
    terms = off_topic.split(",") if isinstance(off_topic, str) else off_topic
    rows = pl.DataFrame(
        {
            "advert": corpus.for_rows(adverts(corpus)),
            "off_topic": corpus.for_rows(off_topic_words(corpus, list(terms))),
        }
    )
    rows = rows.with_row_index("row").join(copies(corpus), "row", "left", maintain_order="left")
    tests = {Status.ADVERT: "advert", Status.OFF_TOPIC: "off_topic", Status.COPY_PASTE: "copies"}
    reason = pl.coalesce(
        pl.when(pl.col(column).is_not_null()).then(pl.lit(status.value))
        for status, column in tests.items()
    )
    evidence = pl.coalesce("advert", "off_topic")
    return rows.select(reason.alias("reason"), evidence.alias("evidence"), "group", "copies")


def set_aside(scored: pl.DataFrame, flags: pl.DataFrame) -> pl.DataFrame:
    """Flagged rows get their reason as their status and, like all rows set aside, no scores."""
    reason = flags["reason"]
    kept = (pl.when(reason.is_null()).then(name) for name in score_columns(scored))
    return scored.with_columns(*kept, status=reason.fill_null(scored["status"]))


def tables(corpus: Corpus, flags: pl.DataFrame, show_handles: bool) -> dict[str, pl.DataFrame]:
    scored, reason = corpus.scored, flags["reason"]
    parts = {name: reason.eq_missing(name) for name in REASONS} | {"any": reason.is_not_null()}
    sizes = pl.concat(
        part_of(scored, rows).select(pl.lit(name).alias("reason"), "count", "share", "low", "high")
        for name, rows in parts.items()
    )
    every = shares_by(scored, pl.repeat("all", scored.height, eager=True).alias("posts"))
    sides = parts["any"].replace_strict({False: "kept", True: "flagged"}, return_dtype=pl.String)
    apart = shares_by(scored, sides.alias("posts"))
    effect = pl.concat([every, apart.sort("posts", descending=True, maintain_order=True)])
    return {
        "noise": sizes.rename({"count": "posts"}),
        "noise_effect": effect.with_columns(
            change=pl.col("share") - pl.first("share").over("label")
        ),
        "noise_posts": _examples(corpus, flags, show_handles),
    }


def _examples(corpus: Corpus, flags: pl.DataFrame, show_handles: bool) -> pl.DataFrame:
    """For each reason, the texts that were posted most often."""
    posts = corpus.posts.hstack(flags[corpus.posts["row"]])
    account = pl.col("author")
    text = pl.coalesce(pl.col("group").cast(pl.Int64), -1 - pl.col("voice").cast(pl.Int64))
    posts = posts.with_columns(same=text).with_columns(
        # The copy that was kept is one of the group too.
        same=pl.when(pl.col("row").is_in(pl.col("group").implode())).then("row").otherwise("same")
    )
    posts = posts.filter(pl.col("same").is_in(pl.col("same").filter(_FLAGGED).implode()))
    posts = posts.with_columns(
        copies=pl.len().over("same").cast(pl.Int64),
        authors=account.drop_nulls().n_unique().over("same").cast(pl.Int64).replace(0, None),
    )
    first = posts.filter(_FLAGGED).unique(["reason", "same"], keep="first", maintain_order=True)
    ranked = first.sort("reason", -pl.col("copies"), maintain_order=True)
    top = ranked.filter(pl.int_range(pl.len()).over("reason") < EXAMPLES)
    return typical.shown(top, ["reason", "evidence", "copies", "authors", "label"], show_handles)
