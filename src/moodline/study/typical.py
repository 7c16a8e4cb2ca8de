"""Posts that show what a class, a topic or a period sounds like."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.posts.hiding import without_handles
from moodline.study.corpus import Corpus

POSTS = 4
_CANDIDATES = 60
_LONGEST = 600
_OVERLAP = 0.4


def quoted(text: pl.Expr, show_handles: bool) -> pl.Expr:
    """A text as it may be shown to readers."""
    if not show_handles:
        text = without_handles(text)
    cut = pl.when(text.str.len_chars() > _LONGEST).then(text.str.head(_LONGEST) + " […]")
    return cut.otherwise(text)


def shown(posts: pl.DataFrame, columns: list[str], show_handles: bool) -> pl.DataFrame:
    """These columns, then when each post was written and what it says."""
    text = quoted(pl.col("text"), show_handles).alias("text")
    return posts.select(*columns, "time", *["author", "id"] * show_handles, text)


def by_class(corpus: Corpus, words: pl.DataFrame, show_handles: bool) -> pl.DataFrame:
    """Of the surer half of each class, the posts richest in its words, and unlike each other."""
    chosen = [corpus.voices.clear()]
    for label in corpus.classes:
        own = words.filter(label=label, kind="word")["term"].to_list()
        posts = corpus.voices.filter(label=label)
        posts = posts.filter((pl.col("probability") >= pl.median("probability")).fill_null(True))
        chosen.append(richest(corpus, posts, corpus.terms.hits(own, len(corpus)), POSTS))
    return shown(pl.concat(chosen), ["label", "probability"], show_handles)


def examples(
    corpus: Corpus, rows: pl.Series, terms: list[str], count: int = 3, show_handles: bool = False
) -> pl.DataFrame:
    """Among these rows, the posts richest in the terms, and unlike each other."""
    posts = corpus.posts.filter(rows.gather(corpus.posts["row"])).unique("voice", keep="first")
    posts = posts.with_columns(corpus.voices["words"].gather(posts["voice"]))
    chosen = richest(corpus, posts, corpus.terms.hits(terms, len(corpus)), count)
    return shown(chosen, ["label"], show_handles)


def richest(
    corpus: Corpus, posts: pl.DataFrame, hits: NDArray[np.number], count: int
) -> pl.DataFrame:
    """`posts` are rows of `corpus.voices`, and `hits` has a value for every voice."""
    length, text = pl.col("words"), pl.col("text")
    readable = length.is_between(5, 60) & (text.str.count_matches("#", literal=True) * 4 < length)
    order = [
        readable,
        ~text.str.contains("…", literal=True),
        pl.lit(pl.Series(hits)).gather("voice") / (length + 8).sqrt(),
        pl.col("probability").round(3),
        text,
    ]
    candidates = posts.top_k(_CANDIDATES, by=order).sort(order, descending=True)
    kept: list[tuple[int, set[int], str | None]] = []
    many_authors = candidates["author"].n_unique() >= count
    for row, (voice, author) in enumerate(candidates.select("voice", "author").iter_rows()):
        start, end = corpus.owners.searchsorted(np.array([voice, voice + 1], np.int32))
        own = set(corpus.tokens[start:end].tolist())
        alike = (
            len(own & other) > _OVERLAP * len(own | other)
            or (many_authors and author and author == by)
            for _, other, by in kept
        )
        if len(kept) < count and not any(alike):
            kept.append((row, own, author))
    return candidates[[row for row, _, _ in kept], :]
