"""A few posts drawn at random from each period, topic, place and group, for readers to check."""

from collections.abc import Mapping

import polars as pl

from moodline.evaluation.batches import slices
from moodline.posts.table import SCORED
from moodline.study.population import Population
from moodline.study.typical import shown

PER_CLASS = 5
MOST_BYTES = 2_500_000
"""Of all the drawn posts, as a page would hold them."""
_MARKUP = 120


def draw(posts: Population, kinds: Mapping[str, pl.Series], show_handles: bool) -> pl.DataFrame:
    """Columns: `kind`, `group`, `label`, `time` and `text`. `kinds` has each row's groups.

    The draw goes by a hash of the text, so it does not depend on the order of the rows.
    """
    if not kinds:
        return pl.DataFrame()
    hashes = posts.stored.select(pl.col("text").hash(0)).to_series()
    rows = posts.table.select("label", "status", text=hashes, lot=posts.lots).with_row_index("row")
    parts = []
    for kind, values in kinds.items():
        first = _first(rows.with_columns(group=values))
        first = first.with_columns(pl.col("label").cast(pl.String)).sort("group", "label", "turn")
        parts.append(first.select("row", "turn", pl.col("group").cast(str), kind=pl.lit(kind)))
    drawn = pl.concat(parts)
    drawn = drawn.hstack(posts.stored.take(drawn["row"], "label", "time", "author", "id", "text"))
    drawn = shown(drawn, ["turn", "kind", "group", "label"], show_handles)

    text = pl.concat_str(pl.col("^(text|author)$"), ignore_nulls=True)
    size = (text.str.len_bytes() + 4 * text.str.count_matches("""[<>&'"]""")).cast(pl.Int64)
    # Every group gets its first post before any gets a second.
    fitting = drawn.with_row_index().sort("turn", maintain_order=True)
    fitting = fitting.filter((size + _MARKUP).cum_sum() <= MOST_BYTES)
    return fitting.sort("index").drop("index", "turn")


def _first(rows: pl.DataFrame) -> pl.DataFrame:
    """The first texts of each group and label, with their `turn`."""
    kept, cell, text = (
        rows.clear().with_columns(turn=pl.lit(0, pl.Int64)),
        ["group", "label"],
        "text",
    )
    for part in slices(rows.height):
        last = kept.filter(turn=PER_CLASS - 1).select(*cell, last=text)
        some = rows[part].filter(SCORED).drop_nulls("group").join(last, cell, "left")
        some = some.filter((pl.col(text) <= pl.col("last")).fill_null(True)).drop("last")
        both = pl.concat([kept.drop("turn"), some]).sort(text, "lot")
        both = both.filter(pl.struct(*cell, text).is_first_distinct())
        both = both.with_columns(turn=pl.int_range(pl.len()).over(cell))
        kept = both.filter(pl.col("turn") < PER_CLASS)
    return kept
