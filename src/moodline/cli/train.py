"""moodline train"""

from pathlib import Path
from typing import Annotated, Any

import typer

import moodline
from moodline.cli import terminal
from moodline.cli.evaluate import print_quality
from moodline.cli.shared import METHODS, AsJson, Files, with_training_options

_TESTED_ON = {"test": "test posts", "folds": "posts, in folds", "val": "validation posts"}


@with_training_options
def train(
    files: Files,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    method: Annotated[str, typer.Option(help=METHODS)] = "small",
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Train a model on labelled posts. Run it again to resume."""
    manifest = moodline.train(files, method, output, **options).manifest
    if as_json:
        terminal.as_json(manifest)
        return
    training, quality = manifest["training"], manifest["quality"]
    print_quality(manifest["name"], quality, _TESTED_ON[training["tested_on"]])
    terminal.say()
    if folds := quality.get("folds"):
        mean, spread = (100 * folds["accuracy"][name] for name in ("mean", "sd"))
        terminal.say(f"Accuracy over {training['folds']} folds: {mean:.1f}, SD {spread:.1f}.")
    if int8 := training.get("int8"):
        terminal.say(
            f"Validation accuracy: {int8['before']:.1%} before int8 and {int8['after']:.1%} after; "
            f"{int8['same']:.1%} of labels are the same."
            + ("" if int8["kept"] else " That loses too much, so the full weights are kept.")
        )
    if built_in := quality.get("built_in"):
        where = "there" if built_in["n"] == quality["n"] else f"on {built_in['n']:,} of them"
        terminal.say(f"The built-in model's macro F1 {where}: {100 * built_in['macro_f1']:.1f}.")
        if quality["recommended"] == "default":
            terminal.say("This model did not beat it, so we recommend --model default.")
    terminal.say(f"Wrote {output}.")
