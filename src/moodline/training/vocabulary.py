"""The order in which words join a vocabulary."""

import polars as pl


def commonest_first(values: pl.Series) -> pl.DataFrame:
    """Each `value` with its `count`. Ties go by value, so the order of the posts plays no part."""
    return values.alias("value").value_counts().sort("count", "value", descending=[True, False])
