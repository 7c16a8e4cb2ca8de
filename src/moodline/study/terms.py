"""The words, hashtags and phrases that recur in a collection, and the voices that hold each."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Numbers = NDArray[np.int32]


def word_list(name: str) -> list[str]:
    return files(__package__).joinpath(name).read_text("utf-8").split()


def data_file(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text("utf-8"))


STOP_WORDS = word_list("stop_words.txt")
"""English and Spanish, with no negation among them."""
COMMON_WORDS = word_list("common_words.txt")
"""Words that turn up in posts on any subject."""
NEGATION = (
    r"^(?:no|not|never|nor|without|cannot|\w+n't|(?:do|does|did|is|ca|wo)nt|ni|nunca|jamás|sin)$"
)
_RECURS = 2
_BOUND, _FAR_COMMONER = 0.6, 2


def telling(word: pl.Expr) -> pl.Expr:
    """Whether a word says anything of a post's subject."""
    return ~word.is_in(STOP_WORDS + COMMON_WORDS) & ~word.str.contains(NEGATION)


def is_word(vocabulary: pl.Series) -> pl.Series:
    return vocabulary.str.contains(r"^[0-9]*\p{L}")


def can_be_term(vocabulary: pl.Series) -> pl.Series:
    """Whether each token can be a term: a word or a hashtag, and no stop word."""
    spelled = is_word(vocabulary) | vocabulary.str.starts_with("#")
    return spelled & (vocabulary.str.len_chars() > 1) & ~vocabulary.is_in(STOP_WORDS)


def distinct_pairs(first: Numbers, second: Numbers) -> tuple[Numbers, Numbers]:
    """Each pair once, in order."""
    keys = np.sort(first.astype(np.int64) << 32 | second)
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


@dataclass(frozen=True)
class Terms:
    table: pl.DataFrame
    """`kind` and `term`."""
    voices: Numbers
    numbers: Numbers
    """Side by side with `voices`: each term that a voice holds, once, as its row in `table`."""

    @classmethod
    def of(cls, vocabulary: pl.Series, tokens: Numbers, owners: Numbers) -> "Terms":
        hashtag = vocabulary.str.starts_with("#")
        word, content = is_word(vocabulary), can_be_term(vocabulary)
        kinds = hashtag.replace_strict({True: "hashtag", False: "word"}, return_dtype=pl.String)
        tables = [pl.DataFrame({"kind": kinds, "term": vocabulary})]
        places = np.flatnonzero(content.to_numpy()[tokens])
        voices, numbers = [owners[places]], [tokens[places]]

        # A phrase may open with a negation and have a stop word inside: "no hay agua".
        opens = (content & word).to_numpy()[tokens]
        closes = (content & word & ~vocabulary.str.contains(NEGATION)).to_numpy()[tokens]
        # The uses of a set pair that ends, or starts, here.
        holds = np.zeros((2, len(tokens)), np.int32)
        for gap in (1, 2):
            whole = opens[:-gap] & closes[gap:] & (owners[:-gap] == owners[gap:])
            starts = np.flatnonzero(whole)
            starts = starts[word.to_numpy()[tokens[starts + 1]]]
            words = [tokens[starts + step] for step in range(gap + 1)]
            found, number = _phrases(words, vocabulary)
            starts, number = starts[number >= 0], number[number >= 0]
            uses = np.bincount(number)[number]
            if gap == 1:
                bound = uses >= _BOUND * np.bincount(tokens)[tokens[[starts, starts + 1]]]
                holds[0, starts + 1], holds[1, starts] = (uses * bound)[::-1]
            # "Gente de Villa" is no phrase, where "Villa" is nearly always "Villa Azul".
            whole = np.maximum(holds[0, starts], holds[1, starts + gap]) <= _FAR_COMMONER * uses
            voices.append(owners[starts[whole]])
            numbers.append(number[whole] + sum(map(len, tables)))
            tables.append(pl.DataFrame({"term": found}).select(kind=pl.lit("phrase"), term="term"))
        return cls(
            pl.concat(tables), *distinct_pairs(np.concatenate(voices), np.concatenate(numbers))
        )

    @cached_property
    def totals(self) -> NDArray[np.intp]:
        return np.bincount(self.numbers, minlength=self.table.height)

    def counts(self, voices: NDArray[np.bool_] | NDArray[np.intp]) -> NDArray[np.intp]:
        """For each term, how many of these voices hold it. A number counts a voice that often."""
        times = voices[self.voices]
        held = self.numbers[times] if times.dtype == np.bool_ else self.numbers.repeat(times)
        return np.bincount(held, minlength=self.table.height)

    def hits(self, terms: list[str], voices: int) -> NDArray[np.intp]:
        """For each voice, how many of these terms it holds."""
        wanted = self.table["term"].is_in(terms).to_numpy()
        return np.bincount(self.voices[wanted[self.numbers]], minlength=voices)


def _phrases(words: list[Numbers], vocabulary: pl.Series) -> tuple[pl.Series, Numbers]:
    """The runs of these words that recur, and each run's place among them, or -1."""
    runs = pl.DataFrame({str(place): column for place, column in enumerate(words)})
    recurring = runs.group_by(runs.columns).len().filter(pl.col("len") >= _RECURS).drop("len")
    recurring = recurring.sort(runs.columns)
    found = runs.join(recurring.with_row_index(), runs.columns, "left", maintain_order="left")
    spelled = pl.DataFrame({column.name: vocabulary.gather(column) for column in recurring})
    return (
        spelled.select(pl.concat_str(pl.all(), separator=" ")).to_series(),
        found["index"].cast(pl.Int32).fill_null(-1).to_numpy(),
    )
