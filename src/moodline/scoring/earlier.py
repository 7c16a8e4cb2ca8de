"""The scores that an input brings with it, and whether they are still those of its texts."""

import zlib
from collections.abc import Iterable

import numpy as np
import polars as pl

from moodline.posts.table import Status

MARKS = ("scored_by", "score_check")
"""The columns by which a table is known to hold a model's scores."""


def marks(texts: pl.Series, labels: pl.Series, seen: pl.Series, by: str) -> pl.DataFrame:
    """Null for the rows that the model has not `seen`."""
    columns = pl.when(seen).then(pl.lit(by)), pl.when(seen).then(_checks(texts, labels))
    return pl.select(column.alias(name) for column, name in zip(columns, MARKS, strict=True))


def _checks(texts: pl.Series, labels: pl.Series) -> pl.Series:
    """A CRC, since Polars' own hashes change with its version."""
    both = labels.cast(pl.String).fill_null("") + " " + texts.fill_null("")
    return pl.Series(np.fromiter(map(zlib.crc32, both.cast(pl.Binary)), np.uint32, len(both)))


def score_columns(predicted: Iterable[str]) -> list[str]:
    return [*(name for name in predicted if name != "status"), *MARKS]


def scores_in(records: pl.DataFrame, predicted: pl.Schema, by: str) -> pl.DataFrame:
    """The texts that this model is said to have scored, with their scores and `edited`.

    A post that a study set aside, as an advert for example, has lost its scores and is left out.
    """
    schema = pl.Schema(
        {"text": pl.String(), **predicted, "scored_by": pl.String(), "score_check": pl.Float64()}
    )
    rows = pl.concat([pl.DataFrame(schema=schema), records], how="diagonal_relaxed")
    # A spreadsheet may have saved the numbers with decimal commas.
    spelled = [name for name in schema if schema[name].is_float() and rows[name].dtype == pl.String]
    rows = rows.select(schema.names()).with_columns(pl.col(spelled).str.replace(",", "."))
    rows = rows.cast(schema, strict=False).filter(scored_by=by)
    labelled = pl.col("label").is_not_null()
    lost = (pl.col(name).is_null() for name in predicted if name.startswith("p_"))
    rows = rows.with_columns(
        pl.col("text").replace("", None),
        status=pl.when(labelled).then(pl.lit(Status.SCORED.value)).otherwise("status"),
        edited=pl.col("score_check").ne_missing(_checks(rows["text"], rows["label"]))
        | (labelled & pl.any_horizontal(False, *lost)),
    )
    seen = [Status.SCORED.value, Status.EMPTY.value, Status.LANGUAGE.value]
    return rows.filter(pl.col("status").is_in(seen)).drop(MARKS)
