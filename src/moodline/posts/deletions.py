"""Of a post that its author deleted, only the id and the ledger's count remain."""

import polars as pl

from moodline.posts.partition import Parts, among
from moodline.posts.table import Status


def without_deleted(posts: Parts, deletions: Parts) -> Parts:
    """`deletions` has a column `deleted`, of ids and accounts."""
    gone = posts.map(_names).grouped(
        ["deleted"], lambda names, known: names.join(known, "deleted", "semi"), deletions
    )
    return posts.map(_blanked, gone)


def _names(posts: pl.DataFrame) -> pl.DataFrame:
    names = (pl.col("id"), pl.col("id").str.extract(r"^at://([^/]+)"))
    return pl.concat([posts.select("row", deleted=name) for name in names]).drop_nulls()


def _blanked(posts: pl.DataFrame, gone: pl.DataFrame) -> pl.DataFrame:
    is_gone = pl.lit(posts.select(among(gone)).to_series())
    blanked = posts.with_columns(pl.when(~is_gone).then(pl.exclude("id", "row")).name.keep())
    status = pl.when(is_gone).then(pl.lit(Status.DELETED.value)).otherwise("status")
    return blanked.with_columns(status=status)
