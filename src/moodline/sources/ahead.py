"""A stream of bytes that a reader can look into before it moves on."""

from collections.abc import Iterator
from typing import IO

from moodline.sources.limits import check_record

STEP = 2**20


def blocks_of(file: IO[bytes]) -> Iterator[bytes]:
    while block := file.read(STEP):
        yield block


class Ahead:
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self.passed = 0
        self._blocks, self._held, self._at = blocks, b"", 0

    def peek(self, size: int, start: int = 0) -> bytes:
        """The next bytes, from `start` on. There are fewer only at the end."""
        missing, more = self._at + start + size - len(self._held), []
        while missing > 0 and (block := next(self._blocks, None)) is not None:
            more.append(block)
            missing -= len(block)
        if more:
            self._held, self._at = b"".join([self._held[self._at :], *more]), 0
        return self._held[self._at + start : self._at + start + size]

    def skip(self, size: int) -> None:
        """Move past bytes that were looked at."""
        self._at += size
        self.passed += size

    def read(self, size: int = STEP) -> bytes:
        data = self.peek(size)
        self.skip(len(data))
        return data

    def peek_lines(self, size: int, start: int = 0, returns: bool = True) -> bytes:
        """Whole lines, of about this size in all. With `returns`, a bare \\r ends one too."""
        while len(data := self.peek(size, start)) == size:
            if end := data.rfind(b"\n") + 1 or returns * (data.rfind(b"\r", 0, -1) + 1):
                return data[:end]
            check_record(size)
            size *= 2
        return data

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.read, b"")
