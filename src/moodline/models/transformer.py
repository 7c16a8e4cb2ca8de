"""A transformer, or any other network, on ONNX Runtime: token ids in, logits out."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from tokenizers import Tokenizer

from moodline.models.pipeline import Matrix
from moodline.models.runtime import cores, session
from moodline.models.windows import Windows


def as_written(tokenizer: Tokenizer) -> Tokenizer:
    """Nothing is cut or padded, and a post that spells out "[SEP]" gets ordinary pieces."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer


class Transformer(Windows):
    def __init__(
        self, folder: Path, window: int, threads: int | None = None, neutral: int | None = None
    ) -> None:
        # One thread a batch, and batches side by side, is faster than threads within a batch.
        self._session = session((folder / "model.onnx").read_bytes())
        stored = (folder / "tokenizer.json").read_bytes()
        self._tokenizer = as_written(Tokenizer.from_buffer(stored))
        added = self._tokenizer.encode("a").special_tokens_mask
        super().__init__(self._ids, added, window, self._output, threads or cores(), neutral)

    def _ids(self, texts: list[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]

    def _output(self, ids: NDArray[np.int64], name: str = "logits") -> Matrix:
        return np.asarray(self._session.run([name], {"input_ids": ids})[0])

    def attention(self, text: str) -> pl.DataFrame:
        """The weight of each word, for a network that pools by attention. They sum to 1."""
        encoding = self._tokenizer.encode(text)
        weights = self._output(np.array([encoding.ids], np.int64), "attention")[0]
        words = [text[start:end] for start, end in encoding.offsets]
        table = pl.DataFrame({"word": words, "weight": weights}).filter(pl.col("word") != "")
        return table.with_columns(pl.col("weight") / pl.sum("weight"))
