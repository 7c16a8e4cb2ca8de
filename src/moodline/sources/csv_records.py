"""One record of a CSV that does not keep to the rules."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from moodline.errors import MoodlineError
from moodline.sources.ahead import Ahead
from moodline.sources.limits import MAX_CELL, check_record

_NUMBER = re.compile(r"\d[\d:./+TZ -]*")
"""Or a date."""


class Lines:
    """The lines ahead in a stream: a stretch of them at first, and more as a record needs them."""

    def __init__(self, stream: Ahead, stretch: int) -> None:
        self.texts: list[str] = []
        self._sizes: list[int] = []
        self._stream, self._stretch, self._held = stream, stretch, 0
        self.has(0)

    def has(self, index: int) -> bool:
        if index == len(self.texts):
            check_record(self._held)
            block = self._stream.peek_lines(self._stretch, self._held)
            self._held += len(block)
            lines = block.splitlines(keepends=True)
            self._sizes += map(len, lines)
            self.texts += [line.decode(errors="replace") for line in lines]
        return index < len(self.texts)

    def starting(self, index: int) -> Iterator[str]:
        while index < len(self.texts) or self.has(index):
            yield self.texts[index]
            index += 1

    def size(self, count: int) -> int:
        """The bytes in so many lines."""
        return sum(self._sizes[:count])


def read_record(
    lines: Lines, at: int, separator: str, width: int, text_at: int
) -> tuple[list[str] | None, int]:
    """The cells of the record that starts on this line, or None, and how many lines it takes."""
    line = lines.texts[at].rstrip("\r\n")
    try:
        cells, used = _cells(lines, at, separator)
        if used > 1 and len(cells) == width and are_merged(cells, separator, text_at):
            return line.split(separator), 1
        if not any(map(str.strip, cells[width:])):
            return cells[:width], used
        if width > 1:
            return None, used
    except csv.Error as error:
        if "limit" in str(error) and len(line) > MAX_CELL:
            raise MoodlineError(f"A cell is over the limit of {MAX_CELL:,} characters.") from None
    # Writers that never quote, or never double a quote, still give one record a line.
    if width == 1:
        return [line], 1
    if line.count('"') % 2 == 0 or separator == "\t":
        if len(cells := line.split(separator)) == width:
            return cells, 1
        with suppress(csv.Error):
            inner = re.sub(rf'(?<=[^{separator}])"(?=[^{separator}])', '""', line)
            if len(cells := next(csv.reader([inner], delimiter=separator, strict=True))) == width:
                return cells, 1
    return None, 1


def _cells(lines: Lines, at: int, separator: str) -> tuple[list[str], int]:
    """Spaces before a cell are kept, as in a regular row, unless a quote follows some."""
    reader = csv.reader(lines.starting(at), delimiter=separator, strict=True, skipinitialspace=True)
    cells = next(reader)
    text = "".join(lines.texts[at : at + reader.line_num])
    if (f"{separator} " in text or text[0] == " ") and _regular(separator).fullmatch(text):
        cells = next(csv.reader(lines.starting(at), delimiter=separator))
    return cells, reader.line_num


@cache
def _regular(separator: str) -> re.Pattern[str]:
    """A record as RFC 4180 has it."""
    cell = rf'(?:"[^"]*(?:""[^"]*)*"|[^"\r\n{re.escape(separator)}]*)'
    return re.compile(rf"{cell}(?:{re.escape(separator)}{cell})*\r?\n?")


def are_merged(cells: list[str], separator: str, text_at: int) -> bool:
    """Whether a text is really several records, from one stray quote to another.

    It is if each of its lines makes a whole row, with numbers wherever the first row has them.
    """
    rows = [line.split(separator) for line in re.split(r"\r*\n", separator.join(cells))]
    if len(rows) < 2 or any(len(row) != len(cells) for row in rows):
        return False
    numeric = [
        [_NUMBER.fullmatch(cell) is not None for cell in column]
        for place, column in enumerate(zip(*rows, strict=True))
        if place != text_at
    ]
    return any(map(all, numeric)) and all(all(column) for column in numeric if column[0])
