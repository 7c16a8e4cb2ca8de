"""Match a query against text, for a stream that has no search of its own."""

import re

import polars as pl

from moodline.errors import MoodlineError
from moodline.posts.keywords import pattern, searchable

_TERM = re.compile(r'(-?)(?:"([^"]*)"|(\S+))')


class Keywords:
    """Words as `--keywords` matches them, with `"a phrase"`, `-not` and `OR`."""

    def __init__(self, query: str) -> None:
        # The patterns suit Python's engine too, which is the quicker for one text at a time.
        self._alternatives: list[list[tuple[re.Pattern[str], bool]]] = [[]]
        for minus, phrase, word in _TERM.findall(query):
            if word == "OR" and not minus:
                self._alternatives.append([])
            elif word == "AND" or re.search(r'[()"]|^[a-z]+:\w', word):
                raise MoodlineError(
                    f'--follow takes words, "phrases", -word and OR, but not {word}'
                )
            elif _searchable(term := phrase or word).replace("*", "").strip():
                self._alternatives[-1].append((re.compile(pattern(term)), not minus))
        if not all(any(wanted for _, wanted in terms) for terms in self._alternatives):
            raise MoodlineError("The query, and each side of an OR, needs a word to look for.")

    def match(self, text: str) -> bool:
        plain = _searchable(text)
        return any(
            all(bool(term.search(plain)) == wanted for term, wanted in terms)
            for terms in self._alternatives
        )


def _searchable(text: str) -> str:
    if text.isascii():
        return text.lower()
    whole = text.encode(errors="ignore").decode()  # without half an emoji
    return str(pl.select(searchable(pl.lit(whole))).item())
