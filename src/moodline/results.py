"""The folder that `analyze` writes.

It is finished if it has a report. A hidden folder in it holds the lock, the remembered scores and
the work files.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from moodline.errors import MoodlineError
from moodline.report.page import CONTROLS
from moodline.scoring.output import check_not_input, write_table, write_tables
from moodline.scoring.replacing import check_replaceable
from moodline.scoring.scratch import Scratch, clear_abandoned

FORMAT = 1
REPORT, POSTS, SUMMARY = "report.html", "posts.parquet", "summary.json"
OWN = ".moodline"
_UNFINISHED = f"{OWN}/unfinished.json"
"""Stands in for the summary while files are replaced, so that a later run knows them as ours."""
_LOCK = "lock"


@contextmanager
def claimed(name: str | PathLike[str]) -> Iterator[Path]:
    """A folder that is new, empty or a study, and that no other run writes to meanwhile."""
    folder = Path(name).expanduser()
    own, is_new = folder / OWN, not folder.exists()
    _earlier_tables(folder)
    own.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(own / _LOCK).acquire(timeout=0)
    except Timeout:
        raise MoodlineError(f"Another moodline analyze is writing to {folder}.") from None
    try:
        with lock:
            try:
                clear_abandoned(own)
                yield folder
            finally:
                with suppress(OSError):  # on Windows, releasing it deletes it
                    if list(own.iterdir()) == [own / _LOCK]:
                        (own / _LOCK).unlink()
    finally:
        with suppress(OSError):  # only if they are empty
            own.rmdir()
            if is_new:
                folder.rmdir()


def _earlier_tables(folder: Path) -> list[str] | None:
    """Of the study that is in the folder, if any. Refuses a folder that holds something else."""
    if folder.is_file():
        raise MoodlineError(f"{folder} is a file. The output of analyze is a folder.")
    if not folder.exists() or all(file.name.startswith(".") for file in folder.iterdir()):
        return None
    listing = folder / (_UNFINISHED if (folder / _UNFINISHED).exists() else SUMMARY)
    if (folder / OWN).is_dir() and not listing.exists():
        return None  # the user put files beside a first run that had not finished
    try:
        summary = json.loads(listing.read_bytes())
        if summary["moodline"] and summary["format"] > FORMAT:
            raise MoodlineError(
                f"A newer moodline wrote {folder}. Upgrade, or choose a new folder."
            )
        if summary["moodline"]:
            return [Path(name).name for name in summary["tables"]]
    except MoodlineError:
        raise
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        pass
    raise MoodlineError(f"{folder} is not empty and holds no earlier study. Choose a new folder.")


def _files(tables: Iterable[str]) -> list[str]:
    """In the order in which they appear."""
    return [POSTS, *(f"tables/{name}.csv" for name in tables), SUMMARY, REPORT]


def save_results(
    folder: Path,
    report: str,
    summary: dict[str, Any],
    posts: Iterable[pl.DataFrame],
    tables: dict[str, pl.DataFrame],
    inputs: Iterable[Path],
) -> Path:
    """Replace an earlier study's files only once all the new ones are written.

    The folder must be `claimed`.
    """
    earlier_tables = _earlier_tables(folder)
    earlier = [] if earlier_tables is None else [folder / it for it in _files(earlier_tables)]
    for file in earlier:
        check_not_input(file, inputs)
    for file in filter(Path.exists, {folder / name for name in _files(tables)} - set(earlier)):
        raise MoodlineError(
            f"{file} is not from the earlier study. Move it, or choose a new folder."
        )
    with Scratch(folder / OWN) as stage:
        write_tables(posts, stage / POSTS)
        for name, table in tables.items():
            write_table(_harmless(table), stage / "tables" / f"{name}.csv")
        # A title or a file's name can hold bytes that are no characters.
        (stage / REPORT).write_text(report, "utf-8", "replace")
        _write_json(summary, stage / SUMMARY)
        _write_json(summary | {"tables": [*tables, *(earlier_tables or [])]}, stage / "both")
        check_replaceable(earlier)
        (stage / "both").replace(folder / _UNFINISHED)
        for file in reversed(earlier):
            file.unlink(missing_ok=True)
        (folder / "tables").mkdir(exist_ok=True)
        for name in _files(tables):
            (stage / name).replace(folder / name)
    (folder / _UNFINISHED).unlink()
    return folder / REPORT


def _harmless(table: pl.DataFrame) -> pl.DataFrame:
    """A terminal that shows the file would obey control characters."""
    cells = pl.col(pl.String).str.replace_all(CONTROLS.pattern, "\ufffd")
    return table.with_columns(cells).rename(lambda name: CONTROLS.sub("\ufffd", name))


def _write_json(summary: dict[str, Any], path: Path) -> None:
    text = json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False)
    # JSON itself escapes only the first control characters, and a terminal obeys these too.
    text = CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    path.write_text(text + "\n", "utf-8", "replace")
