"""Shares by the user's own columns, such as a vaccine or a newspaper."""

import logging
from collections.abc import Mapping

import polars as pl

from moodline.errors import MoodlineError
from moodline.labelling.audits import Audit
from moodline.posts.table import SCORED, WAITING
from moodline.sources.columns import listed
from moodline.sources.formats import USUAL, spelling
from moodline.sources.raw import series
from moodline.sources.reading import Collection
from moodline.study.difference import difference
from moodline.study.places.tables import LEVELS, MIN_ACCOUNTS, accounts_in
from moodline.study.shares import shares
from moodline.study.typical import quoted

log = logging.getLogger(__name__)

MOST_GROUPS = 200
"""Posts of any smaller groups go with those that have no value."""
FOUND = "\0found"
_FEWEST_SHOWN = 10
_COMPARED = 12


def column(collection: Collection, name: str) -> pl.Series:
    """The column as the file or the posts table spells it, as tidy text in categories.

    Named `FOUND`, it stands for the places that will be found in it.
    """
    known = {each.name: each for each in collection.others}
    for source in collection.sources:
        for role, names in source.columns.items():
            known.setdefault(names[0], collection.posts[role])
    known = {each.name: each for each in collection.posts} | known
    alike = [
        each for each in reversed(known) if spelling(each) and spelling(each) == spelling(name)
    ]
    if name in LEVELS and not alike:
        known[name] = collection.posts["place"].alias(FOUND)
    if name not in known and not alike:
        offered = [*collection.others.columns, "author", "lang", "place", *LEVELS]
        raise MoodlineError(f"No column {name!r} for --by. There are: {listed(offered)}.")
    values = known[name if name in known else alike[0]]
    if values.dtype.is_nested() or values.dtype in (pl.Duration, pl.Binary):
        values = series(values.to_list()).alias(values.name)
    spelled = values.cast(pl.String).str.replace_all(r"\s+", " ").str.strip_chars()
    waiting = collection.posts.select(WAITING).to_series()
    return spelled.replace("", None).set(~waiting, None).cast(pl.Categorical)


def groups(scored: pl.DataFrame, values: pl.Series, show_handles: bool) -> pl.Series:
    """Each scored post's group. Spellings that differ only in case or spacing are one."""
    key = pl.col("group").cast(pl.String).str.to_lowercase().cast(pl.Categorical)
    posts = scored.lazy().with_columns(group=values)
    posts = posts.select("author", group=pl.when(SCORED).then("group")).with_columns(key=key)
    rows = posts.collect(engine="streaming")
    grouped = rows.drop_nulls("key")
    if values.name == "place" and not show_handles:
        grouped = grouped.filter(accounts_in(pl.col("author")).over("key") >= MIN_ACCOUNTS)
    counts = grouped.group_by("key", "group").len().sort("group")
    largest = counts.group_by("key").agg(
        pl.col("group").get(pl.col("len").arg_max()), pl.sum("len")
    )
    largest = largest.sort("len", "key", descending=[True, False]).head(MOST_GROUPS)
    largest = largest.cast({"group": pl.String})
    if not show_handles:
        name = pl.col("group")
        account = pl.col("key").is_in(_accounts(grouped, values.name).implode())
        account |= quoted(name, False) != name
        if largest.select(account.any()).item():
            log.info("Groups that are accounts have numbers; --show-handles names them.")
        number = pl.format("#{}", pl.int_range(pl.len()) + 1)
        largest = largest.with_columns(group=pl.when(account).then(number).otherwise(name))
    return rows["key"].replace_strict(
        largest["key"], largest["group"].cast(pl.Categorical), default=None
    )


def _accounts(grouped: pl.DataFrame, column: str) -> pl.Series:
    """The keys that stand for one account each, as display names and biographies do."""
    if spelling(column) in map(spelling, ["author", *USUAL["author"]]):
        return grouped["key"].unique()
    author, named = pl.col("author"), grouped.lazy().drop_nulls("author")
    keys = named.group_by("key").agg(author.min(), last=author.max()).collect(engine="streaming")
    own = keys.filter(author == pl.col("last"))
    # A rare vaccine may have one author by chance, and one account may write of many.
    personal = 2 * own.height > keys.height and own["author"].n_unique() > 1
    return own["key"] if personal else own["key"].clear()


def compared(table: pl.DataFrame) -> pl.Series:
    """Of one column's groups, those that are large enough to be set side by side."""
    large = table.filter(pl.col("n") >= _FEWEST_SHOWN)["group"].drop_nulls()
    return large.unique(maintain_order=True).head(_COMPARED)


def tables(
    scored: pl.DataFrame, columns: Mapping[str, pl.Series], audit: Audit | None
) -> dict[str, pl.DataFrame]:
    """Each group's shares, largest first, and how the larger groups differ from the largest."""
    by_group, differences = [], []
    for name, values in columns.items():
        posts, named = scored.with_columns(group=values), pl.lit(name).alias("column")
        table = shares(posts, "group", audit=audit).cast({"group": pl.String})
        table = table.sort(pl.col("group").is_null(), -pl.col("n"), maintain_order=True)
        by_group.append(table.select(named, pl.all()))
        large = compared(table)
        differences += [
            difference(posts, "group", large[0], other, audit=audit).select(
                named, pl.lit(large[0]).alias("first_group"), pl.lit(other).alias("group"), pl.all()
            )
            for other in large[1:]
        ]
    found = {"shares_by_group": by_group, "group_differences": differences}
    return {name: pl.concat(parts) for name, parts in found.items() if parts}
