"""Time contenders side by side."""

import argparse
import os
import platform
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

WARM_UP = 20


@dataclass(frozen=True)
class Row:
    """One path beside its peer. Rates are in posts a second, and None where unmeasured."""

    path: str
    peer: str
    target: float
    """Times the peer's rate, or a rate where there is no peer."""
    ours: float | None
    theirs: float | None
    operations: float | None = None
    """Our multiplications and additions for a mean post."""
    note: str = ""


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data-dir", type=Path, required=True, help="see docs/benchmarks.md")
    parser.add_argument("--rounds", type=int, default=3)
    return parser


def seconds(contenders: Mapping[Any, Callable[[], object]], rounds: int) -> dict[Any, float]:
    """Each one's median time. They take turns, so that a busy spell slows them all."""
    times: dict[Any, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, run in contenders.items():
            start = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - start)
    return {name: median(taken) for name, taken in times.items()}


def rates(
    contenders: Mapping[Any, tuple[Callable[[list[str]], object], list[str]]], rounds: int
) -> dict[Any, float]:
    """Posts a second for each function on its own posts, once it is warm."""
    for run, posts in contenders.values():
        run(posts[:WARM_UP])
    taken = seconds({name: partial(*each) for name, each in contenders.items()}, rounds)
    return {name: len(posts) / taken[name] for name, (_, posts) in contenders.items()}


def print_table(rows: list[list[str]]) -> None:
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("| " + " | ".join(row) + " |")
    print(f"\n{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
