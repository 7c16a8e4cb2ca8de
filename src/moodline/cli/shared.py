"""The arguments and options that mean the same on every command."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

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
_HOW_IT_RUNS = {
    "device": "cpu, gpu, cuda:1 or mps. Without it, only a Hugging Face model takes a GPU.",
    "precision": "For a Hugging Face model: int8 is the fastest on a CPU, float32 the most exact.",
}
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
METHODS = (
    "Classical: gaussian-nb, naive-bayes, logistic, svm, sgd, tree, forest, xgboost. "
    "Networks: mlp, cnn, lstm, gru, bilstm, bilstm-attention. "
    "Encoders: small, sentence-encoder, bert, tlft-bert."
)

Command = Callable[..., None]
_PLAIN_TYPES = (bool, int, float, int | None, DateOrder | None)
_LIST = str | list[str] | None  # given with commas, or more than once


def with_options(command: Command, kinds: tuple[type, ...] = (Options,)) -> Command:
    """Show Typer the command's `**options` as one option for each field of `kinds`.

    A command that takes a `ModelName` also gets `--device` and `--precision`, within its `model`.
    """
    fields = [field for kind in kinds for field in dataclasses.fields(kind)]
    lists = [each.name for each in fields if each.type == _LIST and "type" not in each.metadata]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        given |= {name: ",".join(given[name]) if given[name] else None for name in lists}
        how = {name: given.pop(name) for name in running}
        if any(how.values()):
            from moodline.models.loading import Choice

            given["model"] = Choice(given["model"] or "default", **how)
        command(**given)

    signature = inspect.signature(command)
    parameters = [each for each in signature.parameters.values() if each.name != "options"]

    def add(name: str, typed: Any, default: Any, **shown: Any) -> None:
        option = typer.Option("--" + name.replace("_", "-"), **shown)
        run.__annotations__[name] = annotation = Annotated[typed, option]
        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter(name, keyword, default=default, annotation=annotation))

    running = _HOW_IT_RUNS if command.__annotations__.get("model") == ModelName else {}
    for name, meaning in running.items():
        add(name, str | None, None, help=meaning)
    for field in fields:
        about, typed = field.metadata, field.type if field.type in _PLAIN_TYPES else str | None
        add(
            field.name,
            list[str] | None if field.name in lists else about.get("type") or typed,
            about.get("default", field.default),
            help=about["help"],
            rich_help_panel=about["group"],
            metavar=about.get("metavar"),
        )
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return run


def with_training_options(command: Command) -> Command:
    return with_options(command, (Settings, Options))
