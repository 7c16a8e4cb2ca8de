"""Writing to the terminal, so that users' text stays text there."""

import logging
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def plain(text: object) -> str:
    """One line, with control characters spelled out instead of obeyed."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(text: object = "") -> None:
    """Print a line of the result."""
    print(plain(text))


def notice(text: object) -> None:
    print(plain(text), file=sys.stderr)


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
