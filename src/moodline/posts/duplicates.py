"""Find the rows that are copies of one post, without ever merging different posts."""

import polars as pl

from moodline.posts.partition import Parts, among
from moodline.posts.patterns import CUT
from moodline.posts.table import COUNTS, WAITING, Status, set_aside

_KEY = pl.col("key")
_SOUND = _KEY.is_not_null()
_CONTENT = ["id_hint", "author", "time", "text"]
_COMPARED = ["row", "key", "time", "text", "seen", *COUNTS]
_OPENING = 20

_MINUTE = pl.col("time").dt.truncate("1m")
_SIGNED = pl.col("author").is_not_null() & pl.col("time").is_not_null()
_WITNESSED = WAITING & (pl.col("id_hint").is_not_null() | (_SIGNED & ~pl.col("date_only")))
_RUINED = _SIGNED & pl.col("id_hint").is_null() & ~pl.col("date_only") & (pl.col("time") == _MINUTE)


def mark_duplicates(posts: Parts) -> Parts:
    """Keep the latest copy of each post, and give the others the status `duplicate`.

    Uses up five working columns. `key` is an id that alone names the post, where there is one;
    with `any_id`, it may yet prove to be something else in its `source`. `id_hint` is what can be
    trusted of any id. `seen` is when the record was fetched, if known.
    """
    keyed = posts.map(
        lambda part: part.select(*_COMPARED, "status", "any_id", "source").drop_nulls("key")
    )
    by_id = keyed.grouped(["key"], _copies_by_id)
    posts = posts.map(_without_misnamed, by_id)
    copies = [by_id.map(lambda found: found.filter("copy"))]
    sound, doubtful, ruined = posts.count(WAITING & _SOUND, _WITNESSED & ~_SOUND, WAITING & _RUINED)
    if doubtful:
        rows = posts.map(
            lambda part: part.filter(_WITNESSED).select(*_COMPARED, "id_hint", "author")
        )
        copies.append(rows.grouped(_CONTENT, _copies_by_content))
    if sound and ruined:
        signed = posts.map(_to_the_minute)
        copies.append(signed.grouped(["author", "text", "time"], _copies_to_the_minute))
    return posts.map(_marked, by_id, *copies)


def _copies_by_id(rows: pl.DataFrame) -> pl.DataFrame:
    """Of the rows that share an id: whether it is `misnamed`, a `copy`, or lacks a `whole` text."""
    rows = rows.filter(_KEY.is_duplicated())
    # In an ordinary table, an id that stands beside different posts is not a post's id.
    text, time = pl.col("text").drop_nulls(), pl.col("time").drop_nulls()
    differs = (text.str.head(_OPENING).n_unique() > 1) | (
        (time.n_unique() > 1) & (text.n_unique() > 1)
    )
    misnamed = rows.filter("any_id").filter(differs.over("source", "key"))
    by_id = _latest_first(rows.filter(WAITING, ~among(misnamed)), ["key"])
    # Where the latest copy was cut short and another was not, take the whole text.
    is_cut, is_latest = pl.col("text").str.contains(CUT), _KEY.is_first_distinct()
    whole = pl.when(is_latest & is_cut).then(pl.col("text").filter(~is_cut).first().over("key"))
    return pl.concat(
        [by_id.select("row", copy=~is_latest, whole=whole), misnamed.select("row", misnamed=True)],
        how="diagonal",
    )


def _without_misnamed(posts: pl.DataFrame, by_id: pl.DataFrame) -> pl.DataFrame:
    return posts.with_columns(pl.when(~among(by_id.filter("misnamed"))).then("key"))


def _latest_first(copies: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """Counts grow, so where a copy has no time stamp, the one with most engagement is latest."""
    seen = pl.when(pl.col("seen").is_not_null().all().over(key)).then("seen")
    order = [_SOUND, seen, pl.sum_horizontal(COUNTS), pl.col("text").str.len_bytes()]
    return copies.sort(order, descending=True, nulls_last=True, maintain_order=True)


def _copies_by_content(rows: pl.DataFrame) -> pl.DataFrame:
    """Without a sound id, it takes the same text, author and time, and one more witness."""
    alike = rows.filter(pl.struct(_CONTENT).hash().is_duplicated())
    later = ~pl.struct(_CONTENT).is_first_distinct()
    return _latest_first(alike, _CONTENT).filter(later & ~_SOUND).select("row")


def _to_the_minute(posts: pl.DataFrame) -> pl.DataFrame:
    rows = posts.filter(WAITING, _SIGNED, _SOUND | _RUINED)
    return rows.select("row", "author", "text", _MINUTE, sound=_SOUND, ruined=_RUINED)


def _copies_to_the_minute(rows: pl.DataFrame) -> pl.DataFrame:
    """A spreadsheet that ruins an id also drops the seconds. Such a row copies a sound one."""
    ruined = rows.filter("ruined", ~pl.col("sound"))
    return ruined.join(rows.filter("sound"), ["author", "text", "time"], "semi").select("row")


def _marked(posts: pl.DataFrame, by_id: pl.DataFrame, *copies: pl.DataFrame) -> pl.DataFrame:
    posts = set_aside(posts, pl.any_horizontal(map(among, copies)), Status.DUPLICATE)
    mended = by_id.drop_nulls("whole")
    text = posts["text"].scatter(mended["row"] - posts["row"][0], mended["whole"])
    return posts.with_columns(text).drop("key", "any_id", "source", "id_hint", "seen")
