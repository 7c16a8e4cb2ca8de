"""What input past a limit costs to refuse, and what ten times the input costs below the limits.

It makes its own files. Each refusal runs under a cap on memory and time, so it needs Linux.
"""

import argparse
import gzip
import io
import json
import logging
import re
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable
from itertools import chain, repeat
from pathlib import Path

import polars as pl
import xlsxwriter

import moodline
from benchmarks.timing import print_table

MEMORY, SECONDS = 3 << 30, 30
MIB = 1 << 20
POST = "The night ferry was late again, and nobody told us why"

# The peak that getrusage gives would include this process's own, from making the files.
MEASURED = """
import atexit, re, time, moodline.cli
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) // 1024
atexit.register(lambda: print(f"{time.process_time():.1f}", peak()))
moodline.cli.main()
"""

Pieces = Iterable[bytes]


def text(*parts: str) -> Pieces:
    return [part.encode() for part in parts]


def endless(opening: str, piece: str, mebibytes: int = 256) -> Pieces:
    return chain(text(opening), repeat(piece.encode() * (MIB // len(piece)), mebibytes))


def gzipped(pieces: Pieces) -> Pieces:
    packed: dict[bytes, bytes] = {}
    return [packed.get(each) or packed.setdefault(each, gzip.compress(each)) for each in pieces]


def zipped(files: dict[str, Pieces]) -> Pieces:
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, pieces in files.items():
            with archive.open(name, "w") as file:
                file.writelines(pieces)
    return [out.getvalue()]


def workbook(cells: Iterable[tuple[int, int, str]]) -> Pieces:
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for cell in chain([(0, 0, "text")], cells):
            sheet.write_string(*cell)
    return [out.getvalue()]


def parquet(column: pl.Expr) -> Pieces:
    pl.select(text=column).write_parquet(out := io.BytesIO())
    return [out.getvalue()]


def records(count: int) -> list[str]:
    return [json.dumps({"id": number, "text": f"{POST} {number}"}) for number in range(count)]


def rows(count: int, last: str = "2021-03-14 10:00") -> Pieces:
    return text("id,text,date\n", *(f'{n},"{POST} {n}",{last}\n' for n in range(count)))


def posts_of(piece: str) -> Callable[[int], Pieces]:
    return lambda size: text(
        *(json.dumps({"text": f"Hi {n}" + piece * (size // len(piece))}) + "\n" for n in range(4))
    )


PAST: dict[str, tuple[str, Callable[[], Pieces]]] = {
    "A post of 2 million characters": ("csv", lambda: text("text\n", "so bad " * 300_000)),
    "A CSV line of 256 MiB": ("csv", lambda: endless("id,text\n1,", "so bad ")),
    "A text line of 256 MiB": ("txt", lambda: endless("", "so bad ")),
    "A CSV row of 256 MiB of commas": ("csv", lambda: endless("id,text\n1,a\n2,", ",")),
    "A JSON line of 256 MiB": ("jsonl", lambda: endless('{"text":"a"}\n{"text":"', "so bad ")),
    "A JSON record of 256 MiB of lists": ("json", lambda: endless('[{"text":"a","b":[', "[],")),
    "JSON nested 256 million deep": ("json", lambda: endless('{"text":"a","b":', "[")),
    "A million columns": ("csv", lambda: text("text", ",c" * 10**6, "\nhello\n")),
    "A million JSON keys": (
        "jsonl",
        lambda: text(*(f'{{"text":"a","k{n}":1}}\n' for n in range(10**6))),
    ),
    "A gzip of 10 GiB of empty lines": ("csv.gz", lambda: gzipped(endless("text\n", "\n", 10_240))),
    "A zip of 1 GiB of one row": ("zip", lambda: zipped({"a.csv": endless("text\n", "a\n", 1024)})),
    "A gzip in a gzip of 10 GiB": (
        "gz",
        lambda: gzipped([b"".join(gzipped(endless("text\n", "a\n", 10_240)))]),
    ),
    "A workbook with a cell at XFD1048576": (
        "xlsx",
        lambda: workbook([(2**20 - 1, 2**14 - 1, "a")]),
    ),
    "A workbook that repeats a long cell": (
        "xlsx",
        lambda: workbook((n, 0, "a" * 32_000) for n in range(1, 200_000)),
    ),
    "A Parquet file that repeats a long cell": (
        "parquet",
        lambda: parquet(pl.repeat("a" * 900_000, 50_000, dtype=pl.Categorical)),
    ),
}
BELOW: dict[str, tuple[str, int, Callable[[int], Pieces]]] = {
    "CSV rows": ("csv", 30_000, rows),
    "CSV rows, all with a bare quote": (
        "csv",
        20_000,
        lambda n: text("id,text\n", *(f'{k},5" of {POST} {k}\n' for k in range(n))),
    ),
    "CSV rows, all with an open quote": (
        "csv",
        20_000,
        lambda n: text("id,text\n1,a\n", *(f'{k},"{POST} {k}\n' for k in range(n))),
    ),
    "JSON lines": ("jsonl", 20_000, lambda n: text("\n".join(records(n)))),
    "JSON array, half of it broken": (
        "json",
        5000,
        lambda n: text("[", ', {"id": 0, "text": x}, '.join(records(n)), "]"),
    ),
    "Workbook rows": (
        "xlsx",
        10_000,
        lambda n: workbook((k, 0, f"{POST} {k}") for k in range(1, n)),
    ),
    "Files in a zip": ("zip", 10, lambda n: zipped({f"{k}.csv": rows(50) for k in range(n)})),
    "Columns": (
        "csv",
        490,
        lambda n: text("text", *(f",c{k}" for k in range(n)), f"\nhi{',1' * n}" * 200),
    ),
    "Characters in a post": ("jsonl", 99_000, posts_of(f" {POST}.")),
    "Characters in one word": ("jsonl", 99_000, posts_of("ab")),
    "Characters of marks and mojibake": ("jsonl", 99_000, posts_of("@a.&<Ã© #")),
}


def written(folder: str, suffix: str, pieces: Pieces) -> Path:
    with (path := Path(folder) / f"posts.{suffix}").open("wb") as file:
        file.writelines(pieces)
    return path


def refusal(path: Path) -> list[str]:
    """The command's CPU time and peak memory. It must end in a message that names a limit."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    command = [sys.executable, "-c", MEASURED, "score", path.name, "-m", "fast", "-o", "a.parquet"]
    ended = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, preexec_fn=cap)
    if not re.fullmatch(r"Error: .*(limit|times its size).*\n", ended.stderr):
        return ["not refused", ended.stderr[-80:].replace("\n", " ")]
    return ended.stdout.split()


def cpu_seconds(path: Path, rounds: int) -> float:
    taken = []
    for _ in range(rounds):
        began = time.process_time()
        moodline.score(path, "fast")
        taken.append(time.process_time() - began)
    return min(taken)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--only", default="", help="the cases with this in their name")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    past = [["Past a limit", "CPU, s", "Peak, MB"]]
    below = [["Ten times the", "From", "CPU before, s", "CPU after, s", "Ratio"]]
    with tempfile.TemporaryDirectory() as folder:
        for name, (suffix, make) in PAST.items():
            if options.only in name:
                past.append([name, *refusal(written(folder, suffix, make()))])
        print_table(past)
        moodline.load("fast").predict([POST])
        for name, (suffix, size, scaled) in BELOW.items():
            if options.only in name:
                small, large = (
                    cpu_seconds(written(folder, suffix, scaled(size * times)), options.rounds)
                    for times in (1, 10)
                )
                below.append(
                    [name, f"{size:,}", f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}"]
                )
        print_table(below)


if __name__ == "__main__":
    main()
