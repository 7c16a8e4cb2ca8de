"""Feed texts to a network, the long ones in windows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from moodline.models.batches import Network
from moodline.models.pipeline import Matrix, softmax
from moodline.models.tokens import Integers, Tokens, spans

# In a long post, a window that voices an opinion outweighs a neutral one by up to 1 + 1 / this.
_NEUTRAL_WEIGHT = 0.25
_FIRST = np.zeros(1, np.int64)


@dataclass(frozen=True)
class Frame:
    """The most tokens in a window, and those among them that open and close it."""

    size: int
    opening: Sequence[int]
    closing: Sequence[int]

    @classmethod
    def around(cls, ids: list[int], added: list[int], size: int) -> "Frame":
        """`ids` are those of a text of one word, and `added` marks the ones put around it."""
        frame = cls(size, ids[: added.index(0)], ids[len(ids) - added[::-1].index(0) :])
        if size <= len(frame.opening) + len(frame.closing):
            raise ValueError(f"a window of {size} tokens holds no text")
        return frame

    def cut(self, texts: Tokens) -> tuple[Tokens, Integers]:
        """Each whole text in equal windows that fit, and each text's first window."""
        before, after = len(self.opening), len(self.closing)
        if len(texts.lengths) == 1 and 0 < len(texts.ids) <= self.size - before - after:
            return Tokens.of([[*self.opening, *texts.ids.tolist(), *self.closing]]), _FIRST
        counts = np.maximum(-(-texts.lengths // (self.size - before - after)), 1)
        part = spans(np.zeros_like(counts), counts)
        whole, parts = texts.lengths.repeat(counts), counts.repeat(counts)
        inner = whole * (part + 1) // parts - whole * part // parts
        lengths = np.maximum(inner + before + after, 1)
        windows = Tokens(np.zeros(lengths.sum(), np.int64), lengths)
        windows.ids[spans(windows.starts + before, inner)] = texts.ids
        for place, token in enumerate(self.opening):
            windows.ids[windows.starts + place] = token
        for place, token in enumerate(self.closing, before):
            windows.ids[windows.starts + inner + place] = token
        return windows, counts.cumsum() - counts


class Windows:
    def __init__(
        self,
        encode: Callable[[pl.Series], Tokens],
        frame: Frame,
        network: Network,
        neutral: int | None,
    ) -> None:
        """`neutral` is that class's column, if there is one."""
        self.encode, self.frame, self.network, self._neutral = encode, frame, network, neutral

    def __call__(self, texts: pl.Series) -> Matrix:
        windows, firsts = self.frame.cut(self.encode(texts))
        chances = softmax(self.network(windows))
        if len(chances) == len(texts):
            return chances
        weights = np.full((len(chances), 1), 1 + _NEUTRAL_WEIGHT)
        if self._neutral is not None:
            weights -= chances[:, [self._neutral]]
        merged = np.add.reduceat(chances * weights, firsts) / np.add.reduceat(weights, firsts)
        return np.asarray(merged, np.float32)

    def logits(self, windows: Sequence[Sequence[int]]) -> Matrix:
        return self.network(Tokens.of(windows))
