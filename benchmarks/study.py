"""What the analyses add to scoring's time, and the size of the page for a million posts."""

import logging
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import polars as pl

import moodline
from benchmarks.timing import arguments, print_table

COLUMNS = ["time", "author", "text", "place", "likes", "reposts"]
DAYS = 100
"""The longest span that is charted by day, which makes for the largest page."""


def collection(folder: Path, size: int) -> pl.DataFrame:
    """Real posts, no two alike. COVIDSenti has only text, so it borrows the other columns."""
    files = [*sorted((folder / "studies").glob("*.csv")), folder / "papers/Corona_NLP_train.csv"]
    whole = pl.concat(moodline.read(file).select(COLUMNS) for file in files)
    texts = moodline.read(sorted((folder / "papers").glob("COVIDSenti-*.csv")))["text"]
    borrowed = whole.sample(len(texts), with_replacement=True, seed=0).with_columns(texts)
    posts = pl.concat([whole, borrowed]).unique("text", keep="first", maintain_order=True)
    return posts.head(size).with_columns(group=pl.int_range(pl.len()) % 12)


def tiled(scored: pl.DataFrame, size: int) -> pl.DataFrame:
    """The scored posts over and over, each copy with other texts and accounts."""
    row = pl.int_range(size)
    copy = (row // scored.height).cast(pl.String)
    return (
        pl.concat([scored] * (size // scored.height + 1))
        .head(size)
        .with_columns(
            text=pl.col("text") + " " + copy,
            author=pl.col("author") + copy,
            time=datetime(2021, 1, 1, tzinfo=UTC) + pl.duration(days=row % DAYS),
        )
    )


def study(scored: pl.DataFrame, folder: str, **options) -> Path:
    """All of `analyze` but the scoring of the posts: reading, every table, the page and saving."""
    with patch("moodline.analysis.score_collection", return_value=scored):
        return moodline.analyze(scored.select(*COLUMNS, "group"), **options).save(folder)


def timed(run: Callable[[], object]) -> tuple[object, float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    return run(), time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--posts", type=int, default=100_000)
    parser.add_argument("--tiled", type=int, default=1_000_000, help="posts for the page's size")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    posts = collection(options.data_dir, options.posts)
    scored, wall, cpu = timed(lambda: moodline.score(posts))
    table = [["Step", "Posts", "Seconds", "CPU seconds", "Over scoring's CPU time", "Page, MB"]]
    table.append(["Scoring", f"{posts.height:,}", f"{wall:.0f}", f"{cpu:.0f}", "", ""])
    runs = [
        ("The rest of `analyze`", scored, {}),
        ("With `--aspects covid --by`", scored, {"aspects": "covid", "by": "group"}),
        ("Tiled, with `--by`", tiled(scored, options.tiled), {"by": "group"}),
    ]
    for name, rows, asked in runs:
        with tempfile.TemporaryDirectory() as folder:
            page, wall, own = timed(lambda: study(rows, folder, **asked))  # noqa: B023
            ratio = own / rows.height / (cpu / scored.height)
            figures = (
                f"{wall:.0f}",
                f"{own:.0f}",
                f"{ratio:.2f}",
                f"{page.stat().st_size / 1e6:.1f}",
            )
            table.append([name, f"{rows.height:,}", *figures])
    print_table(table)


if __name__ == "__main__":
    main()
