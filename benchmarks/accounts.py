"""Coverage of shares, and false alarms of differences, when some accounts write many posts.

Each simulated account has a mood of its own, drawn around the true shares.
"""

import argparse

import numpy as np
import polars as pl

import moodline
from benchmarks.timing import print_table

TRUE = {"negative": 0.3, "neutral": 0.5, "positive": 0.2}
POSTS = 3000
ACTIVITY = {
    "1,000 accounts, equally busy": np.ones(1000),
    "1,000 accounts, by Zipf's law": 1 / np.arange(1, 1001),
    "One account writes 40%": np.r_[2000, np.ones(3000)],
    "10 accounts": np.ones(10),
    "3 accounts": np.ones(3),
}


def collection(random: np.random.Generator, activity: np.ndarray, likeness: float) -> pl.DataFrame:
    moods = random.dirichlet(np.array([*TRUE.values()]) * (1 / likeness - 1), len(activity))
    author = random.choice(len(activity), POSTS, p=activity / activity.sum())
    drawn = (random.random((POSTS, 1)) > moods.cumsum(axis=1)[author, :2]).sum(axis=1)
    side = random.integers(2, size=POSTS)
    return pl.DataFrame({"author": author, "label": np.array([*TRUE])[drawn], "side": side})


def trial(posts: pl.DataFrame) -> list[float]:
    covered = pl.col("label").replace_strict(TRUE).is_between("low", "high").mean()
    plain, allowing = (moodline.shares(posts, independent=way) for way in (True, False))
    own_side = posts.with_columns(side=pl.col("author") % 2)
    return [
        plain.select(covered).item(),
        allowing.select(covered).item(),
        *(
            (moodline.difference(each, "side", 0)["p_value"] < 0.05).mean()
            for each in (posts, own_side)
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    trials, random = parser.parse_args().trials, np.random.default_rng(0)
    rows = [["Accounts", "Wilson", "moodline", "False alarms, shared", "False alarms, apart"]]
    for name, activity in ACTIVITY.items():
        found = [trial(collection(random, activity, 0.3)) for _ in range(trials)]
        rows.append([name, *(f"{rate:.1%}" for rate in np.mean(found, axis=0))])
    print_table(rows)


if __name__ == "__main__":
    main()
