"""moodline compare"""

from pathlib import Path
from typing import Annotated, Any

import typer

import moodline
from moodline.cli import terminal
from moodline.cli.shared import METHODS, AsJson, Files, with_training_options

_HELP = (
    "With commas, or 'all'. By default, those that download nothing. "
    f"Finished models, such as vader, can join. {METHODS}"
)


@with_training_options
def compare(
    files: Files,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")] = Path(
        "comparison"
    ),
    methods: Annotated[str | None, typer.Option(help=_HELP)] = None,
    report_lang: Annotated[str, typer.Option(help="The page's language: en or es.")] = "en",
    show_handles: Annotated[bool, typer.Option("--show-handles", help="Keep handles.")] = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Train several methods on one split, and compare them. Run it again to resume."""
    found = moodline.compare(
        files, methods, output, report_lang=report_lang, show_handles=show_handles, **options
    )
    if as_json:
        terminal.as_json(found.summary)
        return
    rows = [
        [
            row["method"],
            terminal.points(row["accuracy"]),
            f"{terminal.points(row['low'])} to {terminal.points(row['high'])}",
            terminal.points(row["macro_f1"]),
            "-" if row["training_seconds"] is None else f"{row['training_seconds']:,.0f}",
            f"{row['posts_per_second']:,.0f}",
        ]
        for row in found.summary["methods"]
    ]
    terminal.table([["", "Accuracy", "95% interval", "Macro F1", "Training, s", "Posts/s"], *rows])
    terminal.say()
    for name, reason in found.summary["failures"].items():
        terminal.say(f"{name} failed: {reason}")
    terminal.say(f"{found.answer} Wrote {output / 'comparison.html'}.")
