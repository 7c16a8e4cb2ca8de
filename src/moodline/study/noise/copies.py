"""Copy-paste: one text posted many times, as it is or with small changes."""

import numpy as np
import polars as pl

from moodline.study.corpus import Corpus

FEWEST_COPIES = 5
_LONG_ENOUGH = 8
"""Strangers write shorter texts alike by chance, so those count only within one account."""
_OWN_WORDS, _OWN_SHARE = 2, 0.2


def copies(corpus: Corpus) -> pl.DataFrame:
    """`row`, `group` and `copies` for every copy but the earliest, which stays as one voice."""
    voices = corpus.voices.select("voice", "words", group=corpus.templates, own=_own_words(corpus))
    posts = corpus.posts.join(voices, "voice", maintain_order="left")
    if "echo" in corpus.scored.columns:  # reposts, where the user chose to count them
        posts = posts.filter(~corpus.scored["echo"].fill_null(False).gather(posts["row"]))

    long = pl.col("words") >= _LONG_ENOUGH
    posts = posts.filter(~pl.col("own"), long | pl.col("author").is_not_null(), pl.col("words") > 0)
    # A word that turns a shared headline's mood is an opinion, so moods are counted apart.
    key = ["group", "label", "within"]
    posts = posts.with_columns(within=pl.when(~long).then("author"))
    posts = posts.with_columns(copies=pl.len().over(key), head=pl.first("row").over(key))
    later = posts.filter(pl.col("copies") >= FEWEST_COPIES, pl.col("row") != pl.col("head"))
    return later.select("row", pl.col("head").alias("group"), pl.col("copies").cast(pl.Int64))


def _own_words(corpus: Corpus) -> pl.Series:
    """Whether each voice adds too many words to those that half of its variants have."""
    voices, words = corpus.plain_words
    groups = corpus.templates[voices]
    members = np.bincount(corpus.templates, minlength=len(corpus))[groups]
    varied = members > 1
    held = pl.DataFrame({"group": groups[varied], "word": words[varied]})
    shared = held.select(pl.len().over("group", "word")).to_series().to_numpy()
    own = np.bincount(voices[varied][2 * shared < members[varied]], minlength=len(corpus))
    every = np.bincount(voices, minlength=len(corpus))
    return pl.Series((own > _OWN_WORDS) | (own > _OWN_SHARE * every))
