"""From a file's bytes, through any archive and encoding, to its records in chunks."""

import bz2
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

from moodline.errors import MoodlineError
from moodline.options import Options
from moodline.sources.ahead import STEP, Ahead, blocks_of
from moodline.sources.decoding import NOT_TEXT, in_utf8
from moodline.sources.delimited import read_delimited
from moodline.sources.finding import JSON, PACKED, TABLES, with_posts
from moodline.sources.frames import read_parquet
from moodline.sources.json_records import read_json
from moodline.sources.json_values import is_json
from moodline.sources.limits import MAX_ARCHIVES, MAX_WORKBOOK, PARQUET_SLACK, Expansion
from moodline.sources.raw import Raw
from moodline.sources.schemas import stacked
from moodline.sources.sheet_sizes import check_sheets
from moodline.sources.workbook import read_workbook

_UNPACKERS: dict[tuple[bytes, ...], Callable[[Any], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\x00",): lzma.open,
}
_OPENING = 10_000

Named = Iterator[tuple[str, Raw]]


def chunks(name: str, stream: Ahead, options: Options, path: Path | None) -> Named:
    """The chunks of a file's tables, each with the name of the file that holds it.

    The format is told by the content. `path` is where the same bytes lie on disk, if they do.
    """
    size = path.stat().st_size if path else 0
    return _chunks(name, stream, options, path, Expansion(lambda: stream.passed or size), 0)


def _chunks(
    name: str, stream: Ahead, options: Options, path: Path | None, expansion: Expansion, depth: int
) -> Named:
    if depth > MAX_ARCHIVES:
        raise MoodlineError("Archives are nested more than two deep.")
    opening = stream.peek(16)
    if unpack := next((how for mark, how in _UNPACKERS.items() if opening.startswith(mark)), None):
        yield from _unpacked(name, unpack(stream), options, expansion, depth)
    elif opening.startswith(b"PK\x03\x04"):
        with _on_disk(stream, path) as file:
            yield from _zipped(name, file, options, expansion, depth)
    elif opening.startswith(b"PAR1"):
        with _on_disk(stream, path) as file:
            expansion.slack = PARQUET_SLACK
            yield from ((name, raw) for raw in read_parquet(file, expansion))
    elif opening.startswith(b"\xd0\xcf\x11\xe0"):
        yield from ((name, raw) for raw in read_workbook(b"".join(stream), options))
    else:
        yield from ((name, raw) for raw in _text(PurePath(name).suffix.lower(), stream, options))


def records(name: str, data: bytes, options: Options) -> Named:
    """The tables of a small file, each in one chunk."""
    found = chunks(name, Ahead(iter([data])), options, None)
    for (inner, origin), run in groupby(found, lambda each: (each[0], each[1].origin)):
        tables, damaged, rows = [], dict[int, int](), 0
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


def _unpacked(name: str, file: Any, options: Options, expansion: Expansion, depth: int) -> Named:
    problems = []

    def blocks() -> Iterator[bytes]:
        held = []  # what may turn out to be past the limit, and is not worth parsing until then
        try:
            while block := file.read1(STEP):
                expansion.add(len(block))
                held.append(block)
                if expansion.is_usual:
                    yield from held
                    held = []
        except EOFError:
            problems.append("the archive is cut off; posts after that are lost")
        except (OSError, zlib.error, lzma.LZMAError) as error:
            raise MoodlineError(f"The archive is damaged ({error}).") from None
        yield from held

    suffix, raw = PurePath(name).suffix, None
    inner = name.removesuffix(suffix) if suffix.lower() in PACKED else name
    for _, raw in _chunks(inner, Ahead(blocks()), options, None, expansion, depth + 1):
        yield name, raw
    if raw:
        raw.origin.problems += problems


def _zipped(name: str, path: Path, options: Options, expansion: Expansion, depth: int) -> Named:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            is_workbook = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(names)
            members = names if is_workbook else with_posts(names)
            size = sum(archive.getinfo(member).file_size for member in members)
            expansion.add(size, "save it as CSV" if is_workbook else "unpack it first")
            if is_workbook and size > MAX_WORKBOOK:
                raise MoodlineError(
                    f"The workbook unpacks to over {MAX_WORKBOOK >> 30} GiB. Save it as CSV."
                )
            if is_workbook:
                check_sheets(archive, expansion)
                yield from ((name, raw) for raw in read_workbook(path.read_bytes(), options))
                return
            if not members:
                raise MoodlineError("The archive holds no file of posts.")
            for member in members:
                with archive.open(member) as file:
                    inner = Ahead(blocks_of(file))
                    yield from _chunks(
                        f"{name}/{member}", inner, options, None, expansion, depth + 1
                    )
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        RuntimeError,
        EOFError,
        OSError,
        UnicodeError,
    ) as error:
        raise MoodlineError(f"It is damaged or locked with a password ({error}).") from None


def _text(suffix: str, stream: Ahead, options: Options) -> Iterator[Raw]:
    if suffix in (".parquet", ".xlsx"):
        raise MoodlineError(NOT_TEXT)
    stream = in_utf8(stream, options.encoding)
    head = stream.peek(STEP)
    if len(head) < STEP and not head.strip():
        return iter(())
    if suffix in JSON or is_json(head[:_OPENING].decode(errors="replace")):
        return read_json(stream, options)
    return read_delimited(stream, options, surely_a_table=suffix in TABLES)
