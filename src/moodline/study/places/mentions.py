"""Find the names of places in free text."""

import polars as pl

from moodline.posts.patterns import BARE_LINK, EMAIL, HANDLE, LINK
from moodline.study.places.names import BESIDE, LARGE, meanings, unadorned

_LONGEST_NAME = 6
_LONGEST_TEXT = 200
_BREAK = r"[^A-Za-z0-9 .&#-]+| - "


def mentions(locations: pl.Series) -> pl.DataFrame:
    """A row for each meaning of each name: `location` (its position), `start`, and `meanings`'.

    A name counts where its part of the text, between commas or the like, holds only names and
    words such as "north". Among other words, it must be a large place, spelled with a capital.
    """
    words = _words(locations)
    runs = _runs(words)
    named_places = meanings(runs["key"])
    found = _longest(runs.join(named_places, "key", "semi"))
    covered = found.select(start=pl.int_ranges("start", "end", dtype=pl.UInt32))
    named = pl.col("start").is_in(covered["start"].explode(empty_as_null=False).implode())
    explained = named | pl.col("key").is_in(BESIDE) | pl.col("key").str.contains("^[0-9]")
    word = pl.col("word")
    context = words.select(
        "start",
        "location",
        clean=explained.all().over("part"),
        alone=pl.len().over("part") == 1,
        last=pl.col("part").ne_missing(pl.col("part").shift(-1)),
        capital=word.str.contains("^[A-Z]"),
        capitals=~word.str.contains("[a-z]"),
    )
    found = found.join(context, "start").join(named_places, "key")
    clean, last, capitals = pl.col("clean"), pl.col("last"), pl.col("capitals")
    prominent = (
        ((pl.col("people") >= LARGE) & pl.col("sure") & ~pl.col("short")).any().over("start")
    )
    prominent &= pl.col("capital") | (pl.col("end") - pl.col("start") > 1)
    abbreviated = (clean & (capitals | last)) | (capitals & last)
    found = found.filter(pl.when("short").then(abbreviated).otherwise(clean | prominent))
    # Unless it is in capitals or stands apart, "pa" or "mi" is a word.
    return found.with_columns(pl.col("sure") & (~pl.col("short") | capitals | pl.col("alone")))


def _words(locations: pl.Series) -> pl.DataFrame:
    """Every word, numbered by `start`, with the number of its `location` and its `part`."""
    text = pl.col("text").str.head(_LONGEST_TEXT)
    text = unadorned(text.str.replace_all(f"{LINK}|{EMAIL}|{HANDLE}|{BARE_LINK}", ","))
    table = locations.to_frame("text").with_row_index("location")
    parts = table.select("location", word=text.str.replace_all(_BREAK, ",").str.split(","))
    parts = parts.explode("word", empty_as_null=False).with_row_index("part")
    words = parts.with_columns(pl.col("word").str.extract_all("[A-Za-z0-9]+"))
    words = words.explode("word", empty_as_null=False).drop_nulls()
    return words.with_row_index("start").with_columns(key=pl.col("word").str.to_lowercase())


def _runs(words: pl.DataFrame) -> pl.DataFrame:
    """Every run of words within a part that could be a name."""
    key, start = pl.col("key"), pl.col("start")
    runs = [
        words.lazy()
        .select(
            "start",
            "part",
            end=start + length,
            key=pl.concat_str([key.shift(-step) for step in range(length)], separator=" "),
        )
        .filter(pl.col("part") == pl.col("part").shift(1 - length))
        for length in range(1, _LONGEST_NAME + 1)
    ]
    return pl.concat(runs).drop("part").collect()


def _longest(names: pl.DataFrame) -> pl.DataFrame:
    """Without those that are inside a longer one: York in New York."""
    end, names = pl.col("end"), names.sort("start", "end", descending=[False, True])
    return names.filter(end > end.cum_max().shift(fill_value=0))
