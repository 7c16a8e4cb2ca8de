"""Files that are still being written."""

import json
import logging
import mmap
import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from moodline.errors import MoodlineError
from moodline.sources.finding import STDIN, expand

log = logging.getLogger(__name__)

_LINES = (".jsonl", ".ndjson")


def changes(names: Sequence[Path], every: float) -> Iterator[list[Path]]:
    """The files that the names stand for: now, and then whenever they change. It never ends."""
    if STDIN in map(str, names):
        raise MoodlineError("Standard input cannot be followed. Name a file.")
    last: object = None
    while True:
        try:
            files = [file for name in names for file in expand(name)]
            state: object = [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        except (MoodlineError, FileNotFoundError) as error:
            files, state = [], str(error)
        if state != last and files:
            yield files
        elif state != last:
            log.warning("Waiting: %s", state)
        last = state
        time.sleep(every)


def settled(file: Path, folder: Path) -> Path:
    """Of JSON Lines, a copy in this new folder without a last line that is half written."""
    if file.suffix.lower() not in _LINES:
        return file
    folder.mkdir()
    copy = shutil.copyfile(file, folder / file.name)
    if copy.stat().st_size:
        with copy.open("r+b") as opened:
            with mmap.mmap(opened.fileno(), 0) as data:
                whole = data.rfind(b"\n") + 1
                last = data[whole:]
            try:
                json.loads(last)
            except (ValueError, RecursionError):
                opened.truncate(whole)
    return copy
