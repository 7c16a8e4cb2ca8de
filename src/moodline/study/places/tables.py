"""The mood by country or state, and how much of the collection that speaks for."""

from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.posts.table import counted
from moodline.sources.columns import find
from moodline.sources.formats import USUAL
from moodline.sources.frames import read_frame
from moodline.study.audited import AnyAudit, matched
from moodline.study.own_tables import scored_table
from moodline.study.places.gazetteer import described
from moodline.study.places.resolve import resolve
from moodline.study.shares import shares

MIN_POSTS = 30
MIN_ACCOUNTS = 5
"""With fewer, a place's mood is that of a few people, whom it might give away."""
LEVELS = ("country", "state")
WRITTEN = pl.col("place").cast(pl.String).str.strip_chars().replace("", None)
_AT_ONCE = 100_000


def locate(posts: Any) -> pl.DataFrame:
    """Row for row, the ISO codes of the `country` and `state` that `place` names, or null."""
    return coded(_written(read_frame(posts).table)).cast(pl.String)


def coded(written: pl.Series) -> pl.DataFrame:
    """As `locate`, in categories, which take less memory."""
    distinct = written.drop_nulls().unique().to_frame("place")
    if distinct.is_empty():
        return pl.DataFrame(dict.fromkeys(LEVELS, written.cast(pl.Categorical)))
    parts = (resolve(each["place"].cast(pl.String)) for each in distinct.iter_slices(_AT_ONCE))
    known = pl.concat(parts).cast(pl.Categorical).hstack(distinct).lazy()
    rows = written.to_frame("place").lazy().join(known, "place", "left", maintain_order="left")
    return rows.drop("place").collect(engine="streaming")


def places(
    scored: Any,
    level: str = "country",
    *,
    audit: "AnyAudit | None" = None,
    lang: str = "en",
    min_posts: int = MIN_POSTS,
    located: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """`code`, `name`, `country`, `latitude`, `longitude` and the shares, the busiest place first.

    `level` is `country` or `state`. Places with under `min_posts` posts or five accounts are left
    out. `located` is what `locate` gave, to save doing it again.
    """
    if level not in LEVELS:
        raise MoodlineError(f"The level is country or state, not {level!r}.")
    if lang not in ("en", "es"):
        raise MoodlineError(f"Places are named in en or es, not {lang!r}.")
    table = scored_table(scored)
    audit = None if audit is None else matched(audit, table)
    code = (locate(table) if located is None else located)[level]
    shown = _shown(table, code, min_posts)
    found = shares(table.with_columns(code=code), "code", audit=audit)
    found = found.filter(pl.col("code").is_in(shown.implode())).cast({"code": pl.String})
    ranked = described(level, lang).join(found, "code", maintain_order="right")
    return ranked.sort("n", "code", descending=[True, False], maintain_order=True)


def coverage(table: pl.DataFrame, place: pl.Series, located: pl.DataFrame) -> dict[str, Any] | None:
    """How many scored posts were placed, and why the rest were not. None if none has a location."""
    rows = table.select(counted(table)).to_series()
    posts, written = int(rows.sum()), place.filter(rows).count()
    if not written:
        return None
    shown = _shown(table, located["country"], MIN_POSTS)
    placed = located.filter(rows).drop_nulls("country")
    hidden = placed.filter(~pl.col("country").is_in(shown.implode()))
    return {
        "posts": posts,
        "no_location": posts - written,
        "unplaced": written - placed.height,
        "placed": placed.height,
        "unplaced_share": 1 - placed.height / posts,
        "hidden": hidden.height,
        "hidden_places": hidden["country"].n_unique(),
        "with_state": placed["state"].count(),
        "min_posts": MIN_POSTS,
        "min_accounts": MIN_ACCOUNTS,
    }


def accounts_in(author: pl.Expr) -> pl.Expr:
    """A post with no author counts as an account."""
    return author.drop_nulls().n_unique() + author.null_count()


def _written(table: pl.DataFrame) -> pl.Series:
    """A table that was not read by moodline may call it `location` or the like."""
    name = "place" if "place" in table.columns else find(table, USUAL["place"])
    place = table[name].alias("place") if name else pl.Series("place").clear(table.height)
    return place.to_frame().select(WRITTEN).to_series()


def _shown(table: pl.DataFrame, code: pl.Series, min_posts: int) -> pl.Series:
    """The places that are large enough."""
    author = pl.col("author") if "author" in table.columns else pl.lit(None, pl.String)
    posts = table.select(counted(table).alias("counted"), code=code, author=author)
    sizes = (
        posts.filter("counted", pl.col("code").is_not_null())
        .group_by("code")
        .agg(posts=pl.len(), accounts=accounts_in(pl.col("author")))
    )
    large = sizes.filter(pl.col("posts") >= min_posts, pl.col("accounts") >= MIN_ACCOUNTS)
    return large["code"]
