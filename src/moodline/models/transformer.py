"""A model folder's transformer, or any other network: token ids in, logits out."""

import numpy as np
import polars as pl
from tokenizers import Tokenizer

from moodline.models.batches import Network, of_one_length, side_by_side
from moodline.models.pipeline import Matrix
from moodline.models.runtime import cores, session
from moodline.models.tokens import Encoder, Tokens
from moodline.models.windows import Frame, Windows

BATCH_TOKENS = 768


class Graph:
    """On ONNX Runtime. A batch is of one length: nothing is padded, so no post affects another."""

    def __init__(self, graph: bytes, threads: int | None) -> None:
        self._session, self._threads = session(graph), threads or cores()

    def __call__(self, windows: Tokens) -> Matrix:
        if len(windows.lengths) == 1:
            return self.output(windows)
        batches = of_one_length(windows.lengths, BATCH_TOKENS)
        return side_by_side(self.output, windows, batches, self._threads)

    def output(self, batch: Tokens, name: str = "logits") -> Matrix:
        return np.asarray(self._session.run([name], {"input_ids": batch.matrix()})[0])


class Transformer(Windows):
    def __init__(
        self,
        graph: bytes,
        tokenizer: bytes,
        window: int,
        threads: int | None = None,
        neutral: int | None = None,
        device: str | None = None,
    ) -> None:
        """With a `device`, torch runs the graph, which must be of the built-in model's kind."""
        network: Network
        if device:
            from moodline.models.on_torch.staged import Staged

            network = Staged(graph, device)
        else:
            network = Graph(graph, threads)
        self._tokenizer = Tokenizer.from_buffer(tokenizer)
        encode, word = Encoder(self._tokenizer), self._tokenizer.encode("a")
        frame = Frame.around(word.ids, word.special_tokens_mask, window)
        super().__init__(encode, frame, network, neutral)

    def attention(self, text: str) -> pl.DataFrame:
        """The weight of each word, for a network that pools by attention. They sum to 1."""
        assert isinstance(self.network, Graph)
        encoding = self._tokenizer.encode(text)
        weights = self.network.output(Tokens.of([encoding.ids]), "attention")[0]
        words = [text[start:end] for start, end in encoding.offsets]
        table = pl.DataFrame({"word": words, "weight": weights}).filter(pl.col("word") != "")
        return table.with_columns(pl.col("weight") / pl.sum("weight"))
