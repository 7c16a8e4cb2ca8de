"""Fill the comparison's template."""

import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import polars as pl

from moodline.report.legend import Legend
from moodline.report.page import fill
from moodline.report.wording import Wording

SIDE = 100


def wording(lang: str) -> Wording:
    say = Wording(lang)
    say.text["compare"] = tomllib.loads((files(__package__) / f"{lang}.toml").read_text("utf-8"))
    return say


def answer(summary: dict[str, Any], methods: pl.DataFrame) -> str:
    say, best = wording(summary["report_lang"]), methods.row(0, named=True)
    sentences = [
        say(
            "compare.best" if methods.height > 1 else "compare.alone",
            method=best["method"],
            accuracy=say.percent(best["accuracy"], 1),
            posts=summary["tested"],
        )
    ]
    if level := methods.filter(~pl.col("behind"))["method"].to_list():
        sentences.append(say("compare.level", methods=say.listed(level)))
    elif methods.height > 1:
        sentences.append(say("compare.ahead"))
    return " ".join(sentences)


def line(xs: Iterable[float], ys: Iterable[float], end: float = 1) -> str:
    """Points in a square chart, whose x runs from 0 to `end` and whose y from 0 to 1."""
    pairs = zip(xs, ys, strict=True)
    return " ".join(f"{SIDE * x / end:.1f},{SIDE * (1 - y):.1f}" for x, y in pairs)


def render(summary: dict[str, Any], tables: dict[str, pl.DataFrame]) -> str:
    say, methods = wording(summary["report_lang"]), tables["methods"]
    return fill(
        "comparison.html",
        say=say,
        t=say.text["compare"],
        summary=summary,
        tables=tables,
        answer=answer(summary, methods),
        tones=Legend(summary["classes"], say.lang).tones,
        line=line,
        lowest=max(0, methods["low"].min() - 0.02),  # type: ignore[operator]
        highest=min(1, methods["high"].max() + 0.02),  # type: ignore[operator]
    )
