"""Read the small tables of labelling: sheets, audits and word lists. They need no post's text."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation.labels import as_classes
from moodline.options import Options
from moodline.sources import files
from moodline.sources.columns import find
from moodline.sources.filler import without_filler
from moodline.sources.frames import read_frame
from moodline.sources.raw import Raw

SKIPS = ["skip", "skipped", "omitir", "saltar", "?"]


def read_table(
    source: object, headings: Sequence[str], encoding: str | None = None
) -> pl.DataFrame:
    """A file or a pandas or Polars table. One of the `headings`, if any, marks the header row."""
    if not isinstance(source, str | PathLike):
        return read_frame(source).table
    path = Path(source).expanduser()
    if not path.is_file():
        raise MoodlineError(f"There is no file {path}.")
    try:
        readings = (_records(path, heading, encoding) for heading in headings)
        headed = (raws for raws in readings if find(raws[0].table, list(headings)))
        found = next(headed, None) or _records(path, headings[0], encoding)
    except MoodlineError as error:
        raise MoodlineError(f"{path.name}: {error}") from None
    if broken := [line for raw in found for line in raw.damaged.values()]:
        raise MoodlineError(f"{path.name}: the record on line {broken[0]:,} is broken or cut off.")
    return pl.concat([without_filler(raw)[0] for raw in found], how="diagonal_relaxed")


def _records(path: Path, heading: str, encoding: str | None) -> list[Raw]:
    # Plain text is a table here too, and not a post on each line.
    name = f"{path.name}.csv" if path.suffix.lower() in ("", ".txt") else path.name
    options = Options(text_column=heading, encoding=encoding)
    found = [raw for _, raw in files.records(name, path.read_bytes(), options)]
    if not found:
        raise MoodlineError("It is empty.")
    return found


def cells(table: pl.DataFrame, column: str | None) -> pl.Series:
    """A column as trimmed text, null where it is blank or the table has no such column.

    The apostrophe that keeps a spreadsheet from seeing a formula is taken off.
    """
    if column is None:
        return pl.Series(dtype=pl.String).clear(table.height)
    text = table[column].cast(pl.String).str.normalize("NFC").str.strip_chars()
    return text.str.replace(r"^'([=+\-@])", "$1").replace("", None)


def as_answers(written: pl.Series, names: pl.Series, classes: list[str]) -> pl.DataFrame:
    """Each cell's `label`, from any spelling of a class, and whether it says `skipped`.

    A fault is reported with its row's name.
    """
    # A class wins over a word for a skip or a gap: beside "Favor", "None" is an answer.
    lower, known = written.str.to_lowercase(), {name.lower(): name for name in classes}
    skipped = lower.is_in([word for word in SKIPS if word not in known]).fill_null(False)
    spelled = lower.replace_strict(known, default=None, return_dtype=pl.String)
    written = written.zip_with(written.is_in(classes).fill_null(False), spelled.fill_null(written))
    written = written.set(skipped, None)
    try:
        return pl.DataFrame({"label": as_classes(written, tuple(classes), {}), "skipped": skipped})
    except MoodlineError:
        for cell in written.drop_nulls().unique(maintain_order=True):
            try:
                as_classes(pl.Series([cell]), tuple(classes), {})
            except MoodlineError:
                raise MoodlineError(
                    f"The label {cell[:30]!r} of {names.filter(written == cell)[0][:40]} is not "
                    f"one of: {', '.join(classes)}, skip."
                ) from None
        raise
