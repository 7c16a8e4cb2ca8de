"""A spreadsheet's rows that are not records: empty ones, repeated headers and totals."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from moodline.sources.raw import Raw

_TOTAL = re.compile(r"(?:grand )?(?:totals?|totales|total general|sum|suma):?", re.IGNORECASE)


def only_records(chunks: Iterable[Raw]) -> Iterator[Raw]:
    """A table's chunks without their filler, which is counted in its origin's `skipped`."""
    held = None  # a chunk that ends in totals, unless more records follow
    for raw in chunks:
        if raw.origin.grid and raw.table.height:
            raw = _without_gaps(raw)
        if held and raw.table.height:
            yield held
            held = None
        if raw.origin.grid and raw.table.height and _is_totals(raw.table.row(-1)):
            held = raw
        else:
            yield raw
    if held:
        held.origin.skipped["rows of totals"] += 1
        yield replace(held, table=held.table[:-1])


def without_filler(raw: Raw) -> tuple[pl.DataFrame, list[int]]:
    """The records of a table that is in one chunk, and which of them are damaged."""
    [records] = only_records([raw])
    return records.table, list(records.damaged)


def _without_gaps(raw: Raw) -> Raw:
    table = raw.table
    none = pl.repeat(False, table.height, eager=True)
    damaged = none.clone().scatter(list(raw.damaged), True)
    named = [name for name in table.columns if not name.startswith("column_")]
    empty, heading = ~damaged, ~damaged if len(named) > 1 else none
    for column in table:
        if empty.any():
            empty = empty & (column.str.strip_chars() == "").fill_null(True)
        if heading.any() and column.name in named:
            heading = heading & column.eq_missing(column.name)
    kinds = {"empty rows": empty, "repeated headers": heading}
    raw.origin.skipped.update({kind: int(rows.sum()) for kind, rows in kinds.items()})
    kept = ~(empty | heading)
    lines = dict(zip(damaged.filter(kept).arg_true(), raw.damaged.values(), strict=True))
    return replace(raw, table=table.filter(kept), damaged=lines)


def _is_totals(row: tuple[str | None, ...]) -> bool:
    words = [cell.strip() for cell in row if cell and any(map(str.isalpha, cell))]
    return None in row and len(words) == 1 and _TOTAL.fullmatch(words[0]) is not None
