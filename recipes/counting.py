"""How often a vocabulary's pieces are used."""

import numpy as np
import polars as pl
from tokenizers import Tokenizer

LETTERS = [chr(code) for code in range(0x21, 0x180)]
"""Kept however seldom they are used, so that any word in Latin letters can be spelled."""


def uses(tokenizer: Tokenizer, words: pl.DataFrame) -> np.ndarray:
    """A count for each piece. `words` has two columns: each distinct word, and its count."""
    spellings, counts = words.get_columns()
    found = np.zeros(tokenizer.get_vocab_size())
    encodings = tokenizer.encode_batch_fast(spellings.to_list())
    for encoding, count in zip(encodings, counts, strict=True):
        found[encoding.ids] += count
    return found
