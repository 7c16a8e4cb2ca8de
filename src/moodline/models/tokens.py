"""Texts as token ids, end to end in one array."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import cast

import numpy as np
import polars as pl
from numpy.typing import NDArray
from tokenizers import Tokenizer, normalizers, pre_tokenizers

Integers = NDArray[np.int64]

_ENOUGH_TO_SHARE_WORDS = 64
_WORDS_AT_ONCE = 256
_ODD_SPACING = r"^ | $|  |^$|▁"


def spans(starts: Integers, lengths: Integers) -> Integers:
    """Every place in each of these stretches, in order."""
    places = np.arange(lengths.sum())
    return np.asarray(places + np.repeat(starts - lengths.cumsum() + lengths, lengths))


@dataclass(frozen=True)
class Tokens:
    ids: Integers
    lengths: Integers

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> "Tokens":
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        return cls(np.fromiter(chain.from_iterable(rows), np.int64, lengths.sum()), lengths)

    @cached_property
    def starts(self) -> Integers:
        return np.asarray(self.lengths.cumsum() - self.lengths)

    def take(self, rows: Integers) -> "Tokens":
        lengths = self.lengths[rows]
        return Tokens(self.ids[spans(self.starts[rows], lengths)], lengths)

    def matrix(self) -> Integers:
        """For rows that are all of one length."""
        return self.ids.reshape(len(self.lengths), -1)


def as_written(tokenizer: Tokenizer) -> Tokenizer:
    """Nothing is cut or padded, and a post that spells out "[SEP]" gets ordinary pieces."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer


class Encoder:
    """Texts to tokens, without those that open and close a window."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = as_written(tokenizer)
        self._by_word = _reads_words_apart(tokenizer)

    def __call__(self, texts: pl.Series) -> Tokens:
        if len(texts) == 1:  # a batch would wake other threads
            return Tokens.of([self._tokenizer.encode(texts[0], add_special_tokens=False).ids])
        is_worth_it = self._by_word and len(texts) >= _ENOUGH_TO_SHARE_WORDS
        if is_worth_it and not texts.str.contains(_ODD_SPACING).any():
            return self._each_word_once(texts)
        found = self._tokenizer.encode_batch_fast(texts.to_list(), add_special_tokens=False)
        return Tokens.of([each.ids for each in found])

    def _each_word_once(self, texts: pl.Series) -> Tokens:
        split = texts.str.split(" ")
        words = split.explode(empty_as_null=False).to_frame("word")
        distinct = words.unique().with_row_index()
        numbers = words.join(distinct, "word", "left", maintain_order="left")["index"]
        pieces = self._pieces(distinct["word"].to_list()).take(numbers.cast(pl.Int64).to_numpy())
        counts = split.list.len().cast(pl.Int64).to_numpy()
        return Tokens(pieces.ids, np.add.reduceat(pieces.lengths, counts.cumsum() - counts))

    def _pieces(self, words: list[str]) -> Tokens:
        firsts = np.arange(0, len(words), _WORDS_AT_ONCE)
        groups = [words[first : first + _WORDS_AT_ONCE] for first in firsts]
        found = self._tokenizer.encode_batch(groups, is_pretokenized=True, add_special_tokens=False)
        owners = Tokens.of([cast(list[int], each.word_ids) for each in found])
        lengths = np.bincount(owners.ids + firsts.repeat(owners.lengths), minlength=len(words))
        return Tokens(Tokens.of([each.ids for each in found]).ids, lengths)


def _reads_words_apart(tokenizer: Tokenizer) -> bool:
    """Whether a word's pieces are sure to be the same wherever it stands."""
    tidy, split = tokenizer.normalizer, tokenizer.pre_tokenizer
    if not all(each.special for each in tokenizer.get_added_tokens_decoder().values()):
        return False
    if isinstance(split, pre_tokenizers.Metaspace):
        return tidy is None and split.split and split.prepend_scheme == "always"
    if isinstance(split, pre_tokenizers.Sequence):
        steps = [type(step) for step in cast(Iterable[object], split)]
        at_spaces = steps == [pre_tokenizers.WhitespaceSplit, pre_tokenizers.Split]
    else:
        at_spaces = isinstance(split, pre_tokenizers.BertPreTokenizer)
    return at_spaces and isinstance(tidy, normalizers.BertNormalizer)
