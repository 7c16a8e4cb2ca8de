"""moodline score"""

from typing import Annotated, Any

import typer

import moodline
from moodline.cli import terminal
from moodline.cli.shared import ModelName, with_options


@with_options
def score(
    # Not paths, which would lose the second slash of s3://.
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...",
            help="Files, folders or patterns, here or in object storage; - is standard input.",
        ),
    ],
    output: Annotated[str, typer.Option("--output", "-o", help="A .parquet, .csv or .jsonl file.")],
    model: ModelName = "default",
    engine: Annotated[
        str, typer.Option(help="local, or ray for the cluster that RAY_ADDRESS names.")
    ] = "local",
    **options: Any,
) -> None:
    """Give each post a label and probabilities, with no report. Run it again to resume."""
    ledger = moodline.score_file(files, output, model, engine=engine, **options)
    terminal.say(f"{terminal.ledger(ledger)} Wrote {output}.")
