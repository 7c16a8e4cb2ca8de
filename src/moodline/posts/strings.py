"""String operations on a Series or on a list, so that a rule is written once for many and for few.

Patterns are in Polars' syntax. For a list the `regex` module runs them, and it backtracks: so nest
no repeats that overlap. `parts` chooses between the two forms.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cache
from itertools import chain, compress
from typing import Any, Literal, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

Texts = list[str] | pl.Series
Mask = NDArray[np.bool_]
Indices = NDArray[np.int64]
Text = TypeVar("Text", Texts, pl.Expr)

ALWAYS_NORMAL = r"\x00-\x7f¡¿À-ÿ–—‘’“”\x{200D}\x{2600}-\x{27BF}\x{FE0F}\x{1F300}-\x{1FAFF}"
"""Common characters that NFC and NFKC leave as they are, in any order."""


@cache
def compiled(pattern: str) -> Any:
    """The pattern in the syntax of the `regex` module."""
    import regex

    pattern = re.sub(r"\\x\{(\w+)\}", lambda found: chr(int(found[1], 16)), pattern)
    return regex.compile(pattern.replace("(?-u:", "(?a:"), regex.VERSION1)


def contains(texts: Texts, pattern: str) -> Mask:
    if isinstance(texts, list):
        return np.array([compiled(pattern).search(text) is not None for text in texts], bool)
    found = texts.str.contains(pattern)
    return (found.fill_null(False) if found.has_nulls() else found).to_numpy(writable=True)


def differ(first: Texts, second: Texts) -> Mask:
    if isinstance(first, list):
        return np.array([one != other for one, other in zip(first, second, strict=True)], bool)
    return (first != second).to_numpy()


def matches(texts: Texts, pattern: str) -> tuple[Texts, Indices]:
    """Every match in every text, and the row that each is from. The pattern has no groups."""
    if isinstance(texts, list):
        return _flat([compiled(pattern).findall(text) for text in texts])
    # Given a pattern for each row, Polars reuses the automaton that it built in earlier calls.
    return _flat(texts.str.extract_all(pl.Series([pattern]).new_from_index(0, len(texts))))


def split(texts: Texts, by: str) -> tuple[Texts, Indices]:
    """Every part of every text, and the row that each is from."""
    if isinstance(texts, list):
        return _flat([text.split(by) for text in texts])
    return _flat(texts.str.split(by))


def _flat(lists: list[list[str]] | pl.Series) -> tuple[Texts, Indices]:
    rows = np.arange(len(lists))
    if isinstance(lists, list):
        return list(chain(*lists)), rows.repeat(list(map(len, lists)))
    return lists.explode(empty_as_null=False), rows.repeat(lists.list.len().to_numpy())


def count(texts: Texts, pattern: str) -> Indices:
    return np.bincount(matches(texts, pattern)[1], minlength=len(texts))


def replace(texts: Text, pattern: str, by: str) -> Text:
    """In `by`, $1 is the first group."""
    if isinstance(texts, list):
        return [compiled(pattern).sub(by.replace("$", "\\"), text) for text in texts]
    return texts.str.replace_all(pattern, by)


def swap(texts: Text, spellings: Mapping[str, str]) -> Text:
    """Replace plain strings. None may be part of a later one, or of a replacement."""
    if not isinstance(texts, list):
        return texts.str.replace_many(spellings, leftmost=True)
    for old, new in spellings.items():
        texts = [text.replace(old, new) for text in texts]
    return texts


def lowercase(texts: Texts) -> Texts:
    if isinstance(texts, list):
        return [text.lower() for text in texts]
    return texts.str.to_lowercase()


def normalize(texts: Texts, form: Literal["NFC", "NFKC"]) -> Texts:
    if isinstance(texts, list):
        return [unicodedata.normalize(form, text) for text in texts]
    rows = contains(texts, f"[^{ALWAYS_NORMAL}]")
    return texts.clone().scatter(np.flatnonzero(rows), texts.filter(rows).str.normalize(form))


def strip(texts: Texts, characters: str) -> Texts:
    if isinstance(texts, list):
        return [text.strip(characters) for text in texts]
    return texts.str.strip_chars(characters)


def chosen(texts: Texts, rows: Mask) -> Texts:
    return list(compress(texts, rows)) if isinstance(texts, list) else texts.filter(rows)


def where(texts: Texts, rows: Mask, change: Callable[[Texts], Texts]) -> Texts:
    """Change only these rows, which spares the rest a slow step."""
    if not rows.any():
        return texts
    changed = change(chosen(texts, rows))
    if isinstance(texts, list):
        new = iter(changed)
        return [next(new) if picked else text for text, picked in zip(texts, rows, strict=True)]
    return texts.clone().scatter(np.flatnonzero(rows), changed)


def having(texts: Texts, pattern: str, change: Callable[[Texts], Texts]) -> Texts:
    return where(texts, contains(texts, pattern), change)


def pieces(text: str, size: int) -> list[str]:
    """For a library whose time grows faster than a text. Where it can, a piece ends in ASCII."""
    return re.findall(rf"(?s).{{1,{size}}}\Z|.{{0,{size - 1}}}[!-~]|.{{{size}}}", text)


def each(texts: Texts, change: Callable[[str], str]) -> Texts:
    """A Python function of every text: for the few that need one."""
    if isinstance(texts, list):
        return list(map(change, texts))
    return pl.Series(texts.name, list(map(change, texts.to_list())), pl.String)
