"""Text preparation: named steps that a model stores, and runs in training and scoring alike."""

from collections.abc import Callable, Sequence
from functools import partial
from string import ascii_lowercase

import polars as pl

from moodline.models.steps import words
from moodline.posts.patterns import HANDLE, LINK, REPOST_PREFIX

ANY_HANDLE = "@user"

Step = Callable[[pl.Expr], pl.Expr]

_INVISIBLE = r"[\p{Cf}\x{FE00}-\x{FE0F}\x{1F3FB}-\x{1F3FF}\x{FFFD}]"
_STRETCHED = ascii_lowercase + "!?"


def _characters(text: pl.Expr) -> pl.Expr:
    """One spelling for quotes, styled letters and emoji, whatever their skin tone."""
    plain = text.str.replace_many(list("’‘´`“”«»"), list("''''\"\"\"\""))
    return plain.str.normalize("NFKC").str.replace_all(_INVISIBLE, "")


def _links(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(LINK, " ")


def _handles(text: pl.Expr) -> pl.Expr:
    own = text.str.replace(REPOST_PREFIX, "")
    return own.str.replace_all(rf"(?:{HANDLE}\s*)+", f" {ANY_HANDLE} ")


def _hashtags(text: pl.Expr) -> pl.Expr:
    """Split words that are joined by capitals or underscores, and drop the hash sign."""
    split = text.str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2")
    split = split.str.replace_all(r"(\p{Lu})(\p{Lu}\p{Ll}{2})", "$1 $2")
    return split.str.replace_many(["#", "_"], [" ", " "])


def _lowercase(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase()


def _stretching(text: pl.Expr) -> pl.Expr:
    """Shorten 'sooooo' to 'soo'. The regex engine has no back-references, so runs are listed."""
    runs = [(letter * n, letter * 2) for n in range(16, 2, -1) for letter in _STRETCHED]
    return text.str.replace_many(dict(runs), leftmost=True)


def _hashtag_words(text: pl.Expr) -> pl.Expr:
    """Split a hashtag and keep a sign before each of its words: '# Stay # Home'."""
    part = pl.element()
    marked = _hashtags(part).str.replace_all(r"\S+", "# $0")
    parts = text.str.extract_all(r"#\w+|[^#]+|#")
    return parts.list.eval(
        pl.when(part.str.contains(r"^#\w")).then(marked).otherwise(part)
    ).list.join("")


def _html(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(r"</?[A-Za-z][A-Za-z0-9]*(?:\s[^<>]*=[^<>]*)?\s*/?>", " ")


def _link_placeholders(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(LINK, " [link] ")


def _number_placeholders(text: pl.Expr) -> pl.Expr:
    """A number that is part of a name, as in COVID-19 or <3, stays."""
    return text.str.replace_all(r"(^|[\s($€£])[0-9]+(?:[.,:][0-9]+)*(?-u:\b)", "$1[number]")


def _shouting(text: pl.Expr) -> pl.Expr:
    """Mark words in capitals, which `lowercase` would otherwise hide."""
    return text.str.replace_all(r"(^|\s)(\p{Lu}{3,})", "$1[caps] $2")


def _accents(text: pl.Expr) -> pl.Expr:
    """The tilde of ñ stays: año is not ano."""
    bare = text.str.normalize("NFD").str.replace_all(r"([nN]\x{303})|\p{Mn}", "$1")
    return bare.str.normalize("NFC")


def _in_each_language(step: Callable[..., pl.Expr]) -> dict[str, Step]:
    name = step.__name__.replace("_", "-")
    return {f"{name}:{lang}": partial(step, lang=lang) for lang in ("en", "es")}


STEPS: dict[str, Step] = {
    "characters": _characters,
    "link-placeholders": _link_placeholders,
    "links": _links,
    "html": _html,
    "handles": _handles,
    "hashtags": _hashtags,
    "hashtag-words": _hashtag_words,
    "number-placeholders": _number_placeholders,
    **_in_each_language(words.emoji_names),
    "shouting": _shouting,
    "lowercase": _lowercase,
    "stretching": _stretching,
    **_in_each_language(words.spelling),
    **_in_each_language(words.senses),
    **_in_each_language(words.content_words),
    **_in_each_language(words.stop_words),
    **_in_each_language(words.lemmas),
    **_in_each_language(words.stems),
    **_in_each_language(words.negation),
    "accents": _accents,
}
"""In the order in which they work together."""
BASIC = ("characters", "links", "handles", "hashtags", "lowercase", "stretching")
"""The built-in models' steps."""


def prepare(texts: pl.Series, steps: Sequence[str] = BASIC) -> pl.Series:
    """Run the steps in order, then leave single spaces between words."""
    text = pl.col("text").fill_null("")
    for step in steps:
        text = STEPS[step](text)
    text = text.str.replace_all(r"[\s\p{Cc}]{2,}|[\s\p{Cc}--\x20]", " ").str.strip_chars()
    return texts.to_frame("text").lazy().select(text).collect(engine="streaming").to_series()


def has_content(texts: pl.Series) -> pl.Series:
    """False for a text with nothing but links and handles."""
    return ~texts.str.contains(rf"^(?:{LINK}|\[link\]|{HANDLE}|{_INVISIBLE}|\s)*$")
