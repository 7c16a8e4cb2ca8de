"""The CPU time of each part of `analyze`, and its peak memory, from a few posts to millions.

Each size runs in a new process, with the `fast` model and `--by`, from a Parquet file to a folder.
"""

import logging
import resource
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

import moodline
from benchmarks.timing import arguments, print_table

COLUMNS = ["time", "author", "text", "place", "likes", "reposts"]
DAYS = 100
"""The longest span that is charted by day, which makes for the largest page."""
PART = 250_000


def real_posts(folder: Path) -> pl.DataFrame:
    """No two alike. COVIDSenti has only text, so it borrows the other columns."""
    files = [*sorted((folder / "studies").glob("*.csv")), folder / "papers/Corona_NLP_train.csv"]
    whole = pl.concat(moodline.read(file).select(COLUMNS) for file in files)
    texts = moodline.read(sorted((folder / "papers").glob("COVIDSenti-*.csv")))["text"]
    borrowed = whole.sample(len(texts), with_replacement=True, seed=0).with_columns(texts)
    return pl.concat([whole, borrowed]).unique("text", keep="first", maintain_order=True)


def write_collection(data_dir: Path, size: int, folder: Path) -> None:
    """Each text joins the halves of two real ones, but one in twenty is a real one, repeated.

    There is an account for every three posts or so, some very busy, and a location for every 30.
    """
    logging.disable(logging.WARNING)
    real, random = real_posts(data_dir), np.random.default_rng(0)
    words = pl.col("text").str.split(" ")
    half = words.list.len() // 2
    heads, tails = real.select(
        head=words.list.head(half).list.join(" "), tail=words.list.slice(half).list.join(" ")
    )
    folder.mkdir()
    for start in range(0, size, PART):
        count = min(PART, size - start)
        first, second = random.integers(real.height, size=(2, count))
        second = np.where(random.random(count) < 0.05, first, second)
        row = pl.int_range(start, start + count)
        account = pl.Series((random.random(count) ** 3 * size * 0.4).astype(int))
        place = real["place"].gather(account * 7919 % real.height)
        real[first].with_columns(
            id=(row + 10**18).cast(pl.String),
            time=datetime(2021, 1, 1, tzinfo=UTC) + pl.duration(seconds=row * DAYS * 86400 // size),
            author="account" + account.cast(pl.String),
            text=heads.gather(first) + " " + tails.gather(second),
            place=pl.when(account % 8 == 0).then(place + " " + account.cast(str)).otherwise(place),
            likes=(random.pareto(1.2, count) * 2).astype(int),
            reposts=random.pareto(1.2, count).astype(int),
            group=row % 12,
        ).write_parquet(folder / f"{start:010}.parquet")


def measure(posts: Path, output: Path, aspects: str | None) -> dict[str, str]:
    from moodline import analysis
    from moodline.study.study import STEPS

    logging.disable(logging.WARNING)
    taken = Counter[str]()

    def timed(name: str, step: Callable) -> Callable:
        def run(*given):
            start = time.process_time()
            result = step(*given)
            taken[name] += time.process_time() - start
            return result

        return run

    STEPS.update({name: timed(name, step) for name, step in STEPS.items()})
    analysis.take_in = timed("Reading and scoring", analysis.take_in)
    analysis.render = timed("The page", analysis.render)
    analysis.save_results = timed("Saving", analysis.save_results)
    start = time.perf_counter()
    moodline.analyze(posts, "fast", output=output, by="group", aspects=aspects)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    del taken["Further models"], taken["Aspects" * (not aspects)]
    taken["Starting, and the rest"] = time.process_time() - taken.total()
    return {name: f"{each:,.{2 if each < 10 else 0}f}" for name, each in taken.items()} | {
        "**In all**": f"{taken.total():,.1f}",
        "Seconds on the clock": f"{time.perf_counter() - start:,.1f}",
        "Peak memory, GB": f"{peak * (1 if sys.platform == 'darwin' else 1024) / 1e9:.2f}",
        "The page, MB": f"{(output / 'report.html').stat().st_size / 1e6:.1f}",
    }


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--posts", type=int, nargs="+", default=[100, 10_000, 1_000_000])
    parser.add_argument("--aspects", help="such as covid")
    options, columns = parser.parse_args(), []
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as alone:
        for size in options.posts:
            with tempfile.TemporaryDirectory() as folder:
                posts, output = Path(folder, "posts"), Path(folder, "study")
                alone.submit(write_collection, options.data_dir, size, posts).result()
                columns.append(alone.submit(measure, posts, output, options.aspects).result())
    heading = ["CPU seconds", *(f"{size:,} posts" for size in options.posts)]
    print_table([heading, *([name, *(each[name] for each in columns)] for name in columns[0])])


if __name__ == "__main__":
    main()
