"""Read a file of labelled posts."""

import hashlib
import logging
from dataclasses import replace

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation import labels
from moodline.models.preparation import prepare
from moodline.options import NO_COLUMN, Options
from moodline.posts.patterns import CUT
from moodline.scoring.selection import select
from moodline.sources.columns import find, listed
from moodline.sources.reading import Collection, Input

log = logging.getLogger(__name__)

_TAGS = {
    "split": ["split", "partition", "particion", "set", "conjunto"],
    "label_source": ["label_source"],
    "purpose": ["purpose"],
    "audit_digests": ["audit_digests"],
}
_SIDES = {"train": "train|entren", "val": "val|dev", "test": "test|prueba"}
_OPENING = 50


def read_labelled(
    source: Input, options: Options, label_column: str | None = None, *, times: bool = False
) -> tuple[pl.DataFrame, Collection]:
    """The posts table, with `label` as written, and the columns of `tags`.

    Those are in lower case, and null where the file has no such column.
    """
    options = replace(options, count_reposts=True)
    if not (times or any(options.days)):
        options = replace(options, time_column=NO_COLUMN)
    collection = select(source, options)
    others = _without_predictions(collection.others)
    column = find(others, [label_column] if label_column else labels.COLUMNS)
    if column is None or others[column].dtype.is_nested():
        raise MoodlineError(
            f"No label column among: {listed(others.columns)}. Name it with --label-column."
        )
    log.info("Labels are from %s.", column)
    return collection.posts.with_columns(label=others[column], **tags(others)), collection


def tags(others: pl.DataFrame) -> dict[str, pl.Series | pl.Expr]:
    return {
        tag: others[found].cast(pl.String).str.strip_chars().str.to_lowercase()
        if (found := find(others, names)) and not others[found].dtype.is_nested()
        else pl.lit(None, pl.String)
        for tag, names in _TAGS.items()
    }


def sides(splits: pl.Series) -> pl.Series:
    """Each split as `train`, `val` or `test`; null if it is none of them."""
    found = (
        pl.when(pl.lit(splits).str.contains(rf"(?:^|[\W_])(?:{starts})")).then(pl.lit(side))
        for side, starts in _SIDES.items()
    )
    return pl.select(split=pl.coalesce(found)).to_series()


def _without_predictions(others: pl.DataFrame) -> pl.DataFrame:
    """In a table that moodline scored, `label` is the model's. The user's own was renamed."""
    is_scored = {"label", "polarity"} <= set(others.columns) and any(
        name.startswith("p_") for name in others.columns
    )
    return others.drop("label", "polarity") if is_scored else others


def _words(texts: pl.Series) -> pl.Series:
    basic = prepare(texts)
    words = basic.str.replace_all(r"@user|[^\p{L}\p{N}\p{So}]", "")
    return words.zip_with(words != "", basic)


def digests(texts: pl.Series) -> pl.Series:
    """Short marks by which texts and their copies can be known again, but not read."""
    marks = [hashlib.sha256(words.encode()).hexdigest()[:12] for words in _words(texts)]
    return "x" + pl.Series(marks, dtype=pl.String)  # the letter keeps it text in a spreadsheet


def copies(posts: pl.DataFrame) -> pl.Series:
    """A number that a post shares with its copies and reposts, whatever the order of the rows.

    Copies may differ in case, punctuation, links and handles, or be cut short at an ellipsis.
    """
    opening = pl.col("words").str.head(_OPENING)
    is_cut = pl.col("text").str.contains(CUT) & (opening.str.len_chars() == _OPENING)
    named = pl.coalesce("repost_of", "id")
    links = posts.with_columns(words=_words(posts["text"])).select(
        opening=pl.when(is_cut.any().over(opening)).then(opening),
        original=pl.when(pl.col("repost_of").is_not_null().any().over(named)).then(named),
        group=pl.col("words").rank("dense"),
    )
    groups = links["group"]
    linked = links.filter(pl.any_horizontal(pl.col("opening", "original").is_not_null()))
    own, roots = linked["group"].to_numpy(), np.arange(len(groups) + 1)
    lowest = pl.min_horizontal(
        pl.when(pl.col(key).is_not_null()).then(pl.min("group").over(key))
        for key in ("opening", "original")
    )
    # Whole groups join at once, so that a long chain of links takes few rounds.
    while True:
        joined = linked.with_columns(group=roots[own]).select(lowest).to_series().to_numpy()
        if np.array_equal(joined, roots[own]):
            return pl.Series("group", roots[groups.to_numpy()])
        np.minimum.at(roots, roots[own], joined)
        while not np.array_equal(roots, roots[roots]):
            roots = roots[roots]
