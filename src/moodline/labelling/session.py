"""Label posts from Python: `moodline.label`, and the folder of labels that it returns."""

import getpass
import hashlib
import logging
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from threading import Thread
from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.labelling import sheets, tasks
from moodline.labelling.collection import gather
from moodline.labelling.corpus import corpus
from moodline.labelling.desk import checked_name
from moodline.labelling.first_labels import class_names, labeller
from moodline.labelling.server import listen
from moodline.labelling.status import status
from moodline.labelling.store import AUDIT, REVIEW, Store
from moodline.models.loading import ModelChoice
from moodline.options import Options
from moodline.scoring.output import check_target, write_table
from moodline.sources.reading import Input, OneInput

log = logging.getLogger(__name__)

PAGE_LANGUAGES = ("en", "es")


class Labels:
    """A folder of labels. It can stand wherever the folder's path can, as in `audit=`."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self._store = Store(Path(folder).expanduser())

    def __fspath__(self) -> str:
        return str(self._store.folder)

    def __repr__(self) -> str:
        sizes = (f"{task.size:,} posts to {name}" for name, task in self._store.tasks().items())
        return f"<Labels in {self._store.folder}: {', '.join(sizes)}>"

    def status(self) -> dict[str, Any]:
        """For `audit` and `review`: counts, classes, people and their agreement."""
        return status(self._store)

    def review(
        self,
        task: str | None = None,
        *,
        name: str | None = None,
        lang: str | None = None,
        port: int = 0,
        open_browser: bool = True,
        show_handles: bool = False,
    ) -> None:
        """Serve the page until interrupted. It opens on `task`: "audit" or "review"."""
        if lang not in (None, *PAGE_LANGUAGES):
            raise MoodlineError(f"The page's language is en or es, not {lang!r}.")
        purposes, sizes = self._purposes(task), self._store.tasks()
        unfinished = [
            each
            for each in purposes
            if self._store.answers(each)["post"].n_unique() < sizes[each].size
        ]
        purposes, latest = unfinished or purposes, self._latest("purpose")
        start = {
            "purpose": latest if latest in purposes else purposes[0],
            "person": self._person(name),
            "lang": lang,
            "folder": str(self._store.folder),
        }
        server, address = listen(self._store, start, port, show_handles)
        with server, suppress(KeyboardInterrupt):
            print(f"Label at {address}", flush=True)
            log.info("Every key is saved at once. Press Ctrl+C here to stop.")
            if open_browser:
                # Some browsers do not return until they are closed.
                Thread(target=webbrowser.open, args=[address], daemon=True).start()
            server.serve_forever()

    def export(
        self,
        path: str | PathLike[str] | None = None,
        *,
        balance: bool = False,
        reviewed_only: bool = False,
        keep_out: str | PathLike[str] | Sequence[str | PathLike[str]] = (),
    ) -> pl.DataFrame:
        """The corpus for `train`: `id`, `text`, `label` and `label_source`. No audit post.

        That goes for audits in this folder, in the folders beside it, and in those of `keep_out`.
        """
        if path is not None:
            path = Path(path).expanduser()
            check_target(path, [])
            digest = path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest()
            if digest in self._store.collection["inputs"].values():
                raise MoodlineError(f"{path} is an input. Choose another output.")
        named = [keep_out] if isinstance(keep_out, str | PathLike) else keep_out
        folders = [Path(folder).expanduser() for folder in named]
        posts = corpus(self._store, balance, reviewed_only, folders)
        if path is not None:
            write_table(posts.drop("post"), path)
        with self._store.transaction() as database:
            database.execute("DELETE FROM exported")
            database.executemany("INSERT INTO exported VALUES (?)", zip(posts["post"]))
        return posts.drop("post")

    def to_sheet(
        self,
        path: str | PathLike[str],
        task: str | None = None,
        *,
        name: str | None = None,
        show_handles: bool = False,
    ) -> pl.DataFrame:
        """Write an .xlsx or .csv file for one person to fill in."""
        purposes, person = self._purposes(task), self._person(name)
        return sheets.write_sheet(
            self._store, Path(path).expanduser(), purposes, person, show_handles
        )

    def from_sheet(self, sheet: OneInput, *, name: str | None = None) -> dict[str, int]:
        """Store a sheet's labels: as those of `name`, or of the person it was written for."""
        return sheets.read_sheet(self._store, sheet, None if name is None else checked_name(name))

    def _purposes(self, task: str | None) -> list[str]:
        purposes = [purpose for purpose in self._store.tasks() if task in (None, purpose)]
        if not purposes:
            raise MoodlineError(f"{self._store.folder} has no {task or 'posts to label'} yet.")
        return purposes

    def _latest(self, column: str) -> str | None:
        query = f"SELECT {column} FROM answers WHERE via = 'page' ORDER BY answer DESC LIMIT 1"
        return next(iter(self._store.table(query).to_series()), None)

    def _person(self, name: str | None) -> str:
        """Whoever used the page last carries on."""
        return checked_name(self._latest("person") or getpass.getuser() if name is None else name)


def label(
    source: "Input | None",
    folder: str | PathLike[str],
    model: ModelChoice | None = None,
    *,
    audit: int | None = None,
    words: "OneInput | None" = None,
    classes: int | str | Sequence[str] | None = None,
    thresholds: Sequence[float] | None = None,
    **options: Any,
) -> Labels:
    """Give posts first labels to review, or draw an `audit` of that many, in a folder of labels.

    With no `source`, the folder's own posts are used. `model` may also be "spanish", a word list.
    `options` are the fields of `Options`.
    """
    path, settings = Path(folder).expanduser(), Options(**options)
    if audit is not None and audit < 1:
        raise MoodlineError("An audit has at least one post.")
    names = None if classes is None else class_names(classes)
    by = labeller(model, words)
    if source is None and settings.changed():
        raise MoodlineError("Options for reading and filtering need the file of posts too.")
    store = Store(path) if source is None else gather(source, path, by.model, settings)
    earlier = store.tasks()

    if audit is not None:
        usual = earlier[AUDIT].classes if AUDIT in earlier else list(by.model.classes)
        tasks.draw_audit(store, audit, names or usual)
    review, chosen = earlier.get(REVIEW), model is not None or words is not None
    is_new = review is None and (source is not None or not earlier)
    if chosen or thresholds is not None or (audit is None and (names or is_new)):
        choice = {"model": model, "words": words}
        if review and not chosen:
            choice = review.origin["choice"]
            if choice is None:
                raise MoodlineError("Name the model or the word list that these settings are for.")
            by = labeller(**choice)
        names = names or (review.classes if review else list(by.model.classes))
        cuts = None if thresholds is None else [float(cut) for cut in thresholds]
        tasks.propose(store, by, names, cuts, _storable(choice))
    return Labels(path)


def _storable(choice: dict[str, Any]) -> dict[str, str | None] | None:
    """Names and paths can be used again, and objects cannot."""
    if all(each is None or isinstance(each, str | PathLike) for each in choice.values()):
        return {key: each and str(each) for key, each in choice.items()}
    return None
