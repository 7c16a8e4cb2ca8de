"""Measure an .xlsx workbook before it is loaded, which takes room for every cell in its span."""

import re
import zipfile
from collections.abc import Iterator

import numpy as np
import polars as pl

from moodline.sources.limits import Expansion, check_cells, check_record

_BLOCK = 4 * 2**20
# Cells that are not empty, and the numbers of the texts that cells share.
_CELL = r"""<(?:\w+:)?c\s(?:[^>]*\s)?r=["'][A-Za-z]{1,3}[0-9]{1,9}["'](?:[^>]*[^>/])?>"""
_PLACE = r"""\sr=["'](?P<letters>[A-Za-z]+)(?P<row>[0-9]+)"""
_SHARED = r"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>[0-9]{1,9}"""


def check_sheets(book: zipfile.ZipFile, expansion: Expansion) -> None:
    parts = [part for part in book.infolist() if part.filename.lower().endswith(".xml")]
    shared = [part for part in parts if "sharedstrings" in part.filename.lower()]
    sizes = [
        len(text)
        for part in shared
        for block in _blocks(book, part, rb"</(?:\w+:)?si>")
        for text in re.split(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>", block)[:-1]
    ]
    lengths, cells, size = np.array([*sizes, 0]), 0, 0
    for part in (part for part in parts if part not in shared):
        rows = columns = 0
        for block in _blocks(book, part, rb"</(?:\w+:)?row>"):
            text = pl.Series([block.decode(errors="replace")])
            places = _found(text, _CELL).str.extract_groups(_PLACE).struct.unnest()
            rows = max([rows, *places["row"].cast(pl.Int64).top_k(1)])
            columns = max([columns, *map(_column, places["letters"].unique())])
            numbers = _found(text, _SHARED).str.extract(r"([0-9]+)$").cast(pl.Int64).to_numpy()
            expansion.add(int(lengths.take(numbers, mode="clip").sum()), "save it as CSV")
        size += part.file_size
        cells += rows * columns
        if rows:
            check_cells(-(-cells // columns), columns, size)


def _found(text: pl.Series, pattern: str) -> pl.Series:
    return text.str.extract_all(pattern).explode(empty_as_null=False)


def _column(letters: str) -> int:
    return sum((ord(each) - 64) * 26**place for place, each in enumerate(letters.upper()[::-1]))


def _blocks(book: zipfile.ZipFile, part: zipfile.ZipInfo, ending: bytes) -> Iterator[bytes]:
    """Stretches of a part that end with that tag, or with the part."""
    through_last, held = re.compile(rb"(?s).*" + ending), b""
    with book.open(part) as file:
        while block := file.read(_BLOCK):
            held += block
            if found := through_last.match(held, max(0, len(held) - len(block) - 99)):
                yield held[: found.end()]
                held = held[found.end() :]
            check_record(len(held))
    yield held
