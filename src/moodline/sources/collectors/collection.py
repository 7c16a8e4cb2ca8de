"""The collection file: one response a line, each with the place to go on from.

A response and its resume position share a line, so a kill can never separate them.
"""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from moodline.errors import MoodlineError
from moodline.sources.collectors.api import LARGEST_RESPONSE
from moodline.sources.collectors.query import stamp
from moodline.sources.payloads import COLLECTION_FORMAT

log = logging.getLogger("moodline")

_LONGEST_LINE = 4 * LARGEST_RESPONSE  # in ASCII, an emoji takes three times its bytes

Position = dict[str, Any]
"""Where a service goes on from. Empty at the start; `None` stands for the end."""


@dataclass(frozen=True)
class Outcome:
    """How a run ended. `complete` means that the service has nothing more for the query."""

    posts: int
    new: int
    complete: bool


class Collection:
    """An open collection of one query."""

    def __init__(self, file: BinaryIO, service: str, query: dict[str, Any]) -> None:
        self.position: Position | None = {}
        self._file = file
        self._header = {
            "moodline_collection": COLLECTION_FORMAT,
            "service": service,
            "query": query,
        }

    def append(self, response: object, position: Position | None, left_out: int = 0) -> None:
        line = self._header | {
            "retrieved_at": stamp(datetime.now(UTC)),
            "next": position,
            **({"left_out": left_out} if left_out else {}),
            "response": response,
        }
        self._file.write(_encode(line) + b"\n")
        self._file.flush()
        self.position = position

    def resume(self, remember: Callable[[Any], object]) -> None:
        """Pass each saved response to `remember`, and mend the end of the file."""
        self._file.seek(0)
        size, raw = 0, b"\n"
        for number, raw in enumerate(iter(partial(self._file.readline, _LONGEST_LINE), b""), 1):
            if len(raw) == _LONGEST_LINE:
                raise self._unusable(number)
            try:
                line = json.loads(raw)
            except (ValueError, RecursionError):
                if not self._is_torn(raw, number):
                    raise self._unusable(number) from None
                self._file.truncate(size)
                log.info("Dropped a half-written last line; its posts will be fetched again.")
                return
            self._check(line, number)
            try:
                if line["response"] is not None:
                    remember(line["response"])
                self.position = line["next"]
            except (LookupError, TypeError, AttributeError):
                raise self._unusable(number) from None
            size += len(raw)
        if not raw.endswith(b"\n"):
            self._file.write(b"\n")

    def _is_torn(self, raw: bytes, number: int) -> bool:
        """A first line must also begin as ours would, or the file may be someone else's."""
        opening = _encode(self._header)[:-1]
        ours = number > 1 or raw.startswith(opening) or opening.startswith(raw)
        return ours and not raw.endswith(b"\n")

    def _check(self, line: object, number: int) -> None:
        if not isinstance(line, dict) or not isinstance(line.get("moodline_collection"), int):
            raise self._unusable(number)
        if (version := line["moodline_collection"]) > COLLECTION_FORMAT:
            raise MoodlineError(
                f"A newer moodline wrote {self._file.name} (format {version}). Upgrade to go on."
            )
        if not isinstance(line.get("next"), dict | None):
            raise self._unusable(number)
        if any(line.get(key) != value for key, value in self._header.items()):
            query = json.dumps(line.get("query"), ensure_ascii=False)
            raise MoodlineError(
                f"{self._file.name} holds another query ({line.get('service')}: {query}). "
                "Repeat that query to resume it, or choose another file with -o."
            )

    def _unusable(self, number: int) -> MoodlineError:
        problem = "is not a moodline collection" if number == 1 else f"is damaged at line {number}"
        return MoodlineError(f"{self._file.name} {problem}. Choose another file with -o.")


@contextmanager
def open_collection(
    path: Path, service: str, query: dict[str, Any], remember: Callable[[Any], object]
) -> Iterator[Collection]:
    """Lock a collection and resume it, or start one. A run that saves nothing leaves no file."""
    path = path.expanduser()
    if path.is_dir() or path.suffix.lower() != ".jsonl":
        raise MoodlineError(f"-o {path} must name a file that ends in .jsonl.")
    path.parent.mkdir(parents=True, exist_ok=True)
    real = path.resolve()
    try:
        lock = FileLock(real.with_name(f".{real.name}.lock")).acquire(timeout=0)
    except Timeout:
        raise MoodlineError(f"Another moodline collect is writing to {path}.") from None
    with lock:
        existed = real.exists()
        try:
            with path.open("a+b") as file:
                collection = Collection(file, service, query)
                collection.resume(remember)
                yield collection
        finally:
            if not existed and real.exists() and real.stat().st_size == 0:
                real.unlink()


def _encode(line: object) -> bytes:
    return json.dumps(line, separators=(",", ":")).encode("ascii")
