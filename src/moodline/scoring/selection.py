"""Which posts wait to be scored: filters first, then one post for each original."""

import re
from datetime import date
from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.models import language
from moodline.models.preparation import prepare
from moodline.options import Options, listing
from moodline.posts.days import local_times
from moodline.posts.patterns import LINK, folded
from moodline.posts.reposts import mark_echoes
from moodline.posts.table import SCHEMA, WAITING, Status, set_aside
from moodline.sources.reading import Collection, Input, describe, read_collection


def read(source: Input, **options: Any) -> pl.DataFrame:
    """Read files, folders, patterns or tables as one posts table, with a row for each record.

    `status` is null for a post that waits to be scored. `options` are the fields of `Options`.
    """
    return select(source, Options(**options)).table()


def select(source: Input, options: Options) -> Collection:
    collection = read_collection(source, options)
    describe(collection.sources)
    posts = collection.posts
    for wanted in _filters(posts, options):
        posts = set_aside(posts, ~wanted.fill_null(False), Status.FILTERED)
    posts = mark_echoes(posts)
    if not options.count_reposts:
        posts = set_aside(posts, pl.col("echo") & ~pl.col("counted"), Status.REPOST)
    collection.posts = posts.select(SCHEMA.names())
    return collection


def languages(posts: pl.DataFrame) -> pl.Series:
    """The language that the source states, or else the one detected: en, es or other."""
    rows = posts.select(pl.arg_where(WAITING & pl.col("lang").is_null())).to_series()
    return posts["lang"].clone().scatter(rows, language.detect(prepare(posts["text"].gather(rows))))


def _filters(posts: pl.DataFrame, options: Options) -> list[pl.Expr]:
    first, last = options.days
    for option, column in ((first or last, "time"), (options.place, "place")):
        if option and not posts[column].count():
            raise MoodlineError(f"No post has a {column} to filter by. See --{column}-column.")
    filters = []
    if first or last:
        day = pl.lit(local_times(posts, options.tz)).dt.date()
        filters.append(day.is_between(first or date.min, last or date.max))
    if options.lang:
        filters.append(
            pl.lit(languages(posts)).is_in([code.lower() for code in listing(options.lang)])
        )
    if options.keywords:
        filters.append(_mentions(pl.col("text").str.replace_all(LINK, " "), options.keywords))
    if options.place:
        filters.append(_mentions(pl.col("place"), options.place))
    return filters


def _mentions(text: pl.Expr, terms: str | list[str]) -> pl.Expr:
    """Any of the terms as whole words, whatever the case and accents. A final * is any ending."""
    plain = pl.select(folded(pl.lit(pl.Series(listing(terms), dtype=pl.String)))).to_series()
    patterns = [
        (r"(?:^|\W)" if re.match(r"\w", term) else "")
        + r"\s+".join(map(pl.escape_regex, term.rstrip("*").split()))
        + (r"(?:$|\W)" if re.search(r"\w$", term) else "")
        for term in plain
    ]
    return folded(text).str.contains("|".join(patterns))
