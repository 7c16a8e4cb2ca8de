"""Fit the subjectivity weights on one half of 480 model-labelled posts, and measure on the other.

The labels name their posts, which are in the distillation pool, by the start of a SHA-256 digest.
"""

from pathlib import Path

import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from textblob import TextBlob

import moodline
from benchmarks.noise import digests
from benchmarks.timing import arguments, print_table
from moodline.study.subjectivity import THRESHOLD, probability, signs


def labelled(data_dir: Path) -> pl.DataFrame:
    pool = pl.read_parquet(data_dir / "distillation" / "pool.parquet", columns=["text", "lang"])
    labels = pl.read_csv(
        Path(__file__).with_name("subjectivity_labels.csv"), schema_overrides={"digest": pl.String}
    )
    return labels.join(pool.with_columns(digests(pool["text"])), "digest").sort("digest")


def main() -> None:
    posts = labelled(arguments(__doc__).parse_args().data_dir)
    train, test = (posts.filter(split=split) for split in ("train", "test"))
    found = signs(train["text"])
    fit = LogisticRegression(C=2, fit_intercept=False).fit(found.to_numpy(), train["subjective"])
    print("Fitted:", dict(zip(found.columns, fit.coef_[0].round(2).tolist(), strict=True)), "\n")

    methods = {
        "moodline": probability(test["text"]),
        "Not neutral, by `default`": 1 - moodline.load().predict(test["text"])["p_neutral"],
        "TextBlob": pl.Series([TextBlob(text).subjectivity for text in test["text"]]),
    }
    rows = [["", "Accuracy", "English", "Spanish", "ROC AUC", "Share subjective"]]
    for name, values in methods.items():
        said = values.fill_null(0) >= THRESHOLD
        right = said == test["subjective"].cast(pl.Boolean)
        parts = [right, *(right.filter(test["lang"] == lang) for lang in ("en", "es"))]
        area = roc_auc_score(test["subjective"], values.fill_null(0))
        rows.append(
            [name, *(f"{each.mean():.0%}" for each in parts), f"{area:.2f}", f"{said.mean():.0%}"]
        )
    print_table(rows)
    print(
        f"{test['subjective'].mean():.0%} of the {test.height} test posts are labelled subjective."
    )


if __name__ == "__main__":
    main()
