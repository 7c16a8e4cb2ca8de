"""Each voice as the set of its subject words, whatever their accents, number or hash sign."""

import numpy as np
import polars as pl

from moodline.posts.patterns import folded
from moodline.study.corpus import Corpus
from moodline.study.terms import distinct_pairs, telling
from moodline.study.topics.sparse import Sparse

_MOST_STEMS = 10_000
_FEWEST_USES = 3
_EVERYWHERE = 0.6


def stem(word: pl.Expr) -> pl.Expr:
    """Crude, and the same for both languages: vacunas and #Vacuna, hospitales and hospital."""
    bare = folded(word).str.replace_all(r"^#|'s$|[0-9_]+$", "")
    return bare.str.replace(r"^(.{3,}[^s])s$", "$1").str.replace(r"^(.{4,})e$", "$1")


def common_stems(corpus: Corpus) -> pl.DataFrame:
    """Each `stem` and its `number`, which is null for those that are in most voices."""
    uses, words = np.bincount(corpus.tokens, minlength=len(corpus.vocabulary)), _stemmed(corpus)
    stems = words.with_columns(uses=uses[words["token"]]).group_by("stem").agg(pl.sum("uses"))
    stems = stems.filter(pl.col("uses") >= _FEWEST_USES).sort(-pl.col("uses"), "stem")
    stems = stems.head(_MOST_STEMS).select("stem").with_row_index("number")
    # The keywords that a collection was gathered by tell no topic from another.
    tells = stems_held(corpus, stems).transposed.row_sums() <= _EVERYWHERE * len(corpus)
    return stems.with_columns(pl.when(pl.Series(tells)).then("number"))


def stems_held(corpus: Corpus, stems: pl.DataFrame) -> Sparse:
    """By voice and stem."""
    known = _stemmed(corpus).join(stems.drop_nulls(), "stem")
    numbers = np.full(len(corpus.vocabulary), -1, np.int32)
    numbers[known["token"].to_numpy()] = known["number"].to_numpy()
    found = numbers[corpus.tokens]
    pairs = distinct_pairs(corpus.owners[found >= 0], found[found >= 0])
    return Sparse.of_ones(*pairs, (len(corpus), stems.height))


def _stemmed(corpus: Corpus) -> pl.DataFrame:
    words = corpus.vocabulary.to_frame("word").with_row_index("token")
    plain = pl.col("word").str.strip_prefix("#")
    return words.with_columns(stem=stem(pl.col("word"))).filter(
        pl.col("stem").str.contains(r"\p{L}.|.\p{L}"), telling(plain)
    )
