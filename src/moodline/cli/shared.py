"""The arguments and options that mean the same on every command."""

import dataclasses
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from moodline.options import DateOrder, Options
from moodline.training.settings import Settings

Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="Files, folders or patterns; - is standard input."),
]
ModelName = Annotated[
    str,
    typer.Option(
        "--model",
        "-m",
        help="default, fast, vader, textblob, a model folder, or a Hugging Face owner/name.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
METHODS = (
    "Classical: gaussian-nb, naive-bayes, logistic, svm, sgd, tree, forest, xgboost. "
    "Networks: mlp, cnn, lstm, gru, bilstm, bilstm-attention. "
    "Encoders: small, sentence-encoder, bert, tlft-bert."
)

Command = Callable[..., None]
_PLAIN_TYPES = (bool, int, float, int | None, DateOrder | None)


def with_options(command: Command, kinds: tuple[type, ...] = (Options,)) -> Command:
    """Show Typer the command's `**options` as one option for each field of `kinds`."""
    signature = inspect.signature(command)
    parameters = [each for each in signature.parameters.values() if each.name != "options"]
    for field in (field for kind in kinds for field in dataclasses.fields(kind)):
        option = typer.Option(
            "--" + field.name.replace("_", "-"),
            help=field.metadata["help"],
            rich_help_panel=field.metadata["group"],
        )
        typed = field.type if field.type in _PLAIN_TYPES else str | None
        annotation = Annotated[typed, option]  # type: ignore[valid-type]
        command.__annotations__[field.name] = annotation
        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters.append(
            inspect.Parameter(field.name, keyword, default=field.default, annotation=annotation)
        )
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return command


def with_training_options(command: Command) -> Command:
    return with_options(command, (Settings, Options))
