"""What one person sees next on the review page, and what their keys do."""

import sqlite3
from dataclasses import dataclass
from typing import Any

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
_NEXT = {
    NEW: f"NOT EXISTS ({_ANSWERED} AND person = :person AND NOT settles)",
    SHARED: f"NOT EXISTS ({_ANSWERED} AND (label IS NOT NULL OR person = :person))",
}
_OWN = """
SELECT own.label, queue.label, post FROM (
    SELECT post, label, max(answer) AS answer FROM answers
    WHERE purpose = :purpose AND person = :person AND NOT settles GROUP BY post
) AS own CROSS JOIN queue USING (post) WHERE purpose = :purpose ORDER BY answer
"""
_OTHERS = """
SELECT count(DISTINCT post) FROM answers CROSS JOIN queue USING (purpose, post)
WHERE purpose = :purpose AND (answers.label IS NOT NULL OR person = :person)
"""
_LATEST = """
SELECT answer, post FROM answers CROSS JOIN queue USING (purpose, post)
WHERE purpose = :purpose AND person = :person AND via = 'page' AND settles = :settles
ORDER BY answer DESC LIMIT 1
"""


def checked_name(person: object) -> str:
    name = " ".join(person.split()) if isinstance(person, str) else ""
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
            own = database.execute(_OWN, self._values).fetchall()
            skipped = [number for label, _, number in own if label is None]
            done, total, votes = len(own), tasks[self.purpose].size, []
            if self.pile == DISPUTES:
                answers = self.store.answers(self.purpose)
                waiting = self._disputes(answers)
                done = answers.filter(settles=1).drop_nulls("label")["post"].n_unique()
                total, post = done + len(waiting), post or next(iter(waiting), None)
                votes = answers.filter(post=post or 0, settles=0).drop_nulls("label").to_dicts()
            elif self.pile == SKIPPED:
                done, post = done - len(skipped), post or next(iter(skipped), None)
            else:
                post = post or self._next(database)
                if self.pile == SHARED:
                    (done,) = database.execute(_OTHERS, self._values).fetchone()
            shown = post and self._post(database, post)
            can_undo = database.execute(_LATEST, self._values).fetchone() is not None
        changes = [label != first for label, first, _ in own if label and first][-_RECENT:]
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
            "skipped": len(skipped),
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

    def _next(self, database: sqlite3.Connection) -> int | None:
        query = f"SELECT post FROM queue WHERE purpose = :purpose AND {_NEXT[self.pile]}"
        found = database.execute(f"{query} ORDER BY place LIMIT 1", self._values).fetchone()
        return int(found[0]) if found else None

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
        shown = {"number": post, "text": text}
        return shown | {"suggestion": suggestion} if self.purpose == REVIEW else shown
