"""Find an audit's posts among scored ones, though ids may be missing, repeated or ruined."""

from collections.abc import Sequence

import polars as pl

from moodline.errors import MoodlineError
from moodline.posts.hiding import without_handles
from moodline.posts.repair import repair
from moodline.posts.table import TIME
from moodline.sources.ids import read_ids

_SOUND_ID = 10
_ID = pl.col("id")


def pair_store(posts: pl.DataFrame, population: pl.DataFrame) -> pl.DataFrame:
    """Each `post` of a store with its `row`. The store's random order decides among copies."""
    if population.schema.get("time") != TIME:
        posts = posts.drop("time")
    if "text" not in population.columns:
        _check_distinct(posts, population)
        return _pair(posts, population, [["id"]])
    # A short id may be a row number, which every collection has.
    posts = posts.with_columns(sound=pl.when(_ID.str.len_bytes() >= _SOUND_ID).then(_ID))
    if "id" in population.columns:
        population = population.with_columns(sound=_ID)
    return _pair(posts, population, [["id", "text"], ["time", "text"], ["text"], ["sound"]])


def pair_table(posts: pl.DataFrame, population: pl.DataFrame) -> pl.DataFrame:
    """Each `post` of a user's table with its `row`: by id, and by text where that fails."""
    has_texts = posts["text"].count() and "text" in population.columns
    pairs = _pair(posts, population, [["id", "text"], ["id"]])
    if not has_texts:
        _check_distinct(posts, population)
    else:
        found = pairs.join(posts, "post").join(population.select("row", own="text"), "row")
        if are_other_texts(found["text"], found["own"]):
            raise MoodlineError(
                "The audit's ids stand beside other texts here, so it is from another collection."
            )
        rest = posts if pairs.is_empty() else posts.filter(_ID.is_null())
        if not rest.is_empty():
            free = population.join(pairs, "row", "anti", maintain_order="left")
            rest, free = (each.with_columns(text=letters(each["text"])) for each in (rest, free))
            pairs = pairs.vstack(_pair(rest, free, [["text"]]))
    if pairs.is_empty():
        raise MoodlineError(
            "No post of the audit is among the scored posts. Do the ids match? "
            f"The audit has {_example(posts)}, and the posts have {_example(population)}."
        )
    return pairs


def _example(posts: pl.DataFrame) -> str:
    ids = posts.get_column("id", default=pl.Series(dtype=pl.String)).drop_nulls()
    return f"ids such as {ids[0][:40]!r}" if len(ids) else "none"


def plain_ids(written: pl.Series) -> pl.Series:
    """Ids as text, spelled alike on both sides. One that looks rounded stays as it was written."""
    nothing = pl.Series(dtype=pl.String).clear(len(written))
    return read_ids(written, nothing).ids.fill_null(written.cast(pl.String))


def are_other_texts(given: pl.Series, own: pl.Series) -> bool:
    """Whether most of the given texts differ from the posts', in what every encoding keeps."""
    known = given.is_not_null()
    one, other = (
        letters(texts.filter(known)).str.replace_all("[^a-z0-9]", "") for texts in (given, own)
    )
    return (one != other).sum() > known.sum() / 2


def letters(texts: pl.Series) -> pl.Series:
    """What a text keeps through a spreadsheet, with its handles shown or hidden."""
    text = pl.col("text")
    own = without_handles(text).str.replace_all(r"^'?\s*RT @…|\[link\]", "")
    kept = own.str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}\p{So}]+", "")
    rows = repair(texts).to_frame("text").lazy()
    return (
        rows.select(kept.replace("", None).fill_null(text)).collect(engine="streaming").to_series()
    )


def _check_distinct(posts: pl.DataFrame, population: pl.DataFrame) -> None:
    if "id" in population.columns:
        named = population["id"].filter(population["id"].is_in(posts["id"].implode()))
        if (repeated := named.filter(named.is_duplicated())).len():
            raise MoodlineError(
                f"The id {repeated[0][:40]!r} belongs to several scored posts. "
                "Give the audit and the posts a column of text, which tells them apart."
            )


def _pair(left: pl.DataFrame, right: pl.DataFrame, keys: Sequence[list[str]]) -> pl.DataFrame:
    """One to one, by each key in turn. Rows that a key cannot tell apart pair off in order."""
    pairs = left.select("post").clear().hstack(right.select("row").clear())
    for key in keys:
        if set(key) <= set(left.columns) & set(right.columns):
            found = _with_turns(left, "post", key).join(
                _with_turns(right, "row", key), [*key, "turn"]
            )
            pairs = pairs.vstack(found.select("post", "row"))
            left = left.join(found, "post", "anti", maintain_order="left")
            right = right.join(found, "row", "anti", maintain_order="left")
    return pairs


def _with_turns(table: pl.DataFrame, number: str, key: list[str]) -> pl.DataFrame:
    rows = table.select(number, *key).drop_nulls()
    return rows.with_columns(turn=pl.col(number).rank("ordinal").over(key))
