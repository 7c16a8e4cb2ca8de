"""Each class's commonest and most telling words, phrases and hashtags, and its posts' lengths."""

from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.evaluation.intervals import Z
from moodline.study import lengths, typical
from moodline.study.corpus import Corpus
from moodline.study.own_tables import one_of, scored_first, scored_texts

MIN_POSTS = 3
TERMS = 15
CLOUD_WORDS = 60
_KINDS = ("word", "phrase", "hashtag")
_PHRASE_CANDIDATES = 8


def words(scored: Any, table: str = "words") -> pl.DataFrame:
    """The words, phrases and hashtags that set each class apart.

    Other values of `table`: `keywords` (the commonest terms, for word clouds), `lengths`,
    `length_ranges` and `typical_posts`.
    """
    corpus = Corpus.of(scored_texts(scored_first(scored)))
    measured = lengths.tables(corpus.scored, lengths.of_rows(corpus))
    return one_of(tables(corpus, show_handles=False) | measured, table)


def tables(corpus: Corpus, show_handles: bool) -> dict[str, pl.DataFrame]:
    telling, common = [], []
    for label in corpus.classes:
        inside = (corpus.voices["label"] == label).to_numpy()
        compared = _compared(corpus, inside, ~inside).insert_column(1, pl.lit(label).alias("label"))
        for kind in _KINDS:
            own = compared.filter(kind=kind)
            telling.append(_best(_clear(own), "z", TERMS))
            most = _best(own, "posts", CLOUD_WORDS if kind == "word" else TERMS)
            common.append(most.drop("share_elsewhere", "z"))
    distinctive, keywords = (
        pl.concat(parts).sort(pl.col("kind").cast(pl.Enum(_KINDS)), maintain_order=True)
        for parts in (telling, common)
    )
    return {
        "words": distinctive,
        "keywords": keywords,
        "typical_posts": typical.by_class(corpus, distinctive, show_handles),
    }


def contrast(corpus: Corpus, inside: pl.Series, outside: pl.Series, top: int = 10) -> pl.DataFrame:
    """The terms that are clearly commoner in the rows `inside` than in those `outside`."""
    compared = _compared(corpus, corpus.voices_in(inside), corpus.voices_in(outside))
    return _best(_clear(compared), "z", top)


def _compared(
    corpus: Corpus, inside: NDArray[np.bool_], outside: NDArray[np.bool_]
) -> pl.DataFrame:
    """`z` is the z-score of the smoothed log-odds ratio, which favours neither rare terms nor
    common ones."""
    terms, size, rest = corpus.terms, int(inside.sum()), int(outside.sum())
    counts = terms.table.with_columns(posts=terms.counts(inside), others=terms.counts(outside))
    posts, others = pl.col("posts").cast(pl.Int64), pl.col("others")
    cells = [cell + 0.5 for cell in (posts, size - posts, others, rest - others)]
    log_odds = (cells[0] / cells[1] / (cells[2] / cells[3])).log()
    return counts.filter(posts > 1).select(
        *("kind", "term", posts),
        share=posts / size,
        share_elsewhere=others / rest,
        z=log_odds / pl.sum_horizontal(1 / cell for cell in cells).sqrt(),
    )


def _clear(compared: pl.DataFrame) -> pl.DataFrame:
    return compared.filter(
        pl.col("posts") >= MIN_POSTS, pl.col("z") > Z, pl.col("share_elsewhere").is_finite()
    )


def _best(terms: pl.DataFrame, by: str, count: int) -> pl.DataFrame:
    """The highest by this column, leaving out terms that only repeat a phrase above them."""
    order = [-pl.col(by), -pl.col("term").str.len_bytes().cast(pl.Int64), pl.col("term")]
    candidates = terms.bottom_k(count * _PHRASE_CANDIDATES, by=order).sort(order)
    kept, said = [], set[tuple[str, ...]]()
    for row, term in enumerate(candidates["term"]):
        parts = term.split()
        pairs = set(pairwise(parts)) or {(term,)}
        if not pairs & said:
            kept.append(row)
            said |= pairs | {(part,) for part in parts}
    return candidates[kept[:count], :]
