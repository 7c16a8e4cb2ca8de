"""What is said of how a table was read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import polars as pl

from moodline.errors import MoodlineError
from moodline.sources.formats import Format
from moodline.sources.raw import Origin

_LINES_NAMED = 10


@dataclass
class Source:
    """How one file, sheet or table was read. It goes into the report, so it quotes no cell."""

    name: str
    sha256: str | None
    format: str = ""
    rows: int = 0
    columns: dict[str, list[str]] = field(default_factory=dict)
    skipped: dict[str, int] = field(default_factory=dict)
    unreadable_lines: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass
class Loss:
    """The cells of a column that could not be taken over."""

    lost: int
    filled: int
    row: int | None
    """Of the first."""
    cell: str


@dataclass
class Conversion:
    """How a chunk was converted. All but the counts is the same for each chunk of a table."""

    kind: Format
    columns: dict[str, list[str]]
    table: pl.DataFrame
    """With no rows."""
    note: str
    losses: dict[str, Loss]
    garbled: int


def sum_up(
    source: Source, origin: Origin, chunks: Sequence[Conversion], sizes: Sequence[int]
) -> pl.DataFrame:
    """Fill in `source`, and give the user's other columns, with no rows."""
    first, lines = chunks[0], source.unreadable_lines
    name = first.kind.name
    source.format = f"{name} ({origin.container})" if name else origin.container
    source.rows = sum(sizes)
    source.columns = first.columns
    source.skipped = {what: count for what, count in sorted(origin.skipped.items()) if count}
    source.notes += [chunk.note for chunk in chunks if chunk.note][:1]
    source.problems += origin.problems
    if lines:
        where = ", ".join(map(str, lines[:_LINES_NAMED])) + ", ..." * (len(lines) > _LINES_NAMED)
        source.problems.append(f"broken or cut-off records: {len(lines):,} (line {where})")
    # A column stays among the user's if anything in it was not taken over.
    lossy = [role for role in first.losses if _report_losses(role, source, chunks, sizes)]
    if garbled := sum(chunk.garbled for chunk in chunks):
        source.problems.append(
            f"posts with a character that could not be decoded: {garbled:,} "
            "(for a text file, see --encoding)"
        )
    used = {
        name
        for role, names in source.columns.items()
        if role not in lossy
        for name in (names[:1] if role == "place" else names)
    }
    return first.table.drop(used, strict=False)


def _report_losses(
    role: str, source: Source, chunks: Sequence[Conversion], sizes: Sequence[int]
) -> bool:
    losses = [chunk.losses[role] for chunk in chunks]
    if not (lost := sum(loss.lost for loss in losses)):
        return False
    starts = accumulate(sizes, initial=0)
    row, cell = next(
        (start + loss.row, loss.cell)
        for start, loss in zip(starts, losses, strict=False)
        if loss.row is not None
    )
    name = source.columns[role][0]
    if role == "time" and lost > sum(loss.filled for loss in losses) / 2:
        raise MoodlineError(
            f"Most cells of {name!r}, such as {cell!r}, are not dates. "
            "Name another column with --time-column, or 'none'."
        )
    fault = "lost digits in a spreadsheet" if role == "id" else "could not be read"
    source.problems.append(
        f"cells of {name!r} that {fault}: {lost:,} (the first in row {row + 1:,})"
    )
    return True
