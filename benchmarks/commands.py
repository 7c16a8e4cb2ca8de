"""Seconds for each command as a whole process, and for the Python call inside it.

Scoring is by `fast`, so that the time is the command's own. Labels are drawn at its probabilities.
"""

import logging
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import moodline
from benchmarks.study import write_collection
from benchmarks.timing import arguments, print_table, seconds
from moodline.evaluation.evaluate import measure
from moodline.labelling.server import application
from moodline.labelling.store import REVIEW, Store
from moodline.models.protocol import SENTIMENTS

KEYS = 20
COMMANDS = {
    "inspect": "inspect",
    "score_file": "score --model fast -o scored.parquet",
    "analyze": "analyze --model fast -o study",
    "evaluate": "evaluate --model fast",
    "audit": "audit --model fast",
    "train": "train --method logistic -o model",
    "label": "label --model fast -o labels --status",
}
"""By the function that each one calls. `label` stops where it would open the page."""
TIMED = """
import pathlib, sys, time, moodline, moodline.cli

name = sys.argv.pop(1)
function = getattr(moodline, name)

def timed(*given, **named):
    start = time.perf_counter()
    result = function(*given, **named)
    pathlib.Path(f"{name}.seconds").write_text(str(time.perf_counter() - start))
    return result

for module in (moodline, sys.modules[function.__module__]):
    setattr(module, name, timed)
moodline.cli.main()
"""


def write_labelled(data_dir: Path, size: int, path: Path) -> pl.DataFrame:
    """Write a CSV file of posts with a `sentiment`, and give that beside the model's scores."""
    write_collection(data_dir, size, path.with_suffix(""))
    posts = pl.read_parquet(path.with_suffix("") / "*.parquet")
    scores = moodline.load("fast").predict(posts["text"])
    bounds = scores.select("p_negative", "p_neutral").fill_null(1 / 3).to_numpy().cumsum(axis=1)
    drawn = (np.random.default_rng(0).random((size, 1)) > bounds).sum(axis=1)
    sentiment = pl.Series("sentiment", SENTIMENTS).gather(drawn)
    posts.with_columns(sentiment).write_csv(path)
    return scores.with_columns(sentiment)


def both_forms(function: str, posts: Path) -> str:
    line = [sys.executable, "-c", TIMED, function, *COMMANDS[function].split(), posts.name]
    start = time.perf_counter()
    ended = subprocess.run(line, cwd=posts.parent, capture_output=True)
    whole = time.perf_counter() - start
    if ended.returncode:
        raise SystemExit(ended.stderr.decode())
    call = float(posts.with_name(f"{function}.seconds").read_text())
    return f"{figure(whole)} / {figure(call)}"


def key_press(folder: Path) -> float:
    """From the page's request, which stores an answer, to the next post."""
    browser = application(Store(folder), "page", {}, False).test_client()
    asked = {"person": "Ana", "purpose": REVIEW, "pile": "new"}
    view, start = browser.post("/page/view", json=asked).json, time.perf_counter()
    for _ in range(KEYS):
        answer = asked | {"post": view["post"]["number"], "label": SENTIMENTS[0]}
        view = browser.post("/page/answer", json=answer).json
    return (time.perf_counter() - start) / KEYS


def figure(taken: float) -> str:
    return f"{taken:.{3 if taken < 0.1 else 1 if taken < 10 else 0}f}"


def column(data_dir: Path, size: int, functions: list[str]) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        posts = Path(folder, "posts.csv")
        scores = write_labelled(data_dir, size, posts)
        cells = {
            f"`{COMMANDS[name].split()[0]}` / `moodline.{name}`": both_forms(name, posts)
            for name in functions
        }
        if "label" in functions:
            cells["A key on the review page"] = figure(key_press(Path(folder, "labels")))
        calls = {
            "`moodline.read`": lambda: moodline.read(posts),
            "Evaluation's figures and bootstrap": lambda: measure(
                scores["sentiment"], scores, SENTIMENTS
            ),
        }
        return cells | {name: figure(taken) for name, taken in seconds(calls, 1).items()}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--posts", type=int, nargs="+", default=[100, 10_000, 1_000_000])
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    columns = [column(options.data_dir, size, options.only) for size in options.posts]
    heading = ["Seconds: process / call", *(f"{size:,} posts" for size in options.posts)]
    print_table([heading, *([name, *(each[name] for each in columns)] for name in columns[0])])


if __name__ == "__main__":
    main()
