"""The files that a user's paths, folders and patterns stand for."""

import glob
import logging
import re
from collections.abc import Iterator
from pathlib import Path, PurePath

from moodline.errors import MoodlineError

log = logging.getLogger(__name__)

STDIN = "-"
TABLES = {".csv", ".tsv", ".tab"}
JSON = {".json", ".jsonl", ".ndjson", ".js"}
PACKED = {".gz", ".bz2", ".xz"}

_SUFFIXES = TABLES | JSON | PACKED | {".txt", ".parquet", ".xlsx", ".xls", ".ods", ".zip"}
_ARCHIVE_POSTS = re.compile(r"(note-)?tweets?(-part\d+)?\.js")
_RESULTS = [
    ("summary.json", "report.html"),
    ("comparison.json", "comparison.html"),
    ("model.json", "words.json"),
    ("model.json", "tokenizer.json"),
]
_NOT_POSTS = re.compile(r"(^|/)([.]|~\$|__MACOSX|(readme|licen[cs]e)[^/]*$)", re.IGNORECASE)


def expand(name: str | PurePath) -> list[Path]:
    """The files that a path or pattern stands for. Windows' shells leave patterns to us."""
    path = Path(name).expanduser()
    if path.is_dir():
        inside = [file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file()]
        results = tuple(_results(inside))
        found = [path / file for file in with_posts(inside) if not file.startswith(results)]
        if not found:
            raise MoodlineError(f"The folder {name} holds no file of posts.")
        return found
    if path.exists() or str(name) == STDIN:
        return [path]
    matches = sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207 - may be absolute
    if not matches:
        raise MoodlineError(f"There is no file {name}.")
    return [file for match in matches for file in expand(match)]


def _results(names: list[str]) -> Iterator[str]:
    """The folders that moodline wrote: a result that was saved among posts is not more posts."""
    present = set(names)
    for folder in {name[: name.rfind("/") + 1] for name in names} - {""}:
        if any(all(folder + mark in present for mark in marks) for marks in _RESULTS):
            yield folder


def with_posts(names: list[str]) -> list[str]:
    """An account archive has many files, messages and likes among them; only its posts are read."""
    names = sorted(name for name in names if not _NOT_POSTS.search(name))
    archive = [name for name in names if _ARCHIVE_POSTS.fullmatch(PurePath(name).name)]
    suffixes = _SUFFIXES - {".js"} if archive else _SUFFIXES
    present = {PurePath(name).name for name in names}
    if is_mastodon := {"outbox.json", "actor.json"} <= present:
        archive += [name for name in names if PurePath(name).name == "outbox.json"]
    is_account = is_mastodon or "manifest.js" in present
    others = (
        [] if is_account else [name for name in names if PurePath(name).suffix.lower() in suffixes]
    )
    if passed := sorted(set(names) - {*archive, *others}):
        log.info("Files passed over: %s, such as %s.", f"{len(passed):,}", passed[0])
    return sorted(archive + others)
