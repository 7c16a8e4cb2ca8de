"""CSV and its relatives, and plain text with one post a line."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import polars as pl

from moodline.options import Options
from moodline.sources import header, raw
from moodline.sources.ahead import Ahead
from moodline.sources.csv_rows import SEPARATORS, Layout, read_rows
from moodline.sources.limits import MAX_CELL
from moodline.sources.raw import Origin, Raw, distinct_names

_HEAD = 1_000_000
_SENTIMENT140 = re.compile(
    r'"?[024]"?,"?\d+"?,"?[A-Z][a-z]{2} [A-Z][a-z]{2} \d\d [\d:]{8} \w+ \d{4}'
)
_TWINT = (
    r"^(?P<id>\d+) (?P<date>[\d-]{10}) (?P<time>[\d:]{8}) (?P<timezone>[^<]*) "
    r"<(?P<username>\w+)> (?P<tweet>.*)"
)
_SENTIMENT140_NAMES = ["sentiment", "id", "date", "query", "user", "text"]


def read_delimited(stream: Ahead, options: Options, *, surely_a_table: bool) -> Iterator[Raw]:
    """Read UTF-8 as a table or, where nothing says that it is one, as a post on each line."""
    csv.field_size_limit(max(MAX_CELL, csv.field_size_limit()))
    head = stream.peek(_HEAD)
    text = head.decode(errors="replace")
    layout = _find_layout(text, options, surely_a_table)
    if layout is None:
        return _read_lines(stream, is_twint=re.match(_TWINT, text) is not None)
    stream.skip(sum(map(len, head.splitlines(keepends=True)[: layout.lines_before])))
    return read_rows(stream, layout, header.text_position(layout.names, options) or 0)


def _read_lines(stream: Ahead, is_twint: bool) -> Iterator[Raw]:
    origin = Origin("plain text", grid=True)
    while block := stream.peek_lines(raw.CHUNK_BYTES // 2 + 1):
        stream.skip(len(block))
        text = pl.Series("text", [block.decode(errors="replace")])
        ended = text.str.replace_all(r"\r\n?", "\n").str.strip_suffix("\n")
        lines = ended.str.split("\n").explode()
        if is_twint:
            table = lines.str.extract_groups(_TWINT).struct.unnest()
            yield Raw(table.with_columns(table["tweet"].fill_null(lines)), origin)
        else:
            yield Raw(lines.to_frame(), origin)


def _find_layout(head: str, options: Options, surely_a_table: bool) -> Layout | None:
    """The separator under which the header makes most sense."""
    if _SENTIMENT140.match(head):
        return Layout(",", _SENTIMENT140_NAMES, 0)
    found = []
    for separator in SEPARATORS:
        lines = io.StringIO(head, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        numbered = [(row, reader.line_num) for row in islice(reader, header.ROWS_SEARCHED)]
        rows = [row for row, _ in numbered]
        top = header.find_header(rows, options)
        below = [row for row in rows[top.index + 1 :] if row]
        names = ["row"] * _has_row_names(rows[top.index], below) + rows[top.index]
        title = sum(map(any, rows[: top.index]))
        # In plain text, a line like "nice, post" is not a header.
        regular = len(names) == 1 or all(len(row) == len(names) for row in below[:2])
        likely = top.names_text and regular and (top.roles > 1 or not title)
        if surely_a_table or likely or top.roles > 2:
            layout = Layout(separator, names, numbered[top.index][1], title)
            found.append(((top.roles, top.names_text, len(names)), layout))
    if not found:
        return None
    layout = max(found, key=lambda candidate: candidate[0])[1]
    layout.names = distinct_names(layout.names or [""])
    return layout


def _has_row_names(names: list[str], rows: list[list[str]]) -> bool:
    """R's write.table numbers the rows, and gives that column no name."""
    numbers = {
        row[0] for row in rows if len(row) == len(names) + 1 and row[0].isdigit() and row[-1]
    }
    return len(names) > 1 and len(numbers) == len(rows) > 1
