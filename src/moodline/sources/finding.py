"""The files that a user's paths, folders and patterns stand for."""

import glob
import logging
import re
from pathlib import Path, PurePath

from moodline.errors import MoodlineError

log = logging.getLogger(__name__)

STDIN = "-"
TABLES = {".csv", ".tsv", ".tab"}
JSON = {".json", ".jsonl", ".ndjson", ".js"}
PACKED = {".gz", ".bz2", ".xz"}

_SUFFIXES = TABLES | JSON | PACKED | {".txt", ".parquet", ".xlsx", ".xls", ".ods", ".zip"}
_ARCHIVE_POSTS = re.compile(r"(note-)?tweets?(-part\d+)?\.js")
_NOT_POSTS = re.compile(r"(^|/)([.]|~\$|__MACOSX|(readme|licen[cs]e)[^/]*$)", re.IGNORECASE)


def expand(name: str | PurePath) -> list[Path]:
    """The files that a path or pattern stands for. Windows' shells leave patterns to us."""
    path = Path(name).expanduser()
    if path.is_dir():
        inside = [file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file()]
        # A result that was saved among the posts is not more posts.
        results = tuple(
            name[: -len("summary.json")]
            for name in inside
            if name.endswith("/summary.json")
            and name.replace("summary.json", "report.html") in inside
        )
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


def with_posts(names: list[str]) -> list[str]:
    """An account archive has many scripts, direct messages among them; only its posts are read."""
    names = sorted(name for name in names if not _NOT_POSTS.search(name))
    archive = [name for name in names if _ARCHIVE_POSTS.fullmatch(PurePath(name).name)]
    suffixes = _SUFFIXES - {".js"} if archive else _SUFFIXES
    is_account = any(PurePath(name).name == "manifest.js" for name in names)
    others = (
        [] if is_account else [name for name in names if PurePath(name).suffix.lower() in suffixes]
    )
    if passed := sorted(set(names) - {*archive, *others}):
        log.info("Files passed over: %s, such as %s.", f"{len(passed):,}", passed[0])
    return sorted(archive + others)
