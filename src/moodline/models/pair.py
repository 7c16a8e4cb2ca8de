"""`default`'s two networks: one for posts that are plainly English, and one for all the others."""

import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl

from moodline.models import language
from moodline.models.pipeline import Matrix

NETWORKS = ("english", "bilingual")
GRAPH, TOKENIZER = "{}.onnx.gz", "{}.tokenizer.json.gz"
FILES = tuple(file.format(name) for name in NETWORKS for file in (GRAPH, TOKENIZER))
LARGEST_UNPACKED = 100_000_000
GZIP = 16 + zlib.MAX_WBITS


def unpacked(path: Path) -> bytes:
    stream = zlib.decompressobj(GZIP)
    content = stream.decompress(path.read_bytes(), LARGEST_UNPACKED)
    if not stream.eof:
        raise ValueError(f"{path.name} is cut short, or holds over {LARGEST_UNPACKED:,} bytes")
    return content


def stored(folder: Path, name: str) -> tuple[bytes, bytes]:
    """A network's graph and tokenizer."""
    return unpacked(folder / GRAPH.format(name)), unpacked(folder / TOKENIZER.format(name))


class Pair:
    def __init__(
        self,
        folder: Path,
        window: int,
        threads: int | None = None,
        neutral: int | None = None,
        device: str | None = None,
    ) -> None:
        from moodline.models.transformer import Transformer

        def network(name: str) -> Transformer:
            return Transformer(*stored(folder, name), window, threads, neutral, device)

        with ThreadPoolExecutor() as workers:
            self.networks = dict(zip(NETWORKS, workers.map(network, NETWORKS), strict=True))

    def __call__(self, texts: pl.Series) -> Matrix:
        # A word or two of Spanish can pass for English, so any doubt goes to the one that has both.
        is_english = (language.detect(texts, expected=["es"]) == "en").to_numpy()
        english, bilingual = self.networks.values()
        if is_english.all():
            return english(texts)
        if not is_english.any():
            return bilingual(texts)
        first = english(texts.filter(is_english))
        chances = np.empty((len(texts), first.shape[1]), np.float32)
        chances[is_english], chances[~is_english] = first, bilingual(texts.filter(~is_english))
        return chances
