"""How often turning points are found where there are none, and where one was planted."""

import logging
from collections.abc import Callable
from datetime import date, timedelta

import numpy as np
import polars as pl

import moodline
from benchmarks.timing import arguments, print_table

CLASSES = np.array(["negative", "neutral", "positive"])
DAYS, DAILY, START = 30, 200, date(2021, 3, 1)
random = np.random.default_rng(0)


def month(shares: np.ndarray) -> pl.DataFrame:
    """`shares` has a row for each day."""
    day = np.arange(DAYS).repeat(DAILY)
    drawn = (random.random((len(day), 1)) > shares.cumsum(axis=1)[day, :2]).sum(axis=1)
    return pl.DataFrame({"time": np.datetime64(START, "D") + day, "label": CLASSES[drawn]})


def usual(swing: float) -> np.ndarray:
    negative = random.uniform(0.2, 0.45) + random.normal(0, swing, DAYS)
    return np.column_stack([negative, 0.75 - negative, np.full(DAYS, 0.25)])


def planted_is_found(move: list[float], swing: float = 0) -> bool:
    turn, shares = int(random.integers(4, DAYS - 3)), usual(swing)
    shares[turn:] += np.array(move) * random.choice([-1, 1])
    days = moodline.turning_points(month(shares))["day"]
    return any(abs(day - START - timedelta(turn)) <= timedelta(2) for day in days)


def shuffled_posts(posts: pl.DataFrame) -> pl.DataFrame:
    return posts.with_columns(pl.col("time").shuffle(int(random.integers(2**31))))


def shuffled_days(posts: pl.DataFrame) -> pl.DataFrame:
    """Each day keeps its posts, and so its swing."""
    day = posts["time"].dt.date()
    days = day.drop_nulls().unique().sort()
    return posts.with_columns(time=day.replace(days, days.shuffle(int(random.integers(2**31)))))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--trials", type=int, default=500)
    parser.add_argument("--model", default="default")
    options = parser.parse_args()
    logging.disable(logging.WARNING)

    def rate(trial: Callable[..., object], *given: object) -> str:
        return f"{np.mean([bool(trial(*given)) for _ in range(options.trials)]):.1%}"

    def shows_one(make: Callable[..., pl.DataFrame], *given: object) -> bool:
        return not moodline.turning_points(make(*given)).is_empty()

    print_table(
        [
            ["A month of 200 posts a day", "Steady", "Daily swings of 3 points"],
            ["No shift: one is shown"]
            + [rate(shows_one, lambda s: month(usual(s)), swing) for swing in (0, 0.03)],
            *(
                [f"10 points, {name}: found within two days"]
                + [rate(planted_is_found, move, swing) for swing in (0, 0.03)]
                for name, move in {
                    "between negative and positive": [0.1, 0, -0.1],
                    "between negative and neutral": [0.1, -0.1, 0],
                    "between negative and both": [0.1, -0.05, -0.05],
                }.items()
            ),
        ]
    )
    rows = [["Collection", "Points found", "Posts' dates shuffled", "Whole days shuffled"]]
    for path in sorted((options.data_dir / "studies").glob("*.csv")):
        scored = moodline.score(path, options.model).filter(status="scored")
        posts = scored.select("time", "author", "label")
        alarms = [rate(shows_one, shuffle, posts) for shuffle in (shuffled_posts, shuffled_days)]
        rows.append([path.stem, str(moodline.turning_points(posts).height), *alarms])
    print_table(rows)


if __name__ == "__main__":
    main()
