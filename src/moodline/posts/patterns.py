"""What a link, a handle and a word look like, as regular expressions for Polars.

Word boundaries are the ASCII kind, `(?-u:...)`: Unicode ones switch off the fast regex engine.
"""

import re
from collections.abc import Iterable

import polars as pl

LINK = r"(?i:https?://\S*|(?-u:\b)www\.\S+|pic\.twitter\.com/\S+|<url>)"

_MASTODON_HOST = r"@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"
_BLUESKY_DOMAIN = r"(?:[.-][a-z0-9]+)*\.(?:social|com|org|net|app|edu|gov|team|dev|io)(?-u:\b)"
HANDLE = rf"(?-u:\B)@\w+(?:{_MASTODON_HOST}|{_BLUESKY_DOMAIN})?"

REPOST_PREFIX = rf"^\s*RT\s+{HANDLE}:?"
CUT = r"(?:…|\.\.\.)\s*(?:https://t\.co/\w+)?$"
WORD = r"\p{L}[\p{L}\p{M}]*(?:'\p{L}+)?"
HASHTAG = r"#\w*\p{L}\w*"
EMAIL = r"[A-Za-z0-9._+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"
WORD_EDGE = r"(?-u:\b)"
_NOTHING = r"[^\s\S]"
BARE_LINK = r"(?i-u:(?:[a-z0-9-]+\.)+[a-z]{2,}/)\S+"


def folded(text: pl.Expr) -> pl.Expr:
    """In lower case, and without accents."""
    return text.str.normalize("NFKD").str.replace_all(r"\p{Mn}", "").str.to_lowercase()


def any_term(terms: Iterable[str], plurals: bool = False) -> str:
    """A pattern for `folded` text: any of the terms as whole words. A * is any ending, and a
    space also stands for a hyphen or, as in a hashtag, for nothing."""
    plain = pl.select(folded(pl.lit(pl.Series(list(terms), dtype=pl.String)))).to_series()
    tidy = plain.str.replace_all("’", "'").str.strip_chars()
    patterns = [_term(term, "(?:e?s)?" * plurals) for term in tidy if term.strip("*- ")]
    return "|".join(patterns) or _NOTHING


def _term(term: str, ending: str) -> str:
    words = [
        r"[a-z0-9]*".join(map(pl.escape_regex, word.split("*")))
        for word in re.split(r"[\s-]+", term)
    ]
    opening = WORD_EDGE if re.match(r"[a-z0-9]", term) else ""
    closing = ending + WORD_EDGE if re.search(r"[a-z0-9]$", term) else ""
    return opening + r"[\s_-]*".join(words) + closing
