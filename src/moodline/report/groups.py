"""Tables of shares as the rows of a chart, each with the posts that a click on it shows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import polars as pl

Row = dict[str, Any]


@dataclass
class Group:
    name: str
    rows: list[Row]
    """Its share of each class."""
    detail: str = ""
    posts: list[Row] = field(default_factory=list)
    typical: list[Row] = field(default_factory=list)
    spark: str = ""
    anchor: str = ""
    """Set once its posts are on the page."""

    @property
    def first(self) -> Row:
        return self.rows[0]


def groups_of(
    table: pl.DataFrame,
    key: str,
    name: Callable[[Row], str],
    posts: pl.DataFrame | None = None,
) -> list[Group]:
    """A group for each run of rows with one `key`. `posts` spell their key in `group`."""
    by_key: dict[str, list[Row]] = {}
    for post in [] if posts is None else posts.to_dicts():
        by_key.setdefault(post["group"], []).append(post)
    keyed = table.with_columns(key=pl.col(key).cast(pl.String)).to_dicts()
    runs = [list(rows) for _, rows in groupby(keyed, lambda row: row["key"])]
    return [Group(name(rows[0]), rows, posts=by_key.get(rows[0]["key"], [])) for rows in runs]
