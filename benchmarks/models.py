"""The models' quality on the test splits, beside their peers."""

import logging
from pathlib import Path

import numpy as np
import polars as pl

import moodline
from benchmarks.timing import arguments, print_table

MODELS = ["default", "fast", "vader", "textblob"]
SETS = [
    ("TweetEval, macro-recall", "tweeteval_sentiment", "en", "macro_recall"),
    ("UMSAB Spanish, macro-F1", "umsab", "es", "macro_f1"),
    ("SENT-COVID, macro-F1", "sent_covid_mx", "es", "macro_f1"),
    ("COVID vaccine posts, macro-F1", "covid_vaccine", "en", "macro_f1"),
]


def held_out(data_dir: Path, name: str) -> pl.DataFrame:
    return pl.read_parquet(data_dir / "labelled" / f"{name}.parquet").filter(split="test")


def quality(data_dir: Path) -> list[list[str]]:
    rows, errors = [], []
    for title, name, lang, figure in SETS:
        found = [moodline.evaluate(held_out(data_dir, name), model, lang=lang) for model in MODELS]
        cells = [
            f"{100 * each[figure]:.1f} ± {50 * np.ptp(each['intervals'][figure]):.1f}"
            for each in found
        ]
        rows.append([title, *cells])
        errors.append([each["share_error"] for each in found])
    return [
        *rows,
        ["Share error, points", *(f"{100 * error:.1f}" for error in np.mean(errors, axis=0))],
    ]


def declined(data_dir: Path) -> list[list[str]]:
    names = ["umsab", "tweeteval_sentiment", "sent_covid_mx", "covid_vaccine", "naija_pidgin"]
    posts = pl.concat(held_out(data_dir, name).select("text", "lang") for name in names)
    posts = posts.with_columns(
        out=moodline.load("fast").predict(posts["text"])["status"] == "language"
    )
    shares = posts.group_by("lang").agg(pl.mean("out")).sort("out")
    return [
        ["Language", *shares["lang"]],
        ["Declined, %", *(f"{100 * share:.2f}" for share in shares["out"])],
    ]


def main() -> None:
    options = arguments(__doc__).parse_args()
    logging.disable(logging.WARNING)
    rows = quality(options.data_dir)
    print_table([["On the test splits", *(f"`{name}`" for name in MODELS)], *rows])
    print_table(declined(options.data_dir))


if __name__ == "__main__":
    main()
