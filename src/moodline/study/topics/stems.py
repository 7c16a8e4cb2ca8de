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


def stems_held(corpus: Corpus) -> Sparse:
    """By voice and stem."""
    uses = np.bincount(corpus.tokens, minlength=len(corpus.vocabulary))
    words = pl.DataFrame({"word": corpus.vocabulary, "uses": uses}).with_row_index("token")
    plain = pl.col("word").str.strip_prefix("#")
    subject = words.with_columns(stem=stem(pl.col("word"))).filter(
        pl.col("stem").str.contains(r"\p{L}.|.\p{L}"), telling(plain)
    )
    stems = subject.group_by("stem").agg(pl.sum("uses")).filter(pl.col("uses") >= _FEWEST_USES)
    stems = stems.sort(-pl.col("uses"), "stem").head(_MOST_STEMS).with_row_index("number")
    known = subject.join(stems, "stem")
    numbers = np.full(words.height, -1, np.int32)
    numbers[known["token"].to_numpy()] = known["number"].to_numpy()
    found = numbers[corpus.tokens]
    pairs = distinct_pairs(corpus.owners[found >= 0], found[found >= 0])
    # The keywords that a collection was gathered by tell no topic from another.
    tells = (np.bincount(pairs[1]) <= _EVERYWHERE * len(corpus))[pairs[1]]
    return Sparse.of_ones(pairs[0][tells], pairs[1][tells], (len(corpus), stems.height))
