"""The label store: one SQLite file of posts, what people are asked, and what they answered."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.posts.table import TIME
from moodline.scoring.output import staging

FORMAT = 1
FILE = "labels.sqlite"
AUDIT, REVIEW = "audit", "review"
RULE, MODEL, PERSON = "rule", "model", "person"

_TABLES = f"""
PRAGMA user_version = {FORMAT};
CREATE TABLE collection (description TEXT NOT NULL);
-- Numbered in a random order, so that the first n are a simple random sample for every n.
-- `original` is the first of the posts that are copies or reposts of each other.
CREATE TABLE posts (
    post INTEGER PRIMARY KEY, id TEXT, time INTEGER, text TEXT NOT NULL, original INTEGER NOT NULL
);
CREATE TABLE tasks (
    purpose TEXT PRIMARY KEY, classes TEXT NOT NULL, size INTEGER NOT NULL, origin TEXT NOT NULL
);
-- The posts of each task in the order shown. Only those for review have a first label.
CREATE TABLE queue (
    purpose TEXT NOT NULL, place INTEGER NOT NULL, post INTEGER NOT NULL,
    label TEXT, label_source TEXT CHECK (label_source IN ('{RULE}', '{MODEL}')),
    PRIMARY KEY (purpose, place), UNIQUE (purpose, post)
) WITHOUT ROWID;
-- People's labels. One with no label is a skip, and a person's latest for a post stands.
CREATE TABLE answers (
    answer INTEGER PRIMARY KEY, purpose TEXT NOT NULL, post INTEGER NOT NULL,
    person TEXT NOT NULL, label TEXT, settles INTEGER NOT NULL, via TEXT NOT NULL,
    time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX answers_by_post ON answers (purpose, post, person, settles, label);
CREATE VIEW standing AS SELECT * FROM answers AS a WHERE NOT EXISTS (
    SELECT 1 FROM answers WHERE answer > a.answer
    AND purpose = a.purpose AND post = a.post AND person = a.person AND settles = a.settles
);
CREATE TABLE exported (post INTEGER PRIMARY KEY);
"""
_CONTESTED = """AND post IN (
    SELECT post FROM answers WHERE purpose = ?1 GROUP BY post HAVING min(label) < max(label)
)"""
_NUMBERS = {"post", "time", "original", "settles"}
_PATIENCE = 30


@dataclass(frozen=True)
class Task:
    purpose: str
    classes: list[str]
    size: int
    origin: dict[str, Any]
    """What made the first labels."""


class Store:
    """Every call has a connection of its own, so threads and processes can share a store."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / FILE).is_file():
            raise MoodlineError(f"{folder} holds no labels. Make some with moodline label.")
        with self.transaction() as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise MoodlineError(
                    f"A newer moodline wrote the labels in {folder} (format {version}). "
                    "Upgrade to use them."
                )
            (description,) = database.execute("SELECT max(description) FROM collection").fetchone()
            self.collection: dict[str, Any] = json.loads(description or "")

    @classmethod
    def create(cls, folder: Path, posts: pl.DataFrame, description: dict[str, Any]) -> "Store":
        """`posts` are in a random order already. The file appears whole, or not at all."""
        rows = posts.select("post", "id", pl.col("time").dt.epoch("us"), "text", "original")
        with staging(folder) as stage:
            with closing(sqlite3.connect(stage / FILE)) as database, database:
                database.executescript(_TABLES)
                database.execute("INSERT INTO collection VALUES (?)", [json.dumps(description)])
                database.executemany("INSERT INTO posts VALUES (?, ?, ?, ?, ?)", rows.iter_rows())
            (stage / FILE).replace(folder / FILE)
        return cls(folder)

    @property
    def mark(self) -> str:
        """Tells this collection's rows from another's. It starts with a letter to stay text."""
        return f"m{self.collection['digest'][:6]}"

    @property
    def described(self) -> str:
        """The files and options that the posts came from."""
        settings = [f"{name} {value}" for name, value in self.collection["settings"].items()]
        return ", ".join([*list(self.collection["inputs"])[:3], *settings])

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """What is written in the block is on the disk, all or nothing, when the block ends."""
        try:
            with closing(sqlite3.connect(self.folder / FILE, _PATIENCE)) as database, database:
                yield database
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            raise MoodlineError(f"The labels in {self.folder} cannot be used: {error}.") from None

    def table(self, query: str, *values: object) -> pl.DataFrame:
        with self.transaction() as database:
            cursor = database.execute(query, values)
            names = [name for name, *_ in cursor.description]
            schema = {name: pl.Int64 if name in _NUMBERS else pl.String for name in names}
            return pl.DataFrame(cursor.fetchall(), schema, orient="row")

    def posts(self) -> pl.DataFrame:
        posts = self.table("SELECT * FROM posts ORDER BY post")
        return posts.with_columns(pl.col("time").cast(TIME))

    def tasks(self) -> dict[str, Task]:
        with self.transaction() as database:
            rows = database.execute("SELECT * FROM tasks ORDER BY purpose").fetchall()
            return {
                purpose: Task(purpose, json.loads(classes), size, json.loads(origin))
                for purpose, classes, size, origin in rows
            }

    def queue(self, purpose: str) -> pl.DataFrame:
        """A task's posts in order, each with its first label."""
        return self.table(
            "SELECT post, id, text, label, label_source FROM queue JOIN posts USING (post) "
            "WHERE purpose = ? ORDER BY place",
            purpose,
        )

    def answers(self, purpose: str, *, contested: bool = False) -> pl.DataFrame:
        """The answers that stand for a task's posts, or only contested ones, earliest first."""
        return self.table(
            "SELECT post, person, standing.label, settles FROM standing "
            "CROSS JOIN queue USING (purpose, post) "
            f"WHERE purpose = ?1 {_CONTESTED * contested} ORDER BY answer",
            purpose,
        )

    def set_task(
        self,
        purpose: str,
        classes: Sequence[str],
        queue: pl.DataFrame,
        origin: dict[str, Any],
        withheld: Sequence[int] = (),
    ) -> None:
        """Replace a task's queue, and take the `withheld` posts out of review. Answers are kept."""
        rows = queue.with_row_index("place").select("place", "post", "label", "label_source")
        with self.transaction() as database:
            database.execute("DELETE FROM queue WHERE purpose = ?", [purpose])
            database.executemany(
                "INSERT INTO queue VALUES (?, ?, ?, ?, ?)",
                ((purpose, *row) for row in rows.iter_rows()),
            )
            database.executemany(
                "DELETE FROM queue WHERE purpose = ? AND post = ?",
                ((REVIEW, post) for post in withheld),
            )
            database.execute(
                "REPLACE INTO tasks VALUES (?, ?, 0, ?)",
                [purpose, json.dumps(list(classes)), json.dumps(origin)],
            )
            database.execute(
                "UPDATE tasks SET size = (SELECT count(*) FROM queue WHERE purpose = tasks.purpose)"
            )

    def add_answers(self, answers: Sequence[tuple[str, int, str, str | None, bool, str]]) -> None:
        """Each is a purpose, post, person, label, whether it settles a dispute, and its way in."""
        with self.transaction() as database:
            database.executemany(
                "INSERT INTO answers (purpose, post, person, label, settles, via) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                answers,
            )
