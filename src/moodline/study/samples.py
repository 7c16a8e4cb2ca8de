"""A few posts drawn at random from each period, topic, place and group, for readers to check."""

from collections.abc import Mapping

import polars as pl

from moodline.posts.table import SCORED
from moodline.study.typical import shown

PER_CLASS = 5
MOST_BYTES = 2_500_000
"""Of all the drawn posts, as a page would hold them."""
_MARKUP = 120


def draw(scored: pl.DataFrame, kinds: Mapping[str, pl.Series], show_handles: bool) -> pl.DataFrame:
    """Columns: `kind`, `group`, `label`, `time` and `text`. `kinds` has each row's groups.

    The draw goes by a hash of the text, so it does not depend on the order of the rows.
    """
    posts = scored.select("label", "status", "time", "id", "author", lot=pl.col("text").hash(0))
    posts = posts.with_row_index("row").filter(SCORED).sort("lot", "time", "id", "author")
    posts = posts.select("row", "label", "lot")
    parts = []
    for kind, values in kinds.items():
        rows = posts.with_columns(group=values.gather(posts["row"])).drop_nulls("group")
        rows = rows.filter(pl.struct("group", "lot").is_first_distinct())
        rows = rows.with_columns(turn=pl.int_range(pl.len()).over("group", "label"))
        rows = rows.filter(pl.col("turn") < PER_CLASS).sort("group", "label", "turn")
        parts.append(rows.select("row", "turn", pl.col("group").cast(pl.String), kind=pl.lit(kind)))
    if not parts:
        return pl.DataFrame()
    drawn = pl.concat(parts)
    drawn = drawn.hstack(scored.select("label", "time", "author", "id", "text")[drawn["row"]])
    drawn = shown(drawn, ["turn", "kind", "group", "label"], show_handles)

    text = pl.concat_str(pl.col("^(text|author)$"), ignore_nulls=True)
    size = (text.str.len_bytes() + 4 * text.str.count_matches("""[<>&'"]""")).cast(pl.Int64)
    # Every group gets its first post before any gets a second.
    fitting = drawn.with_row_index().sort("turn", maintain_order=True)
    fitting = fitting.filter((size + _MARKUP).cum_sum() <= MOST_BYTES)
    return fitting.sort("index").drop("index", "turn")
