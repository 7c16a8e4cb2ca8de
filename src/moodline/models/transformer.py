"""A transformer, or any other network, on ONNX Runtime: token ids in, logits out."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from tokenizers import Tokenizer

from moodline.models.pipeline import Matrix
from moodline.models.runtime import cores, session
from moodline.models.windows import Windows


class Transformer(Windows):
    def __init__(
        self, folder: Path, window: int, threads: int | None = None, neutral: int | None = None
    ) -> None:
        # One thread a batch, and batches side by side, is faster than threads within a batch.
        self._session = session((folder / "model.onnx").read_bytes())
        tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        super().__init__(tokenizer, window, self._output, threads or cores(), neutral)

    def _output(self, ids: NDArray[np.int64], name: str = "logits") -> Matrix:
        return np.asarray(self._session.run([name], {"input_ids": ids})[0])

    def attention(self, text: str) -> pl.DataFrame:
        """The weight of each word, for a network that pools by attention. They sum to 1."""
        encoding = self._tokenizer.encode(text)
        weights = self._output(np.array([encoding.ids], np.int64), "attention")[0]
        words = [text[start:end] for start, end in encoding.offsets]
        table = pl.DataFrame({"word": words, "weight": weights}).filter(pl.col("word") != "")
        return table.with_columns(pl.col("weight") / pl.sum("weight"))
