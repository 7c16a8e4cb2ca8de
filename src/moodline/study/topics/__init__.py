"""Topics, found with no list: each one's name, size, mood, trend and typical posts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.study import typical
from moodline.study.corpus import Corpus
from moodline.study.texts import as_scored, beside, portion, scored_texts, shares_across, shares_by
from moodline.study.topics import names
from moodline.study.topics.clusters import cluster
from moodline.study.topics.stems import stems_held

FEWEST_VOICES = 50
MOST_TOPICS = 50
_NAMED_SHARE, _BY_CHANCE = 0.2, 30
"""A group is no topic if a lower share of its posts holds a term of its name. In a small
collection a name fits some by chance, so `_BY_CHANCE` over the number of voices is added."""
_SCHEMA = {"topic": pl.Int32, "name": pl.String, "terms": pl.String}


@dataclass(frozen=True)
class Topics:
    table: pl.DataFrame
    """`topic`, `name` and `terms`, from the largest."""
    of_voices: pl.Series
    of_rows: pl.Series

    @property
    def names(self) -> dict[int, str]:
        return dict(self.table.select("topic", "name").iter_rows())


def topics(
    scored: Any,
    count: int | None = None,
    *,
    by: str | None = None,
    per_post: bool = False,
    tz: str = "UTC",
) -> pl.DataFrame:
    """A row for each topic and label: the topic's name, terms and size, and the label's share.

    `count` asks for that many topics; otherwise the posts decide, up to 16. `by` is a period or a
    column, as in `shares`. `per_post` gives your table with `topic` and `topic_name` instead.
    """
    scored = as_scored(scored)
    corpus = Corpus.of(scored_texts(scored))
    found = find(corpus, count)
    if per_post:
        name = found.of_rows.replace_strict(found.names, return_dtype=pl.String, default=None)
        return beside(scored, pl.DataFrame({"topic": found.of_rows, "topic_name": name}))
    return _trend(corpus, found, by, tz) if by else _moods(corpus, found)


def find(corpus: Corpus, count: int | None = None) -> Topics:
    if count is not None and count not in range(2, MOST_TOPICS + 1):
        raise MoodlineError(f"The number of topics must be from 2 to {MOST_TOPICS}, not {count!r}.")
    groups = np.full(len(corpus), -1)
    if len(corpus) >= FEWEST_VOICES:
        groups = cluster(stems_held(corpus), corpus.originals, count)
    voices = corpus.posts["voice"].to_numpy()
    of_posts = groups[voices]
    sizes = np.bincount(of_posts[of_posts >= 0])

    numbers = np.zeros(len(corpus), np.int32)
    rows: list[tuple[int, str, str]] = []
    for group in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]:
        inside = groups == group
        terms = names.terms_of(corpus, inside)
        named = (
            corpus.terms.hits(terms[: names.NAME_TERMS], len(corpus))[voices[of_posts == group]] > 0
        )
        if terms and (count or named.mean() >= _NAMED_SHARE + _BY_CHANCE / len(corpus)):
            terms = names.as_written(terms, corpus.voices["text"].filter(inside))
            name = names.name_of(terms, [name for _, name, _ in rows])
            rows.append((len(rows) + 1, name, ", ".join(terms)))
            numbers[inside] = len(rows)
    of_voices = pl.Series("topic", numbers).replace(0, None)
    return Topics(pl.DataFrame(rows, _SCHEMA, orient="row"), of_voices, corpus.for_rows(of_voices))


def tables(
    corpus: Corpus, found: Topics, period: str | None, tz: str, show_handles: bool
) -> dict[str, pl.DataFrame]:
    return {
        "topics": _moods(corpus, found),
        **({"topic_trend": _trend(corpus, found, period, tz)} if period else {}),
        "topic_posts": _typical(corpus, found, show_handles),
    }


def _moods(corpus: Corpus, found: Topics) -> pl.DataFrame:
    sizes = portion(corpus.scored, found.of_rows).select(
        "topic", size="count", size_share="share", size_low="low", size_high="high"
    )
    moods = shares_by(corpus.scored, found.of_rows)
    described = sizes.join(found.table, "topic", "left").select(*_SCHEMA, *sizes.columns[1:])
    table = described.join(moods, "topic", nulls_equal=True, maintain_order="right")
    return table if found.names else table.clear()


def _trend(corpus: Corpus, found: Topics, by: str, tz: str) -> pl.DataFrame:
    parts = [found.of_rows == topic for topic in found.names]
    trend = shares_across(corpus.scored, corpus.scored, parts, found.table.drop("terms"), by, tz)
    size_share = pl.col("n") / pl.col("total").replace(0, None)
    return trend.select(
        *("topic", "name", by),
        pl.col("n").alias("posts"),
        size_share.alias("size_share"),
        *trend.drop("topic", "name", by, "total").columns,
    )


def _typical(corpus: Corpus, found: Topics, show_handles: bool) -> pl.DataFrame:
    voices = corpus.voices.with_columns(found.of_voices)
    chosen = [voices.clear()]
    for topic, terms in found.table.select("topic", pl.col("terms").str.to_lowercase()).iter_rows():
        own = terms.split(", ")
        hits = corpus.terms.hits(own, len(corpus))
        hits += corpus.terms.hits(own[: names.NAME_TERMS], len(corpus))
        chosen.append(typical.richest(corpus, voices.filter(topic=topic), hits, typical.POSTS))
    posts = pl.concat(chosen).join(found.table, "topic", maintain_order="left")
    return typical.shown(posts, ["topic", "name", "label"], show_handles)
