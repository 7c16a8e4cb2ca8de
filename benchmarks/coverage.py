"""How often corrected intervals hold the true shares, over simulated audits of labelled sets."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import moodline
from benchmarks.timing import arguments, print_table
from moodline.evaluation.correction import calibrate, correct
from moodline.evaluation.intervals import wilson
from moodline.study.audited import chances_of
from moodline.study.groups import Grouped, one_hot
from moodline.study.shares import corrected_shares

AUDIT = 300


def scored_set(folder: Path, name: str, model: str, splits: list[str]) -> pl.DataFrame:
    rows = pl.read_parquet(folder / "labelled" / f"{name}.parquet")
    rows = rows.filter(pl.col("split").is_in(splits)).select("text", truth="label")
    return rows.hstack(moodline.load(model).predict(rows["text"])).drop_nulls("label")


def audits(posts: pl.DataFrame, count: int, size: int = AUDIT) -> Iterator[pl.Series]:
    """People's labels of a random `size` posts, with null for the others."""
    random = np.random.default_rng(0)
    for _ in range(count):
        rows = np.sort(random.choice(posts.height, size, replace=False))
        yield posts["truth"].clear(posts.height).scatter(rows, posts["truth"].gather(rows))


def simulated(posts: pl.DataFrame, by: str | None, count: int, size: int = AUDIT) -> pl.DataFrame:
    """Every audit's table, with the shares of people's labels in `true`."""
    grouped = Grouped.of(posts, by)
    true = moodline.shares(posts.with_columns(label="truth"), by)["share"]
    tables = []
    for labels in audits(posts, count, size):
        alone = one_hot(labels.drop_nulls(), grouped.classes).sum(axis=0)
        table = corrected_shares(grouped, labels).with_row_index("cell")
        tables.append(table.with_columns(true=true, alone=np.tile(alone, grouped.size)))
    return pl.concat(tables).with_columns(
        covered=pl.col("true").is_between("low", "high"),
        raw_covered=pl.col("true").is_between("raw_low", "raw_high"),
        width=pl.col("high") - pl.col("low"),
    )


def overall(name: str, posts: pl.DataFrame, count: int, size: int = AUDIT) -> list[str]:
    found = simulated(posts, None, count, size)
    low, high = wilson(pl.col("alone"), pl.lit(size))
    saved = found.select(1 - pl.sum("width") / (high - low).sum()).item()
    covered = found.group_by("cell").agg(pl.mean("covered")).sort("cell")["covered"]
    return [
        name,
        f"{posts.height:,}",
        ", ".join(f"{share:.1%}" for share in covered),
        f"{saved:.1%}",
        f"{(found['raw_share'] - found['true']).abs().mean() * 100:.1f}",
        f"{(found['share'] - found['true']).abs().mean() * 100:.1f}",
    ]


def by_group(name: str, posts: pl.DataFrame, count: int) -> list[str]:
    found = simulated(posts, "group", count)
    return [
        name,
        f"{posts['group'].n_unique()}",
        f"{(found['correction'] == 'borrowed').mean():.0%}",
        f"{found['covered'].mean():.1%}",
        f"{found.group_by('cell').agg(pl.mean('covered'))['covered'].quantile(0.1):.0%}",
        f"{found['raw_covered'].mean():.0%}",
        f"±{found['width'].mean() * 50:.1f}",
    ]


def groupings(posts: pl.DataFrame) -> dict[str, np.ndarray]:
    """Groups that do not differ, that differ in mood alone, and that differ in subject."""
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfVectorizer

    random = np.random.default_rng(0)
    truth = posts["truth"].rank("dense").to_numpy() - 1
    swings = np.exp(random.normal(0, 0.5, (3, 30)))
    edges = (swings / swings.sum(axis=1, keepdims=True)).cumsum(axis=1)
    words = TfidfVectorizer(min_df=5, max_df=0.1, stop_words="english").fit_transform(posts["text"])
    subjects = NMF(20, init="nndsvd", max_iter=1000, random_state=0).fit_transform(words)
    uneven = 1 / np.arange(1, 41)
    return {
        "days, at random": random.integers(30, size=posts.height),
        "days whose true mood swings": (random.random((posts.height, 1)) > edges[truth]).sum(1),
        "places of uneven size": random.choice(40, posts.height, p=uneven / uneven.sum()),
        "topics, from the words": subjects.argmax(axis=1),
    }


def against_ppi(posts: pl.DataFrame, count: int) -> list[list[str]]:
    """ppi-python tunes one weight on one class's probability, as moodline does with two classes."""
    from ppi_py import ppi_mean_ci

    grouped = Grouped.of(posts)
    chances, truth = chances_of(grouped), one_hot(posts["truth"], grouped.classes)
    rows = []
    for labels in audits(posts, count):
        seen, ours = labels.is_not_null().to_numpy(), corrected_shares(grouped, labels)
        for column, (share, low, high) in enumerate(ours.select("share", "low", "high").rows()):
            y, p = truth[seen, column], chances[:, column]
            start, end = np.ravel(ppi_mean_ci(y, p[seen], p[~seen], alpha=0.05))
            two = calibrate(np.c_[p, 1 - p], np.flatnonzero(seen), np.c_[y, 1 - y])
            binary = correct(two, grouped.group, 1).shares[0, 0]
            middle, covered = (start + end) / 2, start <= truth[:, column].mean() <= end
            gaps = [abs(binary - middle), abs(share - middle)]
            rows.append([*gaps, (high - low) / (end - start), covered])
    binary, full, ratio, covered = np.mean(rows, axis=0)
    return [
        ["Against ppi-python", "Mean"],
        ["Gap between the estimates, one class against the rest, points", f"{binary * 100:.2f}"],
        ["Gap between the estimates, three classes, points", f"{full * 100:.2f}"],
        ["Our width over theirs", f"{ratio:.3f}"],
        ["Their coverage", f"{covered:.1%}"],
    ]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--audits", type=int, default=1000)
    parser.add_argument("--model", default="default")
    parser.add_argument("--split", default="test", help="TweetEval's; choose settings on val")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    folder, count = options.data_dir, options.audits
    tweets = scored_set(folder, "tweeteval_sentiment", options.model, [options.split])
    vaccine = scored_set(folder, "covid_vaccine", options.model, ["train", "val", "test"])
    vader = scored_set(folder, "covid_vaccine", "vader", ["train", "val", "test"])
    useless = tweets.with_columns(truth=pl.col("truth").shuffle(0))
    print_table(
        [
            ["Posts", "Number", "Coverage by class", "Narrower by", "Raw error", "Corrected error"],
            overall("TweetEval", tweets, count),
            overall("TweetEval, audits of 50", tweets, count, 50),
            overall("TweetEval, a useless model", useless, count),
            overall("covid_vaccine", vaccine, count),
            overall("covid_vaccine, VADER", vader, count),
        ]
    )
    rows = [["Groups", "Number", "Borrowed", "Coverage", "Worst tenth", "Raw coverage", "Margin"]]
    for source, posts in {"TweetEval": tweets, "covid_vaccine": vaccine}.items():
        for name, group in groupings(posts).items():
            rows.append(by_group(f"{source}: {name}", posts.with_columns(group=group), count // 4))
    print_table(rows)
    print_table(against_ppi(tweets, count // 4))


if __name__ == "__main__":
    main()
