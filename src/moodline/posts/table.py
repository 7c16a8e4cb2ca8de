"""The posts table: its columns, its statuses and its ledger."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TypedDict

import polars as pl

TIME = pl.Datetime("us", "UTC")
COUNTS = ("likes", "reposts", "replies")
SCHEMA = pl.Schema(
    {
        "id": pl.String(),
        "time": TIME,
        "text": pl.String(),
        "author": pl.String(),
        "lang": pl.String(),
        "place": pl.String(),
        "likes": pl.Int64(),
        "reposts": pl.Int64(),
        "replies": pl.Int64(),
        "repost_of": pl.String(),
        "date_only": pl.Boolean(),  # the source gave a day, and no time of day
        "is_repost": pl.Boolean(),
        "echo": pl.Boolean(),  # a repost of something that another row already stands for
        "status": pl.String(),  # null while a post waits to be scored
    }
)


class Status(StrEnum):
    SCORED = "scored"
    UNREADABLE = "unreadable"
    DELETED = "deleted"
    DUPLICATE = "duplicate"
    FILTERED = "filtered"
    REPOST = "repost"
    EMPTY = "empty"
    LANGUAGE = "language"
    ADVERT = "advert"
    COPY_PASTE = "copy_paste"
    OFF_TOPIC = "off_topic"


WAITING = pl.col("status").is_null()
SCORED = pl.col("status") == Status.SCORED.value


class Ledger(TypedDict):
    read: int
    scored: int
    set_aside: dict[str, int]


def status_counts(posts: pl.DataFrame) -> dict[str, int]:
    """How many rows have each status. Those that still wait are left out."""
    return dict(posts["status"].drop_nulls().value_counts().sort("status").iter_rows())


def ledger(scored: pl.DataFrame) -> Ledger:
    """Where every row went. `read` is `scored` plus all of `set_aside`."""
    counts = status_counts(scored)
    return {"read": scored.height, "scored": counts.pop(Status.SCORED, 0), "set_aside": counts}


def set_aside(posts: pl.DataFrame, rows: pl.Expr, status: Status) -> pl.DataFrame:
    """Give those of the rows that are still waiting a reason not to be scored."""
    reason = pl.when(WAITING & rows).then(pl.lit(status.value)).otherwise("status")
    return posts.with_columns(status=reason)


def make_room(table: pl.DataFrame, names: Iterable[str]) -> pl.DataFrame:
    """Rename the columns that clash with `names`, in any letter case: `id` to `id_original`."""
    wanted = {name.lower() for name in names}
    taken = wanted | {column.lower() for column in table.columns}
    renamed = {}
    for column in table.columns:
        if column.lower() in wanted:
            free = column
            while free.lower() in taken:
                free += "_original"
            taken.add(free.lower())
            renamed[column] = free
    return table.rename(renamed)


def counted(table: pl.DataFrame) -> pl.Expr:
    """Which rows count in the shares."""
    labelled = pl.col("label").is_not_null()
    return labelled & SCORED if "status" in table.columns else labelled


def classes_of(scored: pl.DataFrame) -> list[str]:
    """The model's classes in order: those of the `p_` columns between `label` and `polarity`.

    In a table that was cut down, they are those of an Enum, or of `p_` columns that sum to 1.
    """
    names, kind = scored.columns, scored.schema["label"]
    between = (
        names[names.index("label") + 1 : names.index("polarity")] if "polarity" in names else []
    )
    classes = [name.removeprefix("p_") for name in between if name.startswith("p_")]
    if isinstance(kind, pl.Enum) and not classes:
        return kind.categories.to_list()
    found = scored["label"].unique().drop_nulls().cast(pl.String).sort()
    classes += [label for label in found if label not in classes]
    chances = [name for name in names if name.startswith("p_") and scored[name].dtype.is_numeric()]
    every = [name.removeprefix("p_") for name in chances]
    if set(classes) < set(every) and ((scored[chances].sum_horizontal() - 1).abs() < 0.02).any():
        return every
    return classes
