"""The rows that the recipes learn from and choose settings on. No test row is ever loaded."""

import argparse
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from moodline.models.language import detect
from moodline.models.preparation import prepare
from moodline.models.protocol import SENTIMENTS

TARGETS = [f"p_{name}" for name in SENTIMENTS]
HELD_OUT = 6000
WRITTEN = Path(__file__).parent / "written"
# How many times a source's posts are seen; once where not listed. The sets that people labelled
# count most, since the teacher is best on them, and narrow or long-winded ones least.
VIEWS = {
    **dict.fromkeys(["tweeteval_sentiment", "tweeteval_other", "naija_pidgin"], 2.0),
    **dict.fromkeys(["umsab", "sent_covid_mx", "covid_vaccine"], 3.0),
    **dict.fromkeys(["covidsenti", "corona_nlp", "Tuits_arg_2019"], 0.7),
    **dict.fromkeys(["medical", "emoji", "phrasing"], 6.0),
    "notices": 0.0,
}


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data-dir", type=Path, required=True, help="see recipes/README.md")
    parser.add_argument("--work-dir", type=Path, default=Path("build/recipes"))
    return parser


def pool(data_dir: Path) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The teacher-labelled posts, prepared: those to train on, and some held out to measure on."""
    posts = pl.read_parquet(data_dir / "distillation" / "pool.parquet")
    posts = posts.with_columns(text=prepare(posts["text"])).filter(pl.col("text") != "")
    posts = posts.unique("text", keep="first", maintain_order=True)
    posts = posts.sample(fraction=1, shuffle=True, seed=0)
    return posts[HELD_OUT:], posts[:HELD_OUT]


def written() -> pl.DataFrame:
    """The model-written examples, prepared, with targets about as sure as the teacher's."""
    examples = pl.concat(
        pl.read_csv(path, separator="\t", quote_char=None).with_columns(source=pl.lit(path.stem))
        for path in sorted(WRITTEN.glob("*.tsv"))
    )
    label = pl.col("label")
    adjacent = {name: (label == "neutral") | (name == "neutral") for name in SENTIMENTS}
    weights = [
        pl.when(label == name).then(0.9).when(adjacent[name]).then(0.08).otherwise(0.02)
        for name in SENTIMENTS
    ]
    texts = prepare(examples["text"])
    return examples.select(
        texts,
        detect(texts).alias("lang"),
        "source",
        *(
            (weight / pl.sum_horizontal(weights)).cast(pl.Float32).alias(target)
            for weight, target in zip(weights, TARGETS, strict=True)
        ),
    )


def views(posts: pl.DataFrame, listed: dict[str, float] = VIEWS, others: float = 1) -> np.ndarray:
    return posts["source"].replace_strict(listed, default=others).to_numpy()


def towards_true_shares(posts: pl.DataFrame, data_dir: Path, name: str) -> pl.DataFrame:
    """Undo half, in logits, of the teacher's assumption that a set's classes are equally common."""
    labels = labelled(data_dir, name, "train")["label"]
    weights = np.sqrt([(labels == each).mean() for each in SENTIMENTS], dtype=np.float32)
    targets = posts[TARGETS].to_numpy(writable=True)
    targets[(posts["source"] == name).to_numpy()] *= weights
    return posts.with_columns(pl.DataFrame(targets / targets.sum(1, keepdims=True), TARGETS))


def labelled(data_dir: Path, name: str, split: Literal["train", "val"]) -> pl.DataFrame:
    return pl.read_parquet(data_dir / "labelled" / f"{name}.parquet").filter(split=split)
