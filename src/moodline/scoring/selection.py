"""Which posts wait to be scored: filters first, then one post for each original."""

from datetime import date
from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.models import language
from moodline.models.preparation import prepare
from moodline.options import Options, listing
from moodline.posts.days import local_times
from moodline.posts.keywords import mentions
from moodline.posts.partition import OnePart, Parts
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
    collection.posts = selected(OnePart(collection.posts), options)[0].drop("row")
    return collection


def selected(posts: Parts, options: Options) -> Parts:
    """The posts table, and `row`."""
    needed = {"time": any(options.days), "place": options.place}
    for column in filter(needed.get, needed):
        if posts.count(pl.col(column).is_not_null()) == [0]:
            raise MoodlineError(f"No post has a {column} to filter by. See --{column}-column.")
    if any(needed.values()) or options.lang or options.keywords:
        posts = posts.map(lambda part: _filtered(part, options)).kept()
    echoes = pl.col("echo") & ~pl.col("counted") & (not options.count_reposts)
    return mark_echoes(posts).map(
        lambda part: set_aside(part, echoes, Status.REPOST).select(*SCHEMA, "row")
    )


def languages(posts: pl.DataFrame) -> pl.Series:
    """The language that the source states, or else the one detected: en, es or other."""
    rows = posts.select(pl.arg_where(WAITING & pl.col("lang").is_null())).to_series()
    return posts["lang"].clone().scatter(rows, language.detect(prepare(posts["text"].gather(rows))))


def _filtered(posts: pl.DataFrame, options: Options) -> pl.DataFrame:
    first, last = options.days
    filters = []
    if first or last:
        day = pl.lit(local_times(posts, options.tz)).dt.date()
        filters.append(day.is_between(first or date.min, last or date.max))
    if options.lang:
        filters.append(
            pl.lit(languages(posts)).is_in([code.lower() for code in listing(options.lang)])
        )
    if options.keywords:
        filters.append(mentions(pl.col("text"), listing(options.keywords)))
    if options.place:
        filters.append(mentions(pl.col("place"), listing(options.place)))
    return set_aside(posts, ~pl.all_horizontal(filters).fill_null(False), Status.FILTERED)
