"""A study while it is being made."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from moodline.labelling.audits import Audit
from moodline.models.protocol import Model
from moodline.posts.days import local_times
from moodline.study.corpus import Corpus
from moodline.study.memory import Memory
from moodline.study.population import Population
from moodline.study.request import Request
from moodline.study.shares import shares

_MOST_ROWS = 1_000_000
"""Of more, the sample leaves out those that were not scored, even if it has all that were."""


@dataclass
class Work:
    """What the steps share. Every series has a value for each row of the collection."""

    posts: Population
    request: Request
    model: Model
    by: dict[str, pl.Series | None]
    """The columns to group by, or None for the countries or states that are found."""
    memory: Memory
    advance: Callable[[float], None]
    """Moves the progress bar by a part of the step that reads every text."""
    audit: Audit | None = None
    period: str | None = None
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    standouts: dict[str, Any] = field(default_factory=dict)
    columns: list[pl.Series] = field(default_factory=list)
    """For the posts table."""
    groups: dict[str, pl.Series] = field(default_factory=dict)
    """What a reader can open to see its posts, by kind."""
    handed_on: dict[str, Any] = field(default_factory=dict)
    """What one step leaves for a later one, which takes it out."""

    def __post_init__(self) -> None:
        self.settings, self.tz = self.request.settings, self.request.options.tz
        self.show_handles = self.settings.show_handles

    @property
    def scored(self) -> pl.DataFrame:
        return self.posts.table

    @cached_property
    def sample(self) -> Corpus:
        """Of all the rows, or past `text_sample` scored posts, of that many."""
        posts, stored = self.posts, self.posts.stored
        columns = ["id", "time", "author", "text", "echo", *self.score_columns, "status"]
        if posts.scored.sum() <= self.settings.text_sample and posts.table.height <= _MOST_ROWS:
            return Corpus.of(stored.select(*columns))
        rows = posts.draw(posts.scored, self.settings.text_sample)
        return Corpus.of(stored.take(rows, *columns), rows)

    @property
    def score_columns(self) -> list[str]:
        """`label`, and the numbers that the model gave."""
        names = ["label", *(f"p_{name}" for name in self.model.classes), "polarity"]
        return [name for name in names if name in self.posts.stored.columns]

    def corpora(self) -> Iterator[Corpus]:
        """Every row, a part at a time."""
        if self.sample.rows is None:
            return iter([self.sample])
        return map(Corpus.of, self.posts.stored.parts("text", "status"))

    def shares(self, by: str | pl.Series | None = None) -> pl.DataFrame:
        """Corrected, if there is an audit."""
        if isinstance(by, pl.Series):
            return shares(self.scored.with_columns(by), by.name, audit=self.audit)
        return shares(self.scored, by, audit=self.audit, tz=self.tz)

    def local_times(self) -> pl.Series:
        """Null for the rows that were not scored."""
        return local_times(self.scored, self.tz).set(~self.posts.scored, None)
