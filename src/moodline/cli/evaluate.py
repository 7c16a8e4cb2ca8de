"""moodline evaluate"""

from typing import Annotated, Any

import typer

import moodline
from moodline.cli import terminal
from moodline.cli.shared import AsJson, Files, ModelName, with_options

LabelColumn = Annotated[str | None, typer.Option(help="The column of labels.")]
LabelMap = Annotated[
    str | None, typer.Option(help="What labels mean, as in 0=negative,1=neutral,2=positive.")
]

_NAMES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro F1",
    "macro_recall": "Macro recall",
    "macro_precision": "Macro precision",
    "roc_auc": "ROC AUC",
    "share_error": "Share error",
}


@with_options
def evaluate(
    files: Files,
    model: ModelName = "default",
    split: Annotated[
        str | None, typer.Option(help="Only the rows of this split, such as test.")
    ] = None,
    label_column: LabelColumn = None,
    label_map: LabelMap = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Measure a model against labelled posts."""
    result = moodline.evaluate(
        files, model, split=split, label_column=label_column, label_map=label_map, **options
    )
    if as_json:
        terminal.as_json(result)
    else:
        print_quality(result["model"], result)


def print_quality(model: str, result: dict[str, Any], posts: str = "posts") -> None:
    terminal.say(
        f"{model} on {result['n']:,} {posts}; "
        f"{result['declined']:,} declined, which count as errors."
    )
    if result.get("left_out"):
        terminal.say(f"Left out: {terminal.counted(result['left_out'])}.")
    terminal.say()
    overall = [
        [
            name,
            terminal.points(result[key]),
            " to ".join(map(terminal.points, result["intervals"][key] or [None])),
        ]
        for key, name in _NAMES.items()
    ]
    terminal.table([["", "%", "95% interval"], *overall])
    terminal.say()
    by_class = [
        [
            name,
            *(terminal.points(row[key]) for key in ("precision", "recall", "f1", "roc_auc")),
            f"{row['support']:,}",
        ]
        for name, row in result["per_class"].items()
    ]
    terminal.table([["", "Precision", "Recall", "F1", "ROC AUC", "Posts"], *by_class])
    terminal.say()
    matrix = result["confusion"]
    rows = [[name, *counts] for name, counts in zip(matrix["true"], matrix["counts"], strict=True)]
    terminal.table([["True \\ predicted", *matrix["predicted"]], *rows])
