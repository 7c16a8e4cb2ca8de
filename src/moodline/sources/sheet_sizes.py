"""Measure an .xlsx workbook before it is loaded, which takes room for every cell in its span."""

import re
import zipfile
from collections.abc import Iterator
from string import ascii_letters, digits

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.sources.limits import Expansion, check_cells, check_record, most_cells

_BLOCK = 4 * 2**20
_SHORTEST_CELL = len('<c t="s"><v>1</v></c>')
# A cell that is not empty, with at least so many letters and digits in its address.
_CELL = r"""r=["'][A-Za-z]{%d,3}[0-9]{%d,9}["'][^>/]*>"""
_SHARED = r"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>[0-9]{1,9}"""


def check_sheets(book: zipfile.ZipFile, expansion: Expansion) -> None:
    """Looking at each cell doubles the time, so it is done only where a rough count is high."""
    tables, sheets = (
        [part for part in book.infolist() if re.fullmatch(pattern, part.filename, re.IGNORECASE)]
        for pattern in (r"xl/sharedstrings\.xml", r"xl/worksheets/[^/]+")
    )
    size = sum(sheet.file_size for sheet in sheets)
    if sum(_rough_cells(book, sheet) for sheet in sheets) > most_cells(size):
        spans = [_span(book, sheet) for sheet in sheets]
        widest = max(columns for _, columns in spans)
        check_cells(sum(rows * columns for rows, columns in spans) // widest, widest, size)
    lengths = _lengths(book, tables)
    if lengths.max() * size // _SHORTEST_CELL > expansion.left:
        for text in (text for sheet in sheets for text in _texts(book, sheet)):
            numbers = _found(text, _SHARED).str.replace("(?s).*>", "").cast(pl.Int64).to_numpy()
            expansion.add(int(lengths.take(numbers, mode="clip").sum()), "save it as CSV")


def _rough_cells(book: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> int:
    """No fewer than the sheet spans, by the length of its longest addresses."""
    letters = figures = 0
    for text in _texts(book, sheet):
        while letters < 3 and text.str.contains(_CELL % (letters + 1, 1)).item():
            letters += 1
        while figures < 9 and text.str.contains(_CELL % (1, figures + 1)).item():
            figures += 1
    return int(_column("Z" * letters) * 10**figures)


def _span(book: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> tuple[int, int]:
    rows = columns = 0
    for text in _texts(book, sheet):
        places = _found(text, _CELL % (1, 1)).str.slice(3).str.replace("[\"'][^>]*>", "")
        rows = max([rows, *places.str.strip_chars(ascii_letters).cast(pl.Int64).top_k(1)])
        columns = max([columns, *map(_column, places.str.strip_chars(digits).unique())])
    return rows, columns


def _column(letters: str) -> int:
    return sum((ord(each) - 64) * 26**place for place, each in enumerate(letters.upper()[::-1]))


def _lengths(book: zipfile.ZipFile, tables: list[zipfile.ZipInfo]) -> NDArray[np.int64]:
    """Of the texts that cells share, by their numbers."""
    sizes = (
        len(text)
        for table in tables
        for block in _blocks(book, table, rb"</(?:\w+:)?si>")
        for text in re.split(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>", block)[:-1]
    )
    return np.array([*sizes, 0], np.int64)


def _found(text: pl.Series, pattern: str) -> pl.Series:
    return text.str.extract_all(pattern).explode(empty_as_null=False)


def _texts(book: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> Iterator[pl.Series]:
    for block in _blocks(book, sheet, rb"</(?:\w+:)?row>"):
        yield pl.Series([block.decode(errors="replace")])


def _blocks(book: zipfile.ZipFile, part: zipfile.ZipInfo, ending: bytes) -> Iterator[bytes]:
    """Stretches of a part that end with that tag, or with the part."""
    through_last, held = re.compile(rb"(?s).*" + ending), b""
    with book.open(part) as file:
        while block := file.read(_BLOCK):
            held += block
            if found := through_last.match(held, len(held) - len(block)):
                yield held[: found.end()]
                held = held[found.end() :]
            check_record(len(held))
    yield held
