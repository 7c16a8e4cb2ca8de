"""The folder beside an output that holds an unfinished run, and whether that run is this one."""

import hashlib
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from moodline.errors import MoodlineError
from moodline.scoring.store import Folder, LocalFolder

log = logging.getLogger(__name__)

FORMAT = 1
LOCK, MANIFEST, PIPED = "lock", "job", "piped-"


def partial_name(output: str) -> str:
    """Hidden, so that no pattern or folder of inputs takes it in."""
    return f".{output}.partial"


@contextmanager
def locked(output: Path) -> Iterator[Folder]:
    """The output's work folder, for this run alone. It is removed if it is left empty."""
    folder = output.absolute().with_name(partial_name(output.name))
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise MoodlineError(f"Another run is writing {output}.") from None
    try:
        yield LocalFolder(folder)
    finally:
        with suppress(OSError):  # on Windows, releasing the lock removes it
            (folder / LOCK).unlink()
        lock.release()
        with suppress(OSError):
            folder.rmdir()


def take_up(folder: Folder, job: dict[str, object], keep: list[str]) -> tuple[str, set[str]]:
    """The prefix of this job's files, and those of them that an earlier run finished.

    `job` has all that the result depends on. Every other file but `keep` is deleted.
    """
    described = json.dumps({"format": FORMAT} | job, default=str).encode()
    prefix, names = hashlib.sha256(described).hexdigest()[:16], set(folder.names())
    earlier = {}
    if MANIFEST in names:
        with folder.open(MANIFEST) as file, suppress(ValueError):
            earlier = json.loads(file.read())
    if earlier.get("format", FORMAT) > FORMAT:
        raise MoodlineError("A newer moodline began this output. Upgrade, or choose another.")
    changed = [part for part, value in json.loads(described).items() if earlier.get(part) != value]
    if earlier and changed:
        log.warning(
            "Starting again: the %s changed since the unfinished run.", " and ".join(changed)
        )
    elif earlier:
        log.info("Resuming the unfinished run.")
    done = set() if changed else {name for name in names if name.startswith(prefix)}
    folder.delete(names - done - {LOCK, MANIFEST, *keep})
    if changed:
        folder.write(MANIFEST, [described])
    return prefix, done


def clear(folder: Folder) -> None:
    """The manifest goes first, so that no later run trusts what is left if this is cut short."""
    folder.delete([MANIFEST])
    folder.delete(set(folder.names()) - {LOCK})
