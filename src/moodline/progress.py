"""A progress bar on standard error, shown in terminals and notebooks only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console


@cache
def _console() -> "Console":
    """One for all bars, so that Rich can show one inside another."""
    from rich.console import Console

    return Console(stderr=True)


@contextmanager
def progress(
    description: str, total: int | None, show: bool = True
) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances the bar."""
    in_notebook = "ipykernel" in sys.modules and find_spec("ipywidgets")  # Rich warns without it
    if not (show and (in_notebook or (sys.stderr and sys.stderr.isatty()))):
        yield lambda done: None
        return
    # Rich is slow to import, and a script has no use for it.
    from rich.progress import MofNCompleteColumn, Progress

    console = _console()
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not (console.is_terminal or console.is_jupyter),
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.advance(task, done)


def duration(seconds: float) -> str:
    if seconds < 50:
        return "under a minute"
    minutes = round(seconds / 60)
    if minutes < 100:
        return f"about {minutes} minute{'s' * (minutes > 1)}"
    return f"about {minutes / 60:.1f} hours"
