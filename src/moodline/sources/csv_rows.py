"""The rows of a CSV whose layout is known: quickly where they are regular, with care elsewhere."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from moodline.sources import raw
from moodline.sources.ahead import Ahead
from moodline.sources.csv_blocks import regular_records
from moodline.sources.csv_records import Lines, are_merged, read_record
from moodline.sources.limits import check_cells
from moodline.sources.raw import Origin, Raw

SEPARATORS = {",": "CSV", "\t": "TSV", ";": "CSV (semicolons)", "|": "CSV (bars)"}
_SPARE_CELLS = 4_000_000
"""The most in a chunk that its bytes do not account for."""


@dataclass
class Layout:
    separator: str
    names: list[str]
    lines_before: int
    """Lines above the first record: any title, and the header."""
    title_rows: int = 0

    @property
    def schema(self) -> dict[str, type[pl.String]]:
        return dict.fromkeys(self.names, pl.String)


def read_rows(stream: Ahead, layout: Layout, text_at: int) -> Iterator[Raw]:
    """Both ways read a regular row alike, so it does not matter where a chunk ends."""
    skipped = Counter({"title rows": layout.title_rows})
    origin = Origin(SEPARATORS[layout.separator], grid=True, skipped=skipped)
    line, rows, short, first_short = layout.lines_before, 0, 0, 0
    if not stream.peek(1):
        yield Raw(pl.DataFrame(schema=layout.schema), origin)
    while stream.peek(1):
        data = stream.peek(raw.CHUNK_BYTES)
        size, used = regular_records(data, layout.separator, len(layout.names))
        is_dense = size and used * len(layout.names) <= size + _SPARE_CELLS  # not blank lines
        table = _read_regular(memoryview(data)[:size], layout, text_at) if is_dense else None
        del data
        if table is not None:
            stream.skip(size)
            line += used
            yield Raw(table, origin)
            continue
        lines = Lines(stream, raw.CHUNK_BYTES // 4 + 1)
        table, damaged, ended_early, used = _read_irregular(lines, layout, text_at, skipped)
        stream.skip(lines.size(used))
        check_cells(rows := rows + table.height, table.width, stream.passed)
        if ended_early:
            short, first_short = short + len(ended_early), first_short or line + ended_early[0]
        yield Raw(table, origin, damaged={row: line + at for row, at in damaged.items()})
        line += used
    if short:
        origin.problems.append(
            f"{short:,} rows end early, the first on line {first_short}; "
            "their last cells are taken as empty"
        )


def _read_regular(block: memoryview, layout: Layout, text_at: int) -> pl.DataFrame | None:
    """Polars is fast, but defined only on regular rows."""
    # Polars takes the width from the first line, which may be blank.
    numbers = [str(number) for number in range(len(layout.names))]
    table = pl.read_csv(
        layout.separator.join(numbers).encode() + b"\n" + block,
        separator=layout.separator,
        schema=dict.fromkeys(numbers, pl.String),
        null_values="",
        encoding="utf8-lossy",
    )
    table.columns = layout.names
    return None if _may_be_merged(table, layout.separator, text_at) else table


def _may_be_merged(table: pl.DataFrame, separator: str, text_at: int) -> bool:
    texts = table.to_series(text_at)
    rows = texts.str.contains("\n", literal=True).arg_true()
    broken = texts.gather(rows)
    breaks, separators = (broken.str.count_matches(each, literal=True) for each in "\n" + separator)
    suspects = table[rows.filter(separators == breaks * (table.width - 1))]
    return any(
        are_merged([cell or "" for cell in row], separator, text_at) for row in suspects.rows()
    )


def _read_irregular(
    lines: Lines, layout: Layout, text_at: int, skipped: Counter[str]
) -> tuple[pl.DataFrame, dict[int, int], list[int], int]:
    """Read record by record, so that a broken one costs no other.

    Gives the table, the lines of its broken rows and of its short ones, and how many it took.
    """
    width, separator = len(layout.names), layout.separator
    rows: list[list[str]] = []
    damaged, short = {}, []
    at, stretch = 0, len(lines.texts)
    while at < stretch and len(rows) < min(raw.CHUNK_ROWS, _SPARE_CELLS // width):
        if not lines.texts[at].strip(" \r\n"):
            skipped["empty rows"] += 1
            at += 1
            continue
        cells, used = read_record(lines, at, separator, width, text_at)
        if cells and len(cells) == text_at + 1 < width and lines.has(at + used):
            # A line break in an unquoted text leaves two rows that make one together.
            rest, more = read_record(lines, at + used, separator, width, text_at)
            if rest and len(rest) > 1 and len(cells) + len(rest) - 1 == width:
                cells, used = [*cells[:-1], f"{cells[-1]}\n{rest[0]}", *rest[1:]], used + more
        cut_off = not lines.texts[at + used - 1].endswith(("\n", "\r"))
        if cells is None or (
            any(cells) and len(cells) < width and (cut_off or len(cells) <= text_at)
        ):
            damaged[len(rows)], cells = at + 1, []
        elif any(cells) and len(cells) < width:
            short.append(at + 1)
        rows.append(cells + [""] * (width - len(cells)))
        at += used
    table = pl.DataFrame(rows, schema=layout.schema, orient="row")
    return table.select(pl.all().replace("", None)), damaged, short, at
