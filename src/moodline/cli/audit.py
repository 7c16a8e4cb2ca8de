"""moodline audit"""

from pathlib import Path
from typing import Annotated, Any

import typer

import moodline
from moodline.cli import terminal
from moodline.cli.evaluate import LabelColumn, LabelMap
from moodline.cli.shared import AsJson, Files, with_options
from moodline.errors import how_to_install

_QUOTED = 200


@with_options
def audit(
    files: Files,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file for every row with a problem.")
    ] = None,
    model: Annotated[
        str | None, typer.Option("--model", "-m", help="The model that helps to find wrong labels.")
    ] = None,
    label_column: LabelColumn = None,
    label_map: LabelMap = None,
    top: Annotated[int, typer.Option(min=0, help="How many suspect labels to show.")] = 10,
    show_handles: Annotated[
        bool, typer.Option("--show-handles", help="Show handles and links in posts.")
    ] = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Check how far a labelled file can be trusted."""
    result = moodline.audit(
        files,
        model,
        label_column=label_column,
        label_map=label_map,
        top=top,
        output=output,
        show_handles=show_handles,
        **options,
    )
    if untested := result["origin"]["untested"]:
        terminal.notice(
            f"Warning: the labels were not tested against {' or '.join(untested)}. "
            + how_to_install("baselines")
        )
    if as_json:
        terminal.as_json(result)
    else:
        _print(result)


def _print(result: dict[str, Any]) -> None:
    left_out = f"; left out: {terminal.counted(result['left_out'])}" if result["left_out"] else ""
    terminal.say(f"Checked {result['n']:,} of {result['read']:,} rows{left_out}.")
    terminal.say()
    terminal.table(
        [name, f"{count:,}", f"{count / result['n']:.1%}"]
        for name, count in result["classes"].items()
    )
    terminal.say()
    for sentence in result["findings"]:
        terminal.say(f"- {sentence}")
    origin = result["origin"]
    passed = {
        "duplicates": not result["duplicates"],
        "conflicts": not result["conflicts"]["texts"],
        "leaks": len(result["leaks"]) > 1
        and not any(leak["rows"] for leak in result["leaks"].values()),
        "sign that a rule or a model made the labels": origin["agreement"]
        and not (origin["kind"] or origin["untested"]),
    }
    if clean := [name for name, is_clean in passed.items() if is_clean]:
        terminal.say(f"No {', no '.join(clean)}.")
    if result["suspects"]["rows"] is None:
        terminal.say("There are too few posts or classes to look for wrong labels.")
    for row in result["suspects"]["top"]:
        text = " ".join(row["text"].split())
        terminal.say()
        terminal.say(f"Row {row['row']:,} is labelled {row['label']}, but looks {row['likely']}:")
        terminal.say(f"  {text[:_QUOTED]}{'…' * (len(text) > _QUOTED)}")
