"""Hand texts to some work in the form that is quickest for their number.

A Polars call costs as much for one text as for hundreds. So a few short texts go as a list, and any
others as Series, a part to each core. The functions of `strings` take both.
"""

import math
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.posts.strings import Texts

_Result = TypeVar("_Result")

_FEW_TEXTS, _FEW_CHARACTERS = 16, 3000
_PART, _PART_COST = 8192, 256
UNSETTLED = re.compile(
    "[^\x00-\u012f\u0132-\u017eƒˆ˜\u2000-\u2064€™\u2190-\u23ff\u2500-\u27bf\u2b00-\u2b55\ufe0f\ufffd"
    "\U0001f1e6-\U0001f1ff\U0001f300-\U0001f64f\U0001f680-\U0001f6c5\U0001f90c-\U0001f9ff]"
)
"""The libraries follow different versions of Unicode. A text with one of these goes to Polars."""


def rewritten(texts: pl.Series, work: Callable[[Texts], Texts]) -> pl.Series:
    first, *others = parts = _in_parts(texts, work)
    if isinstance(first, list):
        return texts if first == texts.to_list() else pl.Series(texts.name, first, pl.String)
    return pl.concat(cast(list[pl.Series], parts), rechunk=True) if others else first


def measured(texts: pl.Series, work: Callable[[Texts], NDArray[Any]]) -> NDArray[Any]:
    return np.concatenate(_in_parts(texts, work))


def _in_parts(texts: pl.Series, work: Callable[[Texts], _Result]) -> list[_Result]:
    if len(texts) <= _FEW_TEXTS and not texts.has_nulls():
        listed = texts.to_list()
        joined = "".join(listed)
        if len(joined) <= _FEW_CHARACTERS and not UNSETTLED.search(joined):
            return [work(listed)]
    cores = pl.thread_pool_size()
    # Each part holds the interpreter's lock for about as long as _PART_COST texts take.
    worthwhile = math.isqrt(len(texts) // _PART_COST)
    count = min(worthwhile, cores * math.ceil(len(texts) / (cores * _PART)))
    if count <= 1:
        return [work(texts)]
    size = math.ceil(len(texts) / count)
    parts = (texts[start : start + size] for start in range(0, len(texts), size))
    return list(_workers(os.getpid()).map(work, parts))


@cache
def _workers(process: int) -> ThreadPoolExecutor:
    """They live on, because Polars keeps each thread's last 32 patterns compiled."""
    return ThreadPoolExecutor(pl.thread_pool_size())


def on_every_core(column: pl.Series, work: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """For work that only Polars can do."""
    query = column.to_frame("text").lazy().select(text=work(pl.col("text")))
    return query.collect(engine="streaming").to_series()


def named(names: Sequence[str | None], numbers: NDArray[np.integer], title: str = "") -> pl.Series:
    """The name that each number stands for."""
    if len(numbers) <= _FEW_TEXTS:
        return pl.Series(title, [names[number] for number in numbers], pl.String)
    return pl.Series(title, names, pl.String).gather(numbers)
