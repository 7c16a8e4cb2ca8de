"""The mood towards an aspect from its clause, beside the mood of the whole post.

The sentences are model-written and model-labelled. The rules were adjusted on `design` only.
"""

from pathlib import Path

import polars as pl

import moodline
from benchmarks.timing import print_table

SENTENCES = Path(__file__).with_name("aspect_sentences.tsv")
MOODS = {"-": "negative", "0": "neutral", "+": "positive"}


def judged(split: str) -> pl.DataFrame:
    """A row for each sentence and aspect that it is about."""
    sentences = pl.read_csv(SENTENCES, separator="\t", quote_char=None).filter(split=split)
    sentences = sentences.with_columns(pl.col("text").str.replace_all(r"\n", "\n", literal=True))
    scored = sentences.hstack(moodline.load().predict(sentences["text"]))
    mood = pl.col("moods")
    wanted = scored.with_row_index("row").with_columns(mood.str.split(",")).explode("moods")
    wanted = wanted.select(
        *("row", "lang", "text"),
        whole="label",
        aspect=mood.str.head(-1),
        truth=mood.str.tail(1).replace(MOODS),
    )
    found = moodline.aspects(scored, per_post=True).select("row", "aspect", "clause", "label")
    return wanted.join(found, ["row", "aspect"], "left", maintain_order="left")


def main() -> None:
    mentions = judged("test").with_columns(mixed=pl.col("truth").n_unique().over("row") > 1)
    parts = {
        "English": pl.col("lang") == "en",
        "Spanish": pl.col("lang") == "es",
        "Posts whose aspects differ in mood": pl.col("mixed"),
        "Other posts": ~pl.col("mixed"),
        "All": pl.lit(True),
    }
    rows = [["", "Mentions", "Right, by clause", "Right, by whole post"]]
    for name, wanted in parts.items():
        part = mentions.filter(wanted)
        right = (part[column].eq_missing(part["truth"]).mean() for column in ("label", "whole"))
        rows.append([name, str(part.height), *(f"{each:.0%}" for each in right)])
    print_table(rows)


if __name__ == "__main__":
    main()
