"""Split JSON, JSON Lines or an archive's script into values, passing over what is broken."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from moodline.errors import MoodlineError
from moodline.sources import ahead, limits
from moodline.sources.ahead import Ahead
from moodline.sources.payloads import LISTS

BROKEN = object()

_SCRIPT = r"(?:window\.YTD|Grailbird\.data)\.[\w.]+\s*=\s*"
_START = re.compile(rf'\s*(?:{_SCRIPT})?(?=(?:\[\s*)*\{{\s*["}}]|\[\s*(?:\]\s*$|"[^\n]*"\s*[,\]]))')
_BETWEEN = re.compile(r"[\s,\[\];]*")
# A page, up to its list of posts: any plain fields, then the list's name.
_PAGE = re.compile(rf'\{{\s*(?:"[^"]*"\s*:[^{{}}\[\],]*,\s*)*"(?:{"|".join(LISTS)})"\s*:\s*\[')
_ITEM = re.compile(r"[\s,]*(?=\{)")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_FAILURES = (ValueError, RecursionError)
_HEAD = 16 * 2**20
_BEHIND = 2**15
"""The most to keep before a broken record, since each of json's errors counts the lines there."""
_MARGIN = 256
"""Characters: more than any indentation, number or first key has."""


def is_json(text: str) -> bool:
    return _START.match(text) is not None


def values(stream: Ahead) -> Iterator[tuple[int, Any]]:
    """Each top-level value or array item with the line that it starts on. May yield BROKEN."""
    head = stream.peek(_HEAD).decode(errors="replace")
    start = _START.match(head)
    at = start.end() if start else 0
    if re.match(r"\s*\[\s*\[\s*[^{\s\[\]]", head):
        raise MoodlineError("The JSON holds rows with no column names. Save it as records.")
    if not head.startswith("[", at) and re.search(r'\n\{ ?"', head):
        return _by_line(stream)
    text = codecs.iterdecode(stream, "utf-8", "replace")
    return _by_value("", at, text, is_document=head.startswith("{", at))


def _by_line(stream: Ahead) -> Iterator[tuple[int, Any]]:
    number = 0
    while block := stream.peek_lines(ahead.STEP, returns=False):
        stream.skip(len(block))
        for line in block.removesuffix(b"\n").split(b"\n"):
            number += 1
            if line and not line.isspace():
                try:
                    yield number, orjson.loads(line)
                except orjson.JSONDecodeError:  # which NaN and half an emoji raise too
                    found = _by_value(line.decode(errors="replace"), 0, iter(()))
                    yield from ((number, value) for _, value in found)


def _by_value(
    text: str, at: int, rest: Iterator[str], is_document: bool = False
) -> Iterator[tuple[int, Any]]:
    """`text` is a window, which moves on through `rest` and grows until a value fits in it.

    With `is_document`, the first value is no item of an array, and may well be the whole file.
    """
    line, counted, is_all = 1, 0, False
    while True:
        at = _BETWEEN.match(text, at).end() if at < len(text) else at  # type: ignore[union-attr]
        value, end = _value_at(text, at, is_all)
        if end > len(text) - _MARGIN and not is_all:
            done = max(0, min(at, len(text)) - _MARGIN)
            line, counted = line + text.count("\n", counted, done), max(0, counted - done)
            (text, is_all), at = _grown(text[done:], rest, is_document), at - done
            continue
        if at >= len(text):
            return
        line, counted = line + text.count("\n", counted, at), at
        if value is BROKEN:
            yield from ((line, post) for post in _before_the_break(text, at))
        yield line, value
        if value is BROKEN and (done := at - _MARGIN) > _BEHIND:
            text, end, counted = text[done:], end - done, counted - done
        at, is_document = end, False


def _grown(text: str, rest: Iterator[str], is_document: bool) -> tuple[str, bool]:
    """Four times the text, or as much as the limits allow, and whether that is all there is."""
    pieces, size, values = [text], len(text), 0
    wanted = 4 * size + 1
    if not is_document:
        limits.check_record(size, _count_values(text))
        wanted = min(wanted, limits.MAX_RECORD)
    elif size > _HEAD:
        wanted, values = limits.MAX_DOCUMENT, _count_values(text)
    while size < wanted and (piece := next(rest, None)):
        pieces.append(piece)
        size += len(piece)
        if values:
            limits.check_document(size, values := values + _count_values(piece))
    return "".join(pieces), size < wanted


def _count_values(text: str) -> int:
    """Roughly, and without parsing it."""
    return sum(map(text.count, ",[{"))


def _value_at(text: str, at: int, is_all: bool) -> tuple[Any, int]:
    """The value and its end. One that more text might mend ends where the text does."""
    try:
        return _DECODER.raw_decode(text, at)
    except json.JSONDecodeError as error:
        cut = error.pos > len(text) - _MARGIN or error.msg.startswith("Unterminated")
        if cut and not is_all:
            return BROKEN, len(text)
    except _FAILURES:
        pass
    return BROKEN, _next_record(text, at)


def _before_the_break(text: str, at: int) -> Iterator[Any]:
    """The posts that a broken page holds whole."""
    found = _PAGE.match(text, at)
    at = found.end() if found else len(text)
    while item := _ITEM.match(text, at):
        try:
            post, at = _DECODER.raw_decode(text, item.end())
        except _FAILURES:
            return
        yield post


def _next_record(text: str, broken: int) -> int:
    """Where the record after a broken one starts: by its indentation, or by its first key."""
    indent = text[max(0, broken - _MARGIN) : broken].rpartition("\n")[2]
    if not indent.strip():
        following = re.compile(rf"\n{indent}(?=\{{)")
    else:
        key = re.compile(r'\{\s*"[^"]*"').match(text, broken)
        following = re.compile(rf"\}}\s*,\s*(?={re.escape(key[0] if key else '{')})")
    found = following.search(text, broken + 1)
    return found.end() if found else len(text)
