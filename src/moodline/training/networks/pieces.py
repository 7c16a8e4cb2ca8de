"""Give a Unigram vocabulary whole pieces for words that it would split."""

import json

import numpy as np
import polars as pl
from tokenizers import Tokenizer

_LEAST = 2
_WORD = r" (?:#|\p{L}+(?:'\p{L}+)?)"


def joined(scores: list[float], vectors: np.ndarray) -> tuple[float, np.ndarray]:
    """A new piece that just outscores its parts, and starts from their mean vector."""
    mean = vectors.mean(0)
    return sum(scores) + 0.5, mean * np.linalg.norm(vectors, axis=1).mean() / np.linalg.norm(mean)


def with_words(
    tokenizer: Tokenizer, table: np.ndarray, texts: pl.Series
) -> tuple[Tokenizer, np.ndarray]:
    """Posts get shorter, and a word that recurs in them can learn a meaning of its own."""
    found = (" " + texts).str.extract_all(_WORD).explode(empty_as_null=False).str.slice(1)
    counts = found.alias("word").value_counts().sort("word")
    words = counts.filter(pl.col("count") >= _LEAST)["word"].to_list()
    stored, vectors = json.loads(tokenizer.to_str()), [table]
    vocabulary = stored["model"]["vocab"]
    for word, parts in zip(
        words, tokenizer.encode_batch(words, add_special_tokens=False), strict=True
    ):
        if len(parts.ids) > 1 and tokenizer.token_to_id("▁" + word) is None:
            telling = [each for each in parts.ids if vocabulary[each][0] != "▁"]
            score, vector = joined([vocabulary[each][1] for each in parts.ids], table[telling])
            vocabulary.append(["▁" + word, score])
            vectors.append(vector[None])
    return Tokenizer.from_str(json.dumps(stored)), np.concatenate(vectors)
