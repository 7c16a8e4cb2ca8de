"""From a file's bytes, through any archive and encoding, to its records in chunks."""

import bz2
import codecs
import gzip
import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path, PurePath
from typing import Any

import chardet

from moodline.errors import MoodlineError
from moodline.options import Options
from moodline.sources.ahead import STEP, Ahead, blocks_of
from moodline.sources.delimited import read_delimited
from moodline.sources.finding import JSON, PACKED, TABLES, with_posts
from moodline.sources.finding import STDIN as STDIN
from moodline.sources.finding import expand as expand
from moodline.sources.frames import read_parquet
from moodline.sources.json_records import read_json
from moodline.sources.json_values import is_json
from moodline.sources.raw import Raw
from moodline.sources.schemas import stacked
from moodline.sources.workbook import read_workbook

MAX_WORKBOOK = 4 * 2**30
MAX_EXPANSION = 300

_UNPACKERS: dict[tuple[bytes, ...], Callable[[Any], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\x00",): lzma.open,
}
_ENCODINGS = [
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "cp1252",
    "mac-roman",
]
_OPENING = 10_000
_SLACK = 64 * 2**20

Named = Iterator[tuple[str, Raw]]


def chunks(name: str, stream: Ahead, options: Options, path: Path | None, depth: int = 0) -> Named:
    """The chunks of a file's tables, each with the name of the file that holds it.

    The format is told by the content. `path` is where the same bytes lie on disk, if they do.
    """
    if depth > 2:
        raise MoodlineError("Archives are nested more than two deep.")
    opening = stream.peek(16)
    if unpack := next((how for mark, how in _UNPACKERS.items() if opening.startswith(mark)), None):
        yield from _unpacked(name, stream, unpack, options, depth)
    elif opening.startswith(b"PK\x03\x04"):
        with _on_disk(stream, path) as file:
            yield from _zipped(name, file, options, depth)
    elif opening.startswith(b"PAR1"):
        with _on_disk(stream, path) as file:
            yield from ((name, raw) for raw in read_parquet(file))
    elif opening.startswith(b"\xd0\xcf\x11\xe0"):
        yield from ((name, raw) for raw in read_workbook(b"".join(stream), options))
    else:
        yield from ((name, raw) for raw in _text(PurePath(name).suffix.lower(), stream, options))


def records(name: str, data: bytes, options: Options) -> Named:
    """The tables of a small file, each in one chunk."""
    found = chunks(name, Ahead(iter([data])), options, None)
    for (inner, origin), run in groupby(found, lambda each: (each[0], each[1].origin)):
        tables, damaged, rows = [], {}, 0
        for _, raw in run:
            damaged |= {rows + row: line for row, line in raw.damaged.items()}
            tables.append(raw.table)
            rows += raw.table.height
        yield inner, Raw(stacked(tables), origin, raw.format, damaged)


@contextmanager
def _on_disk(stream: Ahead, path: Path | None) -> Iterator[Path]:
    """For the formats that are read from their end."""
    if path:
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="moodline-") as folder:
        with (Path(folder) / "file").open("wb") as copy:
            copy.writelines(stream)
        yield Path(copy.name)


def _unpacked(
    name: str, packed: Ahead, unpack: Callable[[Any], Any], options: Options, depth: int
) -> Named:
    problems = []

    def blocks() -> Iterator[bytes]:
        file, size = unpack(packed), 0
        try:
            while block := file.read1(STEP):
                _check_size(size := size + len(block), packed.passed)
                yield block
        except EOFError:
            problems.append("the archive is cut off; posts after that are lost")
        except (OSError, zlib.error, lzma.LZMAError) as error:
            raise MoodlineError(f"The archive is damaged ({error}).") from None

    suffix, raw = PurePath(name).suffix, None
    inner = name.removesuffix(suffix) if suffix.lower() in PACKED else name
    for _, raw in chunks(inner, Ahead(blocks()), options, None, depth + 1):
        yield name, raw
    if raw:
        raw.origin.problems += problems


def _zipped(name: str, path: Path, options: Options, depth: int) -> Named:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            is_workbook = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(names)
            members = names if is_workbook else with_posts(names)
            size = sum(archive.getinfo(member).file_size for member in members)
            _check_size(size, path.stat().st_size)
            if is_workbook and size > MAX_WORKBOOK:
                raise MoodlineError(
                    f"The workbook unpacks to over {MAX_WORKBOOK >> 30} GiB. Save it as CSV."
                )
            if is_workbook:
                yield from ((name, raw) for raw in read_workbook(path.read_bytes(), options))
                return
            if not members:
                raise MoodlineError("The archive holds no file of posts.")
            for member in members:
                with archive.open(member) as file:
                    inner = Ahead(blocks_of(file))
                    yield from chunks(f"{name}/{member}", inner, options, None, depth + 1)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise MoodlineError(f"It is damaged or locked with a password ({error}).") from None


def _check_size(unpacked: int, packed: int) -> None:
    if unpacked > MAX_EXPANSION * packed + _SLACK:
        raise MoodlineError(
            f"It unpacks to over {MAX_EXPANSION} times its size. If you trust it, unpack it first."
        )


def _text(suffix: str, stream: Ahead, options: Options) -> Iterator[Raw]:
    head = stream.peek(STEP)
    encoding = options.encoding or chardet.detect(head, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None or suffix in (".parquet", ".xlsx"):
        raise MoodlineError("It is not CSV, JSON, Excel, Parquet or plain text, or it is damaged.")
    if encoding not in ("ascii", "utf-8"):
        stream = Ahead(_as_utf8(stream, encoding))
    if stream.peek(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
        stream.skip(len(codecs.BOM_UTF8))
    head = stream.peek(STEP)
    if len(head) < STEP and not head.strip():
        return iter(())
    if suffix in JSON or is_json(head[:_OPENING].decode(errors="replace")):
        return read_json(stream, options)
    return read_delimited(stream, options, surely_a_table=suffix in TABLES)


def _as_utf8(stream: Ahead, encoding: str) -> Iterator[bytes]:
    try:
        b"a".decode(encoding, "replace")
        yield from map(str.encode, codecs.iterdecode(stream, encoding, "replace"))
    except LookupError:
        raise MoodlineError(f"Unknown encoding {encoding!r}.") from None
    except UnicodeError as error:
        raise MoodlineError(f"It is not in {encoding} ({error}).") from None
