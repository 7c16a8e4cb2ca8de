"""JSON records as chunks of tables: one table for each run of records in the same format."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from moodline.errors import MoodlineError
from moodline.options import Options
from moodline.sources import json_values, raw
from moodline.sources.ahead import Ahead
from moodline.sources.formats import ORDINARY, Format, recognise, value_at
from moodline.sources.limits import MAX_NESTING, check_cells, check_width
from moodline.sources.payloads import Event, Record, posts_in
from moodline.sources.raw import Origin, Raw, distinct_names, series, side_by_side

_DEPTH = 3
_NESTED = {dict, list}
_CELLS_A_ROW = 50
"""On average; a chunk of wider records has fewer."""


@dataclass
class _Run:
    """A table so far, and the records that wait to be its next chunk."""

    kind: Format = ORDINARY
    origin: Origin = field(default_factory=lambda: Origin("JSON"))
    keys: dict[str, None] = field(default_factory=dict)
    rows: list[Record] = field(default_factory=list)
    damaged: dict[int, int] = field(default_factory=dict)
    deletions: list[str] = field(default_factory=list)
    earlier_rows: int = 0

    def add(self, row: Record) -> None:
        if not row.keys() <= self.keys.keys():
            self.keys |= dict.fromkeys(row)
            check_width(len(self.keys))
        self.rows.append(row)

    def chunk(self, size: int) -> Raw:
        """`size` is the file's bytes so far."""
        self.earlier_rows += len(self.rows)
        check_cells(self.earlier_rows, len(self.keys), size)
        columns = [
            series([row.get(key) for row in self.rows]).alias(name)
            for key, name in zip(self.keys, distinct_names(list(self.keys)), strict=True)
        ]
        table = side_by_side(columns, len(self.rows))
        done = Raw(table, self.origin, self.kind, self.damaged, self.deletions)
        self.rows, self.damaged, self.deletions = [], {}, []
        return done


def read_json(stream: Ahead, options: Options) -> Iterator[Raw]:
    chosen = list(options.columns.values())
    run = first = _Run()
    by_keys: dict[tuple[str, ...], Format] = {}
    begun, first_broken = 0, None
    for line, record in _records(stream):
        size = len(run.rows) * max(1, len(run.keys) // _CELLS_A_ROW)
        if size >= raw.CHUNK_ROWS or stream.passed - begun > raw.CHUNK_BYTES:
            begun = stream.passed
            yield run.chunk(stream.passed)
        if isinstance(record, Event):
            first.origin.skipped["events that are not posts"] += 1
            first.origin.long_texts += [record.long_text] if record.long_text else []
            run.deletions += [record.deleted] if record.deleted else []
            continue
        row = None
        if record is not None:
            if (keys := tuple(record)) not in by_keys:
                by_keys[keys] = recognise(partial(_has, record))
            found = by_keys[keys]
            if found is not run.kind and found is not ORDINARY:
                if run.kind is not ORDINARY:
                    yield run.chunk(stream.passed)
                    run = _Run()
                run.kind = found
            kind = run.kind
            row = _flat(record, _DEPTH) if kind is ORDINARY else _picked(record, kind, chosen)
        if row is None or _is_too_deep(row):
            run.damaged[len(run.rows)], first_broken, row = line, first_broken or line, {}
        run.add(row)
    if first_broken and not first.keys:
        raise MoodlineError(f"The JSON on line {first_broken} is broken or cut off.")
    yield run.chunk(stream.passed)


def _records(stream: Ahead) -> Iterator[tuple[int, Record | Event | None]]:
    """None stands for a broken record."""
    for line, value in json_values.values(stream):
        try:
            for record in posts_in(value):
                yield line, record
        except MoodlineError:
            raise
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
            yield line, None


def _is_too_deep(row: Record) -> bool:
    level: Collection[object] = row.values()
    for _ in range(MAX_NESTING):
        if _NESTED.isdisjoint(map(type, level)):
            return False
        lists = (
            each.values() if isinstance(each, dict) else each
            for each in level
            if isinstance(each, dict | list)
        )
        level = [item for items in lists for item in items]
    return True


def _has(record: Record, path: str) -> bool:
    return path in record or value_at(record, path.split(".")) is not None


@cache
def _nested_paths(kind: Format, *chosen: str) -> list[tuple[str, list[str]]]:
    paths = [*chosen, *(path for paths in kind.roles.values() for path in paths)]
    return [(path, path.split(".")) for path in paths if "." in path]


def _picked(record: Record, kind: Format, chosen: list[str]) -> Record:
    """A known format's nested fields run to hundreds; only those that we use become columns."""
    row = {key: value for key, value in record.items() if type(value) not in (dict, list)}
    for path, steps in _nested_paths(kind, *chosen):
        if steps[0] in record and (value := value_at(record, steps)) is not None:
            row[path] = value
    return row


def _flat(record: Record, depth: int) -> Record:
    if not depth or dict not in map(type, record.values()):
        return record
    row: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            row |= {f"{key}.{inner}": item for inner, item in _flat(value, depth - 1).items()}
        else:
            row[key] = value
    return row
