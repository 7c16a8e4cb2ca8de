"""Text preparation: named steps that a model stores, and runs in training and scoring alike."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from string import ascii_lowercase
from typing import Any

import polars as pl

from moodline.models.steps import words
from moodline.posts import parts, strings
from moodline.posts.patterns import HANDLE, LINK, REPOST_PREFIX
from moodline.posts.strings import Mask, Text, Texts

ANY_HANDLE = "@user"

Step = Callable[[Any], Any]
"""One of BASIC takes `Texts`, and any other a Polars expression."""

_INVISIBLE = r"[\p{Cf}\x{FE00}-\x{FE0F}\x{1F3FB}-\x{1F3FF}\x{FFFD}]"
# NFKC would spell out the ellipsis too, but most posts can then do without it.
_MARKS = dict.fromkeys("’‘´`", "'") | dict.fromkeys("“”«»", '"') | {"…": "..."}
# Polars' patterns have no back-references, so each letter has a group of its own.
_STRETCHED = [f"[{letter}]" for letter in ascii_lowercase + "!?"]
_THRICE = "|".join(letter * 3 for letter in _STRETCHED)
_RUNS = "|".join(f"({letter * 2}){letter}{{1,14}}" for letter in _STRETCHED)
_TWICE = "".join(f"${group + 1}" for group in range(len(_STRETCHED)))
_ODD_SPACES = r"[\s\p{Cc}]{2,}|[\s\p{Cc}--\x20]"
_PLAIN_WORD = r"(?:^|\s)[A-Za-z]+(?:\s|$)"
_NO_CONTENT = rf"^(?:{LINK}|\[link\]|{HANDLE}|{_INVISIBLE}|\s)*$"


def _characters(texts: Texts) -> Texts:
    """One spelling for quotes, styled letters and emoji, whatever their skin tone."""

    def plain(texts: Texts) -> Texts:
        styled = strings.normalize(strings.swap(texts, _MARKS), "NFKC")
        return strings.replace(styled, _INVISIBLE, "")

    return strings.having(texts, r"[^\x00-\x7f]|`", plain)


def _links(texts: Texts) -> Texts:
    return strings.replace(texts, LINK, " ")


def _handles(texts: Texts) -> Texts:
    own = strings.replace(texts, REPOST_PREFIX, "")
    return strings.replace(own, rf"(?:{HANDLE}\s*)+", f" {ANY_HANDLE} ")


def _hashtags(texts: Text) -> Text:
    """Split words that are joined by capitals or underscores, and drop the hash sign."""
    split = strings.replace(texts, r"(\p{Ll})(\p{Lu})", "$1 $2")
    split = strings.replace(split, r"(\p{Lu})(\p{Lu}\p{Ll}{2})", "$1 $2")
    return strings.swap(split, {"#": " ", "_": " "})


def _stretching(texts: Texts) -> Texts:
    """Shorten 'sooooo' to 'soo'."""
    return strings.having(texts, _THRICE, lambda found: strings.replace(found, _RUNS, _TWICE))


def _single_spaces(texts: Texts) -> Texts:
    return strings.strip(strings.replace(texts, _ODD_SPACES, " "), " ")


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
    "lowercase": strings.lowercase,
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
_ON_TEXTS = {*(STEPS[step] for step in BASIC), _single_spaces}


def prepare(texts: pl.Series, steps: Sequence[str] = BASIC) -> pl.Series:
    """Run the steps in order, then leave single spaces between words."""
    texts = (texts.fill_null("") if texts.has_nulls() else texts).alias("text")
    every = [*(STEPS[step] for step in steps), _single_spaces]
    for on_texts, run in groupby(every, _ON_TEXTS.__contains__):
        apply = parts.rewritten if on_texts else parts.on_every_core
        texts = apply(texts, partial(_in_turn, list(run)))
    return texts


def _in_turn(steps: list[Step], texts: Any) -> Any:
    for step in steps:
        texts = step(texts)
    return texts


def has_content(texts: pl.Series) -> pl.Series:
    """False for a text with nothing but links and handles."""
    return ~texts.str.contains(_NO_CONTENT)


def with_content(texts: Texts) -> Mask:
    """`has_content` is too tangled to backtrack through, so a plain word spares most texts it."""
    found = strings.contains(texts, _PLAIN_WORD)
    if not found.all():
        found[~found] = has_content(pl.Series(strings.chosen(texts, ~found))).to_numpy()
    return found
