"""Writing to the terminal, so that users' text stays text there."""

import errno
import json
import logging
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def plain(text: object) -> str:
    """One line, with control characters spelled out instead of obeyed."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(text: object = "") -> None:
    """Print a line of the result."""
    _write(plain(text), sys.stdout)


def notice(text: object) -> None:
    _write(plain(text), sys.stderr)


def as_json(result: object) -> None:
    """Print the result for a program. It is ASCII, so no encoding or terminal can misread it."""
    _write(json.dumps(result, indent=2), sys.stdout)


def _write(text: str, stream: TextIO | None) -> None:
    """A reader that leaves early, as `head` does, stops no work."""
    if stream is None:
        return
    try:
        print(text, file=stream, flush=True)
    except OSError as error:
        # What is still in the buffer must not fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows' word for it
            raise


def table(rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns: the first to the left, the others to the right."""
    cells = [[plain(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *others in cells:
        padded = (cell.rjust(width) for cell, width in zip(others, widths[1:], strict=True))
        say("   ".join([first.ljust(widths[0]), *padded]).rstrip())


def points(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def ledger(rows: Mapping[str, Any]) -> str:
    set_aside = f"; set aside: {counted(rows['set_aside'])}" if rows["set_aside"] else ""
    return f"Read {rows['read']:,} rows and scored {rows['scored']:,}{set_aside}."


class Notices(logging.Handler):
    """Sends the library's log to standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        notice(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())
