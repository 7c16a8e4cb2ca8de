"""`moodline score` on large files: its memory and time, and its output after kills and on Ray."""

import argparse
import filecmp
import logging
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import polars as pl

import moodline
from benchmarks import many_posts
from benchmarks.timing import print_table

FORMATS = "csv,jsonl,json,parquet,txt,csv.gz,stdin"
Table = list[list[str]]


def _write(data: Path, rows: int, start: int, path: Path) -> Path:
    return many_posts.write(many_posts.posts(many_posts.real_texts(data), rows, start), path)


def made(data: Path, rows: int, path: Path, start: int = 0) -> Path:
    """In another process, since a command's peak memory starts from that of its parent."""
    with ProcessPoolExecutor(1, get_context("spawn")) as maker:
        return maker.submit(_write, data, rows, start, path).result()


def started(source: object, output: Path, model: str, stdin=None) -> subprocess.Popen:
    command = [sys.executable, "-m", "moodline", "score", source, "-o", output, "--model", model]
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, stdin=stdin, stdout=quiet, stderr=quiet)


def disk_use(folder: Path) -> int:
    try:
        return sum(file.stat().st_size for file in folder.iterdir())
    except FileNotFoundError:
        return 0


def memory(options: argparse.Namespace, folder: Path) -> Table:
    table = [
        ["Input", "Posts", "File, MB", "Peak memory, MB", "Work files, MB", "Seconds", "CPU s"]
    ]
    for kind in options.formats.split(","):
        for rows in options.posts:
            path = made(options.data_dir, rows, folder / f"posts.{kind.replace('stdin', 'csv')}")
            output, disk, start = folder / "scored.parquet", 0, time.perf_counter()
            with path.open("rb") as file:
                run = started("-" if kind == "stdin" else path, output, options.model, file)
                while not (ended := os.wait4(run.pid, os.WNOHANG))[0]:
                    disk = max(disk, disk_use(folder / ".scored.parquet.partial"))
                    time.sleep(0.25)
            seconds, used = time.perf_counter() - start, ended[2]
            if ended[1] or pl.scan_parquet(output).select(pl.len()).collect().item() != rows:
                raise SystemExit(f"{kind} failed at {rows:,} posts")
            peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            figures = [rows, path.stat().st_size / 1e6, peak / 1e6, disk / 1e6, seconds]
            figures.append(used.ru_utime + used.ru_stime)
            table.append([kind, *(f"{figure:,.0f}" for figure in figures)])
            print(*table[-1], file=sys.stderr)
            path.unlink()
    return table


def kills(options: argparse.Namespace, folder: Path) -> Table:
    """Each run is killed a random time after its first new work file, until one gets to the end."""
    path = made(options.data_dir, options.trial_posts, folder / "posts.csv")
    clean, output = folder / "clean.parquet", folder / "scored.parquet"
    start = time.perf_counter()
    started(path, clean, options.model).wait()
    whole, work = time.perf_counter() - start, folder / ".scored.parquet.partial"
    chance, killed, early = random.Random(0), 0, 0
    while True:
        before, run = set(work.glob("*.*")), started(path, output, options.model)
        while run.poll() is None and set(work.glob("*.*")) <= before:
            time.sleep(0.02)
        try:
            run.wait(whole * chance.uniform(0, 0.05) * 1.1**killed)
            break
        except subprocess.TimeoutExpired:
            run.kill()
            run.wait()
            killed += 1
            early += output.exists() and not filecmp.cmp(clean, output, shallow=False)
    same = filecmp.cmp(clean, output, shallow=False)
    output.unlink()
    rivals = [started(path, output, options.model) for _ in range(2)]
    refused = sum(run.wait() != 0 for run in rivals)
    intact = filecmp.cmp(clean, output, shallow=False)
    return [
        ["Trial", "Posts", "Result", "The same bytes as one clean run"],
        [
            "Killed again and again",
            f"{options.trial_posts:,}",
            f"{killed} kills, {early} partial outputs",
            str(same),
        ],
        ["Two runs at once", f"{options.trial_posts:,}", f"{refused} refused", str(intact)],
    ]


def on_ray(options: argparse.Namespace, folder: Path) -> Table:
    """Four files, whose duplicates and reposts are of posts in any earlier one."""
    from pyarrow.fs import copy_files

    from benchmarks.loopback import bucket, two_nodes

    rows, inputs, output = options.trial_posts // 4, folder / "in", folder / "scored.parquet"
    inputs.mkdir()
    for number, kind in enumerate(["csv", "jsonl", "parquet", "csv.gz"]):
        made(options.data_dir, rows, inputs / f"{number}.{kind}", number * rows)
    expected = moodline.score(inputs, options.model)
    table = [["Two nodes of one core", "Posts", "Duplicates", "Seconds", "The rows of one machine"]]

    def trial(name: str, source: object, target: object, fetch=lambda: None) -> None:
        start = time.perf_counter()
        ledger = moodline.score_file(source, target, options.model, engine="ray")
        figures = [ledger["read"], ledger["set_aside"]["duplicate"], time.perf_counter() - start]
        fetch()
        same = pl.read_parquet(output).equals(expected)
        table.append([name, *(f"{figure:,.0f}" for figure in figures), str(same)])
        output.unlink()

    def kill_a_node() -> None:
        """As soon as there is a file of scores, which is the only kind that has a label."""
        while not any(map(has_scores, (folder / ".scored.parquet.partial").glob("*-*.*"))):
            time.sleep(0.1)
        cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)

    with bucket("study") as system, two_nodes() as cluster:
        system.create_dir("study/in")
        copy_files(str(inputs), "study/in", destination_filesystem=system)

        def fetch() -> None:
            copy_files("study/scored.parquet", str(output), source_filesystem=system)

        trial("From and to S3", "s3://study/in", "s3://study/scored.parquet", fetch)
        threading.Thread(target=kill_a_node, daemon=True).start()
        trial("On disk, a node killed while scoring", inputs, output)
        if cluster.worker_nodes:
            raise SystemExit("The run ended before a node was killed")
    return table


def has_scores(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            opening = file.read(1000)
    except FileNotFoundError:
        return False
    return opening.startswith(b"ARROW1") and b"label" in opening and b"place" not in opening


def main() -> None:
    trials = {"memory": memory, "kill": kills, "ray": on_ray}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("--data-dir", type=Path, required=True, help="see docs/benchmarks.md")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--formats", default=FORMATS)
    parser.add_argument("--posts", type=int, nargs="+", default=[1_000_000, 10_000_000])
    parser.add_argument("--trial-posts", type=int, default=200_000, help="for kill and ray")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        print_table(trials[options.trial](options, Path(folder)))


if __name__ == "__main__":
    main()
