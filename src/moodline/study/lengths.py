"""How long the posts of each class are."""

import polars as pl

from moodline.posts.table import SCORED, classes_of
from moodline.study.corpus import Corpus

_WIDTH, _RANGES = 5, 13


def of_rows(corpus: Corpus) -> pl.DataFrame:
    """Links and handles are not words, nor their letters characters."""
    voices = pl.DataFrame({"words": corpus.words, "characters": corpus.wordings.str.len_chars()})
    return voices.select(pl.all().gather(corpus.voice_of_rows))


def tables(scored: pl.DataFrame, lengths: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Every scored post counts."""
    posts = lengths.with_columns(scored["label"].cast(pl.Enum(classes_of(scored))))
    posts = posts.filter(scored.select(SCORED).to_series())
    words, label = pl.col("words"), pl.col("label").cast(pl.String)
    summary = posts.group_by("label").agg(
        posts=pl.len().cast(pl.Int64),
        words_mean=words.cast(pl.Int64).sum() / pl.len(),
        words_q1=words.quantile(0.25, "linear"),
        words_median=words.median(),
        words_q3=words.quantile(0.75, "linear"),
        characters_mean=pl.col("characters").cast(pl.Int64).sum() / pl.len(),
        characters_median=pl.median("characters"),
    )

    counts = posts.group_by("label", step=(words // _WIDTH).clip(0, _RANGES - 1)).len()
    counts = counts.cast({"step": pl.Int64})
    steps = counts.select(step=pl.int_range(pl.max("step").fill_null(-1) + 1))
    grid = summary.select("label", total="posts").join(steps, how="cross")
    step, inside = pl.col("step"), pl.col("len").fill_null(0).cast(pl.Int64)
    ranges = grid.join(counts, ["label", "step"], "left").sort("label", "step")
    return {
        "lengths": summary.sort("label").with_columns(label),
        "length_ranges": ranges.select(
            label,
            words_from=step * _WIDTH,
            words_to=pl.when(step < _RANGES - 1).then((step + 1) * _WIDTH - 1),
            posts=inside,
            share=inside / pl.col("total"),
        ),
    }
