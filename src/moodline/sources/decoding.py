"""A file's text as UTF-8, whatever it was saved in."""

import codecs
from collections.abc import Iterator

from moodline.errors import MoodlineError
from moodline.sources.ahead import STEP, Ahead

NOT_TEXT = "It is not CSV, JSON, Excel, Parquet or plain text, or it is damaged."

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
# On a few accents, Mac Roman may beat Windows-1252 by chance, and it is far the rarer.
_MANY_ACCENTS, _CLEAR_LEAD = 100, 1.25


def in_utf8(stream: Ahead, encoding: str | None) -> Ahead:
    """Without any byte-order mark. With no `encoding`, the first bytes beyond ASCII tell it."""
    if not encoding and _is_plain(stream.peek(STEP)):
        return Ahead(_after_ascii(stream))
    if (encoding := encoding or _detected(stream)) != "utf-8":
        stream = Ahead(_recoded(stream, encoding))
    if stream.peek(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
        stream.skip(len(codecs.BOM_UTF8))
    return stream


def _is_plain(block: bytes) -> bool:
    return block.isascii() and b"\0" not in block


def _after_ascii(stream: Ahead) -> Iterator[bytes]:
    while (block := stream.peek(STEP)) and block.isascii():
        stream.skip(len(block))
        yield block
    encoding = _detected(stream, late=True)
    yield from stream if encoding == "utf-8" else _recoded(stream, encoding)


def _detected(stream: Ahead, late: bool = False) -> str:
    """`late` is after a long stretch of ASCII, which rules out UTF-16 and binary files."""
    head = stream.peek(2 * STEP)  # the first accent may be the first block's last byte
    text, _ = codecs.utf_8_decode(head, "replace")
    strays = text.count("\ufffd") - head.count("\ufffd".encode())
    # Bytes of another encoding hardly ever make a character of UTF-8.
    is_utf8 = not strays or 2 * strays < len(text) - len(text.encode("ascii", "ignore"))
    if is_utf8 and (late or b"\0" not in head):
        return "utf-8"
    import chardet  # which takes a tenth of a second

    candidates = [*_UNICODE[: 1 if late else None], "cp1252", "mac-roman"]
    found = chardet.detect_all(head, True, max_bytes=len(head), include_encodings=candidates)
    chances = {
        codecs.lookup(name).name: each["confidence"] for each in found if (name := each["encoding"])
    }
    if not (chances or late):
        raise MoodlineError(NOT_TEXT)
    best, accents = next(iter(chances), "utf-8"), len(head.translate(None, bytes(range(128))))
    is_old_mac = head.count(b"\r") > 2 * head.count(b"\n")  # it ended lines with \r alone
    if best == "mac-roman" and accents < _MANY_ACCENTS and not is_old_mac:
        return best if chances[best] > _CLEAR_LEAD * chances.get("cp1252", 0) else "cp1252"
    return best


def _recoded(stream: Ahead, encoding: str) -> Iterator[bytes]:
    try:
        b"a".decode(encoding, "replace")
        yield from map(str.encode, codecs.iterdecode(stream, encoding, "replace"))
    except LookupError:
        raise MoodlineError(f"Unknown encoding {encoding!r}.") from None
    except UnicodeError as error:
        raise MoodlineError(f"It is not in {encoding} ({error}).") from None
