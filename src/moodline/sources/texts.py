"""Each record's text, in its longest form and without markup or export damage."""

import html

import polars as pl

from moodline.posts.patterns import CUT, HANDLE, REPOST_PREFIX
from moodline.posts.repair import repair
from moodline.sources.columns import Columns
from moodline.sources.formats import Format
from moodline.sources.survey import Survey

_LINK_LENGTH = 24
_NOTE_OPENING = 100


def read_texts(columns: Columns, kind: Format, survey: Survey) -> pl.Series:
    text = columns.text("text")
    is_html = columns.names["text"] == ["content"] and survey.all(
        "html", text.str.starts_with("<p>").all()
    )
    if kind.html or is_html:
        return _strip_html(text)
    if kind.verbatim:
        return text
    text = repair(text)
    if "long_text" not in columns.names:
        return text
    short, long = pl.col("short"), pl.col("long")
    own = short.str.replace(rf"{REPOST_PREFIX}\s*", "")
    is_longer = own.str.contains(CUT) | (long.str.len_chars() > own.str.len_chars() + _LINK_LENGTH)
    completes = long.str.starts_with(own.str.replace(rf"{CUT}|\s*https://t\.co/\w+$", ""))
    both = pl.DataFrame({"short": text, "long": repair(columns.text("long_text"))})
    return both.select(pl.when(is_longer & completes).then(long).otherwise(short)).to_series()


def complete_from_notes(texts: pl.Series, notes: list[str]) -> pl.Series:
    """An account archive keeps the whole of its long posts in a file of their own, with no ids."""
    whole = repair(pl.Series(notes, dtype=pl.String)).unique().sort()
    replied_to = rf"^(?:{HANDLE}\s+)*"
    openings = whole.str.replace(replied_to, "").str.head(_NOTE_OPENING)
    by_opening = dict(zip(openings, whole.set(openings.is_duplicated(), None), strict=True))
    opening = texts.str.replace(replied_to, "").str.head(_NOTE_OPENING)
    found = opening.replace_strict(by_opening, default=None, return_dtype=pl.String)
    return found.zip_with(found.is_not_null() & texts.str.contains(CUT), texts)


def _strip_html(contents: pl.Series) -> pl.Series:
    """Mastodon's servers sanitise statuses to a few well-formed tags, so patterns are enough."""
    text = (
        contents.str.replace_all(r"(?i)<br\s*/?>|</li>", "\n")
        .str.replace_all(r"(?i)</(?:p|blockquote|pre|h[1-6])>\s*", "\n\n")
        .str.replace_all(r"<[^>]*>", "")
        .str.strip_chars()
    )
    return pl.Series([part and html.unescape(part) for part in text], dtype=pl.String)
