"""Keep a GPU busy: prepare the next texts while it scores the last."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from moodline.models.pipeline import Pipeline, as_series

SLICE, AT_ONCE = 16_384, 4


class Overlapped(Pipeline):
    chunk = 2 * AT_ONCE * SLICE
    """Enough texts for one call that the GPU seldom waits."""

    def predict(self, texts: Iterable[str | None]) -> pl.DataFrame:
        texts = as_series(texts)
        slices = [texts[start : start + SLICE] for start in range(0, len(texts) or 1, SLICE)]
        with ThreadPoolExecutor(AT_ONCE) as workers:
            return pl.concat(workers.map(super().predict, slices))
