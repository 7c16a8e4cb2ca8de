"""A table as Markdown or LaTeX. Whatever a cell holds stays text."""

import re

import polars as pl

_LATEX = {mark: "\\" + mark for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a row's end, these two would be read as part of it
    "*": "{*}",
}


def _spelled(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3f}"
    return "" if value is None else re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", str(value))


def _cells(table: pl.DataFrame) -> list[list[str]]:
    header = [name.replace("_", " ") for name in table.columns]
    return [header, *([_spelled(value) for value in row] for row in table.iter_rows())]


def markdown(table: pl.DataFrame) -> str:
    header, *rows = (
        [re.sub(r"([\\`*_\[\]<>|&~$!#])", r"\\\1", cell) for cell in row] for row in _cells(table)
    )
    rule = ["---:" if dtype.is_numeric() else "---" for dtype in table.dtypes]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def latex(table: pl.DataFrame) -> str:
    header, *rows = (
        " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in row) + r" \\"
        for row in _cells(table)
    )
    columns = "".join(
        "p{6cm}" if name == "text" else "r" if dtype.is_numeric() else "l"
        for name, dtype in table.schema.items()
    )
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}", ""])
