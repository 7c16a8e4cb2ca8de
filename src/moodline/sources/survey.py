"""Decide from a whole column while holding only a chunk of it.

Each chunk tells what it sees, as counts, and asks its questions of the counts so far. When all
have been seen, a chunk whose answers no longer stand is done again. So the outcome is the one
that a single chunk would have had, and most files need one pass.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

Answer = TypeVar("Answer")
Counts = Counter[Any]


@dataclass
class Survey:
    """One chunk's view of its table. With no arguments, the chunk is the whole table."""

    place: int = 0
    totals: dict[str, Counts] = field(default_factory=dict)
    """The counts of all chunks so far, by subject. Keys stay in the order they were first seen."""
    again: bool = False
    """Whether the totals hold this chunk's counts already."""
    _subject: str = ""
    _told: dict[str, Counts] = field(default_factory=dict)
    _asked: list[tuple[str, Callable[[Counts], Any], Any]] = field(default_factory=list)

    def about(self, subject: str) -> "Survey":
        """A view for one subject, or a part of one. Each subject is told once."""
        return replace(self, _subject=f"{self._subject}/{subject}")

    def tell(self, counts: Mapping[Any, float]) -> "Survey":
        self._told[self._subject] = told = Counter(counts)
        if not self.again:
            self.totals.setdefault(self._subject, Counter()).update(told)
        return self

    def ask(self, rule: Callable[[Counts], Answer]) -> Answer:
        """The rule is kept until the table is read, so it must not hold on to the chunk."""
        answer = rule(self.totals.get(self._subject, self._told[self._subject]))
        self._asked.append((self._subject, rule, answer))
        return answer

    def any(self, subject: str, seen: object) -> bool:
        return self.about(subject).tell({True: bool(seen)}).ask(lambda counts: counts[True] > 0)

    def all(self, subject: str, holds: object) -> bool:
        return not self.any(subject, not holds)

    def first(self, subject: str, value: Hashable) -> Any:
        """The earliest chunk's value that is not None."""
        told = self.about(subject).tell({} if value is None else {value: 1})
        return told.ask(lambda counts: next(iter(counts), None))


def second_looks(surveys: Sequence[Survey]) -> Iterator[Survey]:
    """A fresh survey for each chunk that must be done again, until every answer stands.

    That ends because what a chunk tells depends only on the answers that it had before.
    """
    surveys = list(surveys)
    while len(surveys) > 1:
        totals: dict[str, Counts] = {}
        for survey in surveys:
            for subject, counts in survey._told.items():
                totals.setdefault(subject, Counter()).update(counts)
        outdated = [
            survey.place
            for survey in surveys
            if any(rule(totals[subject]) != answer for subject, rule, answer in survey._asked)
        ]
        if not outdated:
            return
        for place in outdated:
            surveys[place] = Survey(place, totals, again=True)
            yield surveys[place]
