"""How long the posts of each class are."""

import polars as pl

from moodline.study.corpus import Corpus

_WIDTH, _RANGES = 5, 13


def tables(corpus: Corpus) -> dict[str, pl.DataFrame]:
    """Every scored post counts. Links and handles are not words, nor their letters characters."""
    voice = corpus.posts["voice"]
    posts = pl.DataFrame(
        {
            "label": corpus.posts["label"].cast(pl.Enum(corpus.classes)),
            "words": corpus.voices["words"].gather(voice),
            "characters": corpus.wordings.str.len_chars().gather(voice),
        }
    )
    words, label = pl.col("words"), pl.col("label").cast(pl.String)
    summary = posts.group_by("label").agg(
        posts=pl.len().cast(pl.Int64),
        words_mean=words.sum() / pl.len(),
        words_q1=words.quantile(0.25, "linear"),
        words_median=words.median(),
        words_q3=words.quantile(0.75, "linear"),
        characters_mean=pl.col("characters").cast(pl.Int64).sum() / pl.len(),
        characters_median=pl.median("characters"),
    )

    counts = posts.group_by("label", step=(words // _WIDTH).clip(0, _RANGES - 1)).len()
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
