"""moodline analyze"""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from moodline.cli import terminal
from moodline.cli.shared import Files, ModelName, with_options
from moodline.options import Options
from moodline.study.settings import Settings

_again = partial(typer.Option, rich_help_panel="Running again")


@partial(with_options, kinds=(Settings, Options))
def analyze(
    files: Files,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    model: ModelName = "",
    follow: Annotated[
        bool, _again("--follow", help="Update the report as the files grow, until Ctrl-C.")
    ] = False,
    every: Annotated[
        float, _again(help="With --follow: how often to look.", metavar="SECONDS")
    ] = 10,
    **options: Any,
) -> None:
    """Score the posts and write a report, with its tables.

    Posts that `score`, or an earlier run to this folder, has scored are not scored again. Without
    --model, it uses the model that scored the posts, or else default.
    """
    from moodline import analysis
    from moodline.report.sections import Sections
    from moodline.results import REPORT

    options |= {"output": output, "margin": round(options["margin"] / 100, 10)}
    for study in (
        analysis.follow(files, model or None, every=every, **options)
        if follow
        else [analysis.analyze(files, model or None, **options)]
    ):
        terminal.notice(terminal.ledger(study.summary["ledger"]))
        terminal.say(study.answer)
        if options["audit"]:
            terminal.say(" ".join(Sections(study.summary, study.tables).audit.said()))
        terminal.say(f"Report: {output / REPORT}")
