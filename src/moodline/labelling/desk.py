"""What one person sees next on the review page, and what their keys do."""

import sqlite3
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import polars as pl

from moodline.errors import MoodlineError
from moodline.labelling.store import REVIEW, Store
from moodline.labelling.verdicts import agreement, verdicts
from moodline.models.classes import ranks
from moodline.posts.hiding import without_handles

NEW, SHARED, SKIPPED, DISPUTES = "new", "shared", "skipped", "disputes"
"""The piles: posts new to this person, new to everyone, that this person skipped, and disputed."""

LONGEST_NAME = 60
_RECENT = 50
_ANSWERED = "SELECT 1 FROM answers WHERE purpose = :purpose AND post = queue.post"
_FIRST = """
SELECT post FROM queue WHERE purpose = :purpose AND NOT EXISTS ({}) ORDER BY place LIMIT 1
"""
_NEXT = {
    NEW: _FIRST.format(f"{_ANSWERED} AND person = :person AND settles = 0"),
    SHARED: _FIRST.format(f"{_ANSWERED} AND (label IS NOT NULL OR person = :person)"),
    SKIPPED: """
        SELECT post FROM standing CROSS JOIN queue USING (purpose, post) WHERE purpose = :purpose
        AND person = :person AND settles = 0 AND standing.label IS NULL ORDER BY answer LIMIT 1
    """,
}
_OWN = "purpose = :purpose AND person = :person AND settles = :settles"
_COUNTS = f"""
SELECT count(*), count(*) - count(own.label) FROM (
    SELECT post, label, max(answer) FROM answers WHERE {_OWN} GROUP BY post
) AS own CROSS JOIN queue USING (post) WHERE purpose = :purpose
"""
# The + keeps SQLite from the index, so that it reads back from the newest answer and stops early.
_CHANGES = f"""
SELECT answers.label != queue.label FROM answers CROSS JOIN queue USING (purpose, post)
WHERE +{_OWN} AND answers.label IS NOT NULL AND queue.label IS NOT NULL
ORDER BY answer DESC LIMIT {_RECENT}
"""
_LATEST = f"""
SELECT answer, post FROM answers CROSS JOIN queue USING (purpose, post)
WHERE +{_OWN} AND via = 'page' ORDER BY answer DESC LIMIT 1
"""
_DONE_BY_ALL = """
SELECT count(DISTINCT post) FROM answers CROSS JOIN queue USING (purpose, post)
WHERE purpose = :purpose AND (answers.label IS NOT NULL OR person = :person)
"""


def checked_name(person: object) -> str:
    name = " ".join(normalize("NFC", person).split()) if isinstance(person, str) else ""
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise MoodlineError(f"A name has 1 to {LONGEST_NAME} printable characters.")
    return name


@dataclass(frozen=True)
class Desk:
    store: Store
    purpose: str
    person: str
    pile: str = NEW
    show_handles: bool = False

    def __post_init__(self) -> None:
        if self.pile not in (NEW, SHARED, SKIPPED, DISPUTES) or self.purpose not in list(
            self.store.tasks()
        ):
            raise MoodlineError("There is no such task.")

    @property
    def _values(self) -> dict[str, object]:
        return {"purpose": self.purpose, "person": self.person, "settles": self.pile == DISPUTES}

    def answer(self, post: object, label: object) -> None:
        """Store a label, or a skip if it is None."""
        if label is not None and label not in self.store.tasks()[self.purpose].classes:
            raise MoodlineError("That is not one of the classes. Load the page again.")
        with self.store.transaction() as database:
            if not (isinstance(post, int) and 0 < post < 2**63 and self._post(database, post)):
                raise MoodlineError("That post is no longer in this task. Load the page again.")
        name = None if label is None else str(label)
        self.store.add_answers(
            [(self.purpose, post, self.person, name, self.pile == DISPUTES, "page")]
        )

    def undo(self) -> int | None:
        """Take back this person's latest key, and return its post."""
        with self.store.transaction() as database:
            answer, post = database.execute(_LATEST, self._values).fetchone() or (None, None)
            database.execute("DELETE FROM answers WHERE answer = ?", [answer])
        return None if post is None else int(post)

    def view(self, post: int | None = None) -> dict[str, Any]:
        """The next post, or this one, and the progress. An audit's post comes with no guess."""
        tasks = self.store.tasks()
        with self.store.transaction() as database:
            done, skipped = database.execute(_COUNTS, self._values).fetchone()
            total, votes = tasks[self.purpose].size, []
            if self.pile == DISPUTES:
                answers = self.store.answers(self.purpose, contested=True)
                waiting = self._disputes(answers)
                done = answers.filter(settles=1).drop_nulls("label")["post"].n_unique()
                total, post = done + len(waiting), post or next(iter(waiting), None)
                votes = answers.filter(post=post or 0, settles=0).drop_nulls("label").to_dicts()
            elif post is None:
                (post,) = database.execute(_NEXT[self.pile], self._values).fetchone() or [None]
            if self.pile == SKIPPED:
                done -= skipped
            elif self.pile == SHARED:
                (done,) = database.execute(_DONE_BY_ALL, self._values).fetchone()
            shown = post and self._post(database, post)
            changes = [changed for (changed,) in database.execute(_CHANGES, self._values)]
            can_undo = database.execute(_LATEST, self._values).fetchone() is not None
        return {
            "purpose": self.purpose,
            "person": self.person,
            "pile": self.pile,
            "purposes": list(tasks),
            "classes": tasks[self.purpose].classes,
            "ranks": ranks(tasks[self.purpose].classes),
            "by": tasks[self.purpose].origin.get("name"),
            "post": shown and shown | {"votes": votes},
            "done": done,
            "total": total,
            "skipped": skipped,
            "recent": {"seen": len(changes), "changed": sum(changes)},
            "can_undo": can_undo,
        }

    def team(self) -> dict[str, Any]:
        """Who has labelled, and how far they agree. No key waits for this."""
        answers = self.store.answers(self.purpose)
        return {
            "people": answers["person"].unique(maintain_order=True).to_list(),
            "agreement": agreement(answers),
            "disputes": len(self._disputes(answers)),
        }

    def _disputes(self, answers: pl.DataFrame) -> list[int]:
        """One that was skipped goes to the back."""
        passed = answers.filter(settles=1).select("post").with_row_index("turn")
        waiting = verdicts(answers).filter("disputed").join(passed, "post", "left")
        return waiting.group_by("post").agg(pl.max("turn")).sort("turn", "post")["post"].to_list()

    def _post(self, database: sqlite3.Connection, post: int) -> dict[str, Any] | None:
        found = database.execute(
            "SELECT text, label FROM queue JOIN posts USING (post) WHERE purpose = ? AND post = ?",
            [self.purpose, post],
        ).fetchone()
        if found is None:
            return None
        text, suggestion = found
        if not self.show_handles:
            text = pl.select(without_handles(pl.lit(text))).item()
        suggests = self.purpose == REVIEW and self.pile != DISPUTES
        shown = {"number": post, "text": text}
        return shown | {"suggestion": suggestion} if suggests else shown
