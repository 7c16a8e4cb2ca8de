"""Tie reposts to their originals, so that each original counts once."""

import polars as pl

from moodline.posts.partition import Parts, among
from moodline.posts.patterns import CUT, HANDLE, REPOST_PREFIX
from moodline.posts.table import WAITING, Status

_OPENING = 40
_TEXT, _REPOST_OF = pl.col("text"), pl.col("repost_of")
_REPOST = WAITING & pl.col("is_repost")
_ORIGINAL = WAITING & ~pl.col("is_repost")
_WORDING = ["credited", "body", "unnamed"]


def mark_echoes(posts: Parts) -> Parts:
    """Set `echo` on every repost but the earliest one of an original that is absent."""
    named, unnamed, nameless = posts.count(
        _REPOST & _REPOST_OF.is_not_null(),
        _REPOST & _REPOST_OF.is_null(),
        _ORIGINAL & pl.col("id").is_null(),
    )
    if not named and not unnamed:
        return posts.map(lambda part: part.with_columns(echo=False))
    reposts = posts.map(
        lambda part: part.select("row", "id", "time", "text", "author", "repost_of").filter(
            part.select(_REPOST).to_series()
        )
    )
    if named and unnamed:
        # One that names no original shares the one that a repost with the same text names.
        texts = reposts.map(lambda part: part.group_by("text").agg(pl.min("row", "repost_of")))
        shared = texts.grouped(
            ["text"], lambda rows: rows.with_columns(_REPOST_OF.min().over("text"))
        )
        reposts = reposts.map(_named_alike, shared)
    reposts = reposts.map(_compared).kept()
    first = reposts.map(_earliest).grouped(["original"], _of_absent, posts.map(_ids))
    if unnamed or nameless:
        # Where either side has no id, the text has to do.
        wordings = reposts.map(
            lambda part: part.select("row", "opening", *_WORDING).unique(_WORDING)
        )
        originals = posts.map(lambda part: _originals(part, every=unnamed > 0))
        first = first.map(_unmatched, wordings.grouped(["opening"], _matched, originals))
    return posts.map(
        lambda part, kept: part.with_columns(echo=_REPOST.fill_null(False) & ~among(kept)), first
    )


def _named_alike(reposts: pl.DataFrame, shared: pl.DataFrame) -> pl.DataFrame:
    found = shared.select("text", shared="repost_of")
    joined = reposts.join(found, "text", "left", nulls_equal=True, maintain_order="left")
    return joined.with_columns(_REPOST_OF.fill_null(pl.col("shared"))).drop("shared")


def _compared(reposts: pl.DataFrame) -> pl.DataFrame:
    return (
        reposts.with_columns(
            credited=_TEXT.str.extract(rf"^\s*RT\s+({HANDLE})").str.slice(1).str.to_lowercase(),
            body=_comparable(_TEXT.str.replace(REPOST_PREFIX, "")),
            unnamed=_REPOST_OF.is_null(),
        )
        .with_columns(opening=_opening(pl.col("body")))
        .drop("text")
    )


def _comparable(text: pl.Expr) -> pl.Expr:
    """Exports differ in what they do to line breaks, and in how they mark a cut."""
    unspaced = text.str.replace(CUT, "…").str.replace_all(" ", "", literal=True)  # for speed
    return unspaced.str.replace_all(r"\s+", "")


def _opening(comparable: pl.Expr) -> pl.Expr:
    return comparable.str.strip_chars_end("…").str.head(_OPENING)


def _earliest(reposts: pl.DataFrame) -> pl.DataFrame:
    """The first repost of each original."""
    original = pl.coalesce(_REPOST_OF, pl.concat_str("credited", "body", ignore_nulls=True))
    ordered = reposts.with_columns(original=original).sort(
        "time", "id", "author", "row", nulls_last=True
    )
    return ordered.filter(pl.col("original").is_first_distinct())


def _ids(posts: pl.DataFrame) -> pl.DataFrame:
    """A post has a different id on each Mastodon server, so its duplicates' ids name it too."""
    filtered = pl.col("status").eq_missing(Status.FILTERED.value)
    rows = posts.select("id", "is_repost", "status").filter(
        ~pl.col("is_repost"), WAITING | filtered | (pl.col("status") == Status.DUPLICATE.value)
    )
    return rows.select(original="id", filtered=filtered).drop_nulls()


def _of_absent(reposts: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    first = _earliest(reposts)
    ids = ids.join(first, "original", "semi")
    present = ids.join(ids.filter("filtered"), "original", "anti")["original"]
    absent = ~_REPOST_OF.is_in(present.implode()).fill_null(False)
    return first.filter(absent).select("row", *_WORDING)


def _originals(posts: pl.DataFrame, every: bool) -> pl.DataFrame:
    nameless = pl.col("id").is_null()
    rows = posts.filter(_ORIGINAL, nameless | every)
    texts = rows.select("author", nameless=nameless, whole=_comparable(_TEXT))
    return texts.unique().with_columns(opening=_opening(pl.col("whole")))


def _matched(reposts: pl.DataFrame, originals: pl.DataFrame) -> pl.DataFrame:
    unnamed, is_cut = reposts.filter("unnamed"), pl.col("body").str.ends_with("…")
    uncut = reposts.filter(~is_cut).select("opening", author="credited", whole="body")
    return pl.concat(
        [
            _by_text(unnamed, originals),
            _by_text(reposts.filter(~pl.col("unnamed")), originals.filter("nameless")),
            _by_text(unnamed.filter(is_cut), uncut),
        ]
    )


def _unmatched(first: pl.DataFrame, matched: pl.DataFrame) -> pl.DataFrame:
    return first.join(matched, _WORDING, "anti", nulls_equal=True)


def _by_text(reposts: pl.DataFrame, originals: pl.DataFrame) -> pl.DataFrame:
    """The reposts whose text, whole or cut at an ellipsis, is that of an original by its author."""
    originals = originals.join(reposts, "opening", "semi")
    reposts = reposts.join(originals, "opening", "semi")
    body, author = pl.col("body"), pl.col("author").str.to_lowercase()
    start = (
        pl.when(body.str.ends_with("…")).then(body.str.strip_chars_end("…")).otherwise(body + "\0")
    )

    def found(credited: pl.Expr, author: pl.Expr) -> pl.Series:
        """In sorted order, the texts that start alike follow that start."""
        spelled = pl.concat_str(author, "opening", pl.col("whole") + "\0", separator="\0")
        known = originals.select(spelled).to_series().drop_nulls().sort()
        wanted = reposts.select(
            pl.concat_str(credited, "opening", start, separator="\0")
        ).to_series()
        following = known.extend_constant(None, 1).gather(known.search_sorted(wanted))
        begins = pl.lit(following).str.starts_with(pl.lit(wanted))
        return pl.select(begins.fill_null(False)).to_series()

    # A numeric author is an account's id, which says nothing about its handle.
    anyone, credited = pl.lit(""), pl.col("credited")
    unknown = author.str.contains(r"^\d+$").fill_null(True)
    return reposts.filter(
        found(credited, author)
        | found(anyone, pl.when(unknown).then(anyone))
        | found(pl.when(credited.is_null()).then(anyone), anyone)
    )
