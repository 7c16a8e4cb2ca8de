"""A study while it is being made."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from moodline.labelling.audits import Audit
from moodline.posts.days import local_times
from moodline.posts.table import SCORED
from moodline.study.corpus import Corpus
from moodline.study.request import Request
from moodline.study.shares import shares


@dataclass
class Work:
    """What the steps share. Every series has a value for each row of `scored`."""

    scored: pl.DataFrame
    request: Request
    by: dict[str, pl.Series]
    corpus: Corpus
    audit: Audit | None = None
    period: str | None = None
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    standouts: dict[str, Any] = field(default_factory=dict)
    columns: list[pl.Series] = field(default_factory=list)
    """For the posts table."""
    groups: dict[str, pl.Series] = field(default_factory=dict)
    """What a reader can open to see its posts, by kind."""

    @property
    def slim(self) -> pl.DataFrame:
        """Only what shares are made from, which is much faster to filter."""
        return self.scored.drop("id", "text", "lang", "place", "repost_of")

    def shares(self, groups: pl.Series) -> pl.DataFrame:
        return shares(self.slim.with_columns(groups), groups.name, audit=self.audit)

    def local_times(self) -> pl.Series:
        """Null for the rows that were not scored."""
        unscored = self.scored.select(~SCORED).to_series()
        return local_times(self.scored, self.request.tz).set(unscored, None)
