"""The `moodline` command. Each command imports its work when it runs, so `--help` is instant."""

import atexit
import gc
import io
import logging
import sys
from typing import Annotated

import typer

from moodline._version import __version__
from moodline.cli import (
    analyze,
    audit,
    collect,
    compare,
    evaluate,
    explain,
    inspect,
    label,
    score,
    terminal,
    train,
)
from moodline.errors import MoodlineError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(analyze.analyze)
app.command()(score.score)
app.command()(explain.explain)
app.command()(label.label)
app.command()(audit.audit)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(compare.compare)
app.command()(inspect.inspect)
app.add_typer(collect.app, name="collect")


def _show_version(wanted: bool) -> None:
    if wanted:
        terminal.say(f"moodline {__version__}")
        raise typer.Exit


@app.callback()
def moodline(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Measure public mood from social-media posts: a file of posts in, a report out."""


def main() -> None:
    atexit.register(gc.freeze)  # a last search for garbage would take a tenth of a second
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log = logging.getLogger("moodline")
    log.setLevel(logging.INFO)
    log.handlers = [terminal.Notices()]
    try:
        # The reader expands patterns itself, and a * in any other argument is not about files.
        app(prog_name="moodline", windows_expand_args=False)
    except (MoodlineError, OSError) as error:
        terminal.notice(f"Error: {error}")
        sys.exit(1)
