"""Whether a text holds the user's words, in the same way for every command that filters."""

import re
from collections.abc import Iterable

import polars as pl

from moodline.posts.patterns import LINK, folded

# Thai to Khmer, Chinese, Japanese and Korean, in which a word may touch its neighbours.
_UNSPACED = r"\u0e00-\u11ff\u1780-\u17ff\u2e80-\ud7ff"
_EDGE = rf"[\W{_UNSPACED}]"


def searchable(text: pl.Expr) -> pl.Expr:
    """In lower case, without accents, and with one kind of apostrophe."""
    return folded(text).str.replace_all("’", "'", literal=True)


def pattern(term: str) -> str:
    """For `searchable` text: the term as whole words. A final * is any ending."""
    plain: str = pl.select(searchable(pl.lit(term))).item().strip()
    before = "" if re.match(_EDGE, plain) else f"(?:^|{_EDGE})"
    after = "" if re.match(_EDGE, plain[-1:]) else f"(?:$|{_EDGE})"
    return before + r"\s+".join(map(pl.escape_regex, plain.rstrip("*").split())) + after


def mentions(text: pl.Expr, terms: Iterable[str]) -> pl.Expr:
    """Whether any of the terms stands in the text, outside its links."""
    return searchable(text.str.replace_all(LINK, " ")).str.contains("|".join(map(pattern, terms)))
