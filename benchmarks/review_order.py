"""What review gains with the most doubtful posts first, beside a random order.

A labelled set's own labels stand in for the person. Models learn from its train split only.
"""

import logging
import tempfile
from collections import defaultdict
from statistics import mean, stdev

import polars as pl

import moodline
from benchmarks.timing import arguments, print_table
from moodline.labelling.store import REVIEW

POOL, STARTER = 10_000, 1_000
SIZES = (200, 1_000, 5_000)


def fit(posts: pl.DataFrame) -> moodline.Model:
    return (
        moodline.SentimentClassifier("logistic", balance="weights")
        .fit(posts["text"], posts["label"])
        .model_
    )


def recall(posts: pl.DataFrame, test: pl.DataFrame) -> float:
    said = test.with_columns(said=fit(posts).predict(test["text"])["label"])
    right = pl.col("said").eq_missing(pl.col("label")).mean()
    return 100 * said.group_by("label").agg(right)["said"].mean()


def orders(posts: pl.DataFrame, model: object) -> dict[str, pl.DataFrame]:
    """The review queue as `moodline label` makes it, and the same posts in the store's order."""
    posts = posts.select("text", truth="label", id=pl.int_range(pl.len()).cast(pl.String))
    with tempfile.TemporaryDirectory() as folder:
        queue = moodline.label(posts, folder, model)._store.queue(REVIEW)
    queue = queue.join(posts.drop("text"), "id", maintain_order="left")
    return {"doubtful": queue, "random": queue.sort("post")}


def main() -> None:
    options = arguments(__doc__).parse_args()
    logging.disable(logging.WARNING)
    data = pl.read_parquet(options.data_dir / "labelled" / "tweeteval_sentiment.parquet")
    train, test = data.filter(split="train"), data.filter(split="test")
    found = defaultdict(list)
    for seed in range(options.rounds):
        drawn = train.sample(POOL + STARTER, seed=seed, shuffle=True)
        for name, model in {"VADER": "vader", "logistic": fit(drawn.tail(STARTER))}.items():
            # `fast`, which orders a rule's labels, has seen the train split, but not these posts.
            for order, queue in orders(test, model).items():
                wrong = queue["label"] != queue["truth"]
                for size in SIZES:
                    found[name, size, "found", order].append(wrong.head(size).sum())
            for order, queue in orders(drawn.head(POOL), model).items():
                if order == "random":
                    found[name, 0].append(recall(queue, test))
                for size in SIZES:
                    seen = queue.head(size).with_columns(label="truth")
                    whole = seen.vstack(queue[size:])
                    found[name, size, "whole", order].append(recall(whole, test))
                    found[name, size, "seen", order].append(recall(seen, test))

    heading = ["Wrong labels found", "Trained on the whole corpus", "Trained on the reviewed only"]
    rows = [["First labels", "Reviewed", *heading]]
    spreads = []
    for name in ("VADER", "logistic"):
        rows.append([name, "0", "", f"{mean(found[name, 0]):.1f}", ""])
        for size in SIZES:
            cells = []
            for figure, form in {"found": ",.0f", "whole": ".1f", "seen": ".1f"}.items():
                both = [found[name, size, figure, order] for order in ("doubtful", "random")]
                cells.append(" / ".join(format(mean(each), form) for each in both))
                spreads += [stdev(each) for each in both if figure != "found" and len(each) > 1]
            rows.append([name, f"{size:,}", *cells])
    print("Doubtful first / random. Models: macro-recall on the test split.")
    print(f"Mean standard deviation between rounds: {mean(spreads or [0]):.1f}\n")
    print_table(rows)


if __name__ == "__main__":
    main()
