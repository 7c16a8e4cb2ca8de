"""A folder of work files that goes when nothing needs it, or at a later run after a kill."""

import shutil
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

_PREFIX, _LOCK = "moodline-work-", "lock"


class Scratch:
    def __init__(self, parent: Path | None = None) -> None:
        """With no `parent`, it is among the system's temporary files."""
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent)).absolute()
        lock = FileLock(self.path / _LOCK, thread_local=False)
        self.remove = weakref.finalize(self, _remove, self.path, lock)
        lock.acquire()

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.remove()


def clear_abandoned(parent: Path) -> None:
    """Nothing else may be making scratch folders there meanwhile."""
    for folder in parent.glob(_PREFIX + "*"):
        with suppress(Timeout):
            lock = FileLock(folder / _LOCK)
            lock.acquire(timeout=0)
            _remove(folder, lock)


def _remove(folder: Path, lock: FileLock) -> None:
    lock.release()
    shutil.rmtree(folder, ignore_errors=True)
