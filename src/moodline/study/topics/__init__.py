"""Topics, found with no list: each one's name, size, mood, trend and typical posts."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.study import typical
from moodline.study.corpus import Corpus
from moodline.study.own_tables import beside, scored_first, scored_texts
from moodline.study.portions import portion, shares_across, shares_by
from moodline.study.topics import names
from moodline.study.topics.clusters import Clusters, cluster
from moodline.study.topics.stems import common_stems, stems_held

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
    stems: pl.DataFrame | None = None
    clusters: Clusters | None = None
    """Each joins a topic."""

    @property
    def names(self) -> dict[int, str]:
        return dict(self.table.select("topic", "name").iter_rows())

    def of_rows(self, corpus: Corpus) -> pl.Series:
        """The corpus may be any part of the collection."""
        numbers = np.full(len(corpus), -1)
        if self.stems is not None and self.clusters:
            numbers = self.clusters.of(stems_held(corpus, self.stems))
        return corpus.for_rows(pl.Series("topic", numbers, pl.Int32).replace(-1, None))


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
    scored = scored_first(scored)
    corpus = Corpus.of(scored_texts(scored))
    found = find(corpus, count)
    of_rows = found.of_rows(corpus)
    if per_post:
        name = of_rows.replace_strict(found.names, return_dtype=pl.String, default=None)
        return beside(scored, pl.DataFrame({"topic": of_rows, "topic_name": name}))
    if by:
        return trend(corpus.scored, found.table, of_rows, by, tz)
    return moods(corpus.scored, found.table, of_rows)


def check_count(count: int | None) -> None:
    if count is not None and count not in range(2, MOST_TOPICS + 1):
        raise MoodlineError(f"Ask for 2 to {MOST_TOPICS} topics, not {count!r}.")


def find(corpus: Corpus, count: int | None = None) -> Topics:
    check_count(count)
    none = Topics(pl.DataFrame(schema=_SCHEMA))
    if len(corpus) < FEWEST_VOICES:
        return none
    stems = common_stems(corpus)
    held = stems_held(corpus, stems)
    if not (clusters := cluster(held, corpus.originals, count and int(count))):
        return none
    groups, voices = clusters.of(held), corpus.posts["voice"].to_numpy()
    of_posts = groups[voices]
    sizes = np.bincount(of_posts[of_posts >= 0])

    joins = np.full(len(clusters.joins), -1)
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
            joins[clusters.joins == group] = len(rows)
    return Topics(pl.DataFrame(rows, _SCHEMA, orient="row"), stems, replace(clusters, joins=joins))


def by_size(listed: pl.DataFrame, of_rows: pl.Series) -> tuple[pl.DataFrame, pl.Series]:
    """Both, renumbered from the largest topic of the whole collection, and not of a sample."""
    ranked = listed.join(of_rows.value_counts(), "topic").sort(-pl.col("count").cast(int), "topic")
    numbers = pl.int_range(1, ranked.height + 1, dtype=pl.Int32, eager=True)
    renumbered = of_rows.replace_strict(ranked["topic"], numbers, default=None)
    return ranked.drop("count").with_columns(topic=numbers), renumbered


def moods(scored: pl.DataFrame, listed: pl.DataFrame, of_rows: pl.Series) -> pl.DataFrame:
    sizes = portion(scored, of_rows, of_rows.unique().sort()).select(
        "topic", size="count", size_share="share", size_low="low", size_high="high"
    )
    described = sizes.join(listed, "topic", "left").select(*_SCHEMA, *sizes.columns[1:])
    table = described.join(
        shares_by(scored, of_rows), "topic", nulls_equal=True, maintain_order="right"
    )
    return table if listed.height else table.clear()


def trend(
    scored: pl.DataFrame, listed: pl.DataFrame, of_rows: pl.Series, by: str, tz: str
) -> pl.DataFrame:
    parts = [of_rows == topic for topic in listed["topic"]]
    found = shares_across(scored, scored, parts, listed.drop("terms"), by, tz)
    size_share = pl.col("n") / pl.col("total").replace(0, None)
    return found.select(
        *("topic", "name", by),
        pl.col("n").alias("posts"),
        size_share.alias("size_share"),
        *found.drop("topic", "name", by, "total").columns,
    )


def examples(
    corpus: Corpus, listed: pl.DataFrame, of_rows: pl.Series, show_handles: bool
) -> pl.DataFrame:
    voices = corpus.voices.with_columns(corpus.own(of_rows).gather(corpus.voices["row"]))
    chosen = [voices.clear()]
    for topic, terms in listed.select("topic", pl.col("terms").str.to_lowercase()).iter_rows():
        own = terms.split(", ")
        hits = corpus.terms.hits(own, len(corpus))
        hits += corpus.terms.hits(own[: names.NAME_TERMS], len(corpus))
        chosen.append(typical.richest(corpus, voices.filter(topic=topic), hits, typical.POSTS))
    posts = pl.concat(chosen).join(listed, "topic", maintain_order="left")
    return typical.shown(posts, ["topic", "name", "label"], show_handles)
