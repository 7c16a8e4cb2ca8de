"""Objects that sit in a table's cells, as pandas leaves them and as it writes them to a file."""

import ast
import json
from contextlib import suppress
from functools import cache
from typing import Any

import polars as pl

from moodline.sources.formats import FORMATS, USUAL, value_at
from moodline.sources.payloads import REFERENCES, with_original
from moodline.sources.raw import series, side_by_side

_PATHS = {
    path: path.split(".")
    for roles in (USUAL, *(known.roles for known in FORMATS))
    for paths in roles.values()
    for path in paths
    if "." in path
}
_OUTER = {steps[0] for steps in _PATHS.values()} | set(REFERENCES)


def inner_fields(table: pl.DataFrame) -> pl.DataFrame:
    """A column for each field that a format uses and such an object holds."""
    parse = cache(_parse)
    objects = {
        column.name: [parse(cell) if isinstance(cell, str) else cell for cell in column.to_list()]
        for column in table
        if column.name in _OUTER and _holds_objects(column)
    }
    rows = [
        with_original(dict(zip(objects, row, strict=True)), {})
        for row in zip(*objects.values(), strict=True)
    ]
    present = {key for row in rows for key in row}
    found = (
        series([value_at(row, steps) for row in rows]).alias(path)
        for path, steps in _PATHS.items()
        if steps[0] in present and path not in table.columns
    )
    return side_by_side([column for column in found if column.count()], table.height)


def _holds_objects(column: pl.Series) -> bool:
    if column.dtype == pl.String:
        return (column.str.starts_with("{") | column.str.starts_with("[{")).any()
    return column.dtype == pl.List


def _parse(cell: str) -> Any:
    """JSON, or Python source of which only the plain values are taken. Nothing is run."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
        return _plain(ast.parse(cell, mode="eval").body)
    return None


def _plain(node: ast.expr | None) -> Any:
    if isinstance(node, ast.Dict):
        return {
            str(_plain(key)): _plain(value)
            for key, value in zip(node.keys, node.values, strict=True)
        }
    if isinstance(node, ast.List):
        return [_plain(item) for item in node.elts]
    return node.value if isinstance(node, ast.Constant) else None
