"""moodline label"""

from pathlib import Path
from typing import Annotated, Any

import typer

import moodline
from moodline.cli import terminal
from moodline.cli.shared import AsJson, with_options
from moodline.errors import MoodlineError


def _first(meaning: str, *names: str) -> Any:
    return typer.Option(*names, help=meaning, rich_help_panel="First labels")


def _page(meaning: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, help=meaning, rich_help_panel="The page", **limits)


def _instead(meaning: str, *names: str) -> Any:
    return typer.Option(*names, help=meaning, rich_help_panel="Instead of the page")


@with_options
def label(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder of labels.")],
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE...]", help="The posts. Needed only the first time."),
    ] = None,
    audit: Annotated[
        int | None,
        typer.Option(min=1, help="Label this many random posts blind, for analyze --audit."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="Who is labelling.")] = None,
    model: Annotated[
        str | None,
        _first("default, fast, vader, textblob, spanish or a model folder.", "--model", "-m"),
    ] = None,
    words: Annotated[Path | None, _first("Your own table of words and scores.")] = None,
    classes: Annotated[str | None, _first("2, 3 or 5, or names separated by commas.")] = None,
    thresholds: Annotated[
        str | None, _first("The scores between classes, from -1 to 1, as in -0.05,0.05.")
    ] = None,
    page_lang: Annotated[str | None, _page("en or es. The browser's if not given.")] = None,
    port: Annotated[int, _page("The port; 0 is any free one.", min=0, max=65535)] = 0,
    no_browser: Annotated[bool, _page("Only print the page's address.", "--no-browser")] = False,
    show_handles: Annotated[bool, _page("Show handles and links.", "--show-handles")] = False,
    export: Annotated[Path | None, _instead("Write the corpus for train to this file.")] = None,
    balance: Annotated[bool, _instead("Export as many posts of each class.", "--balance")] = False,
    reviewed_only: Annotated[
        bool, _instead("Export only people's labels.", "--reviewed-only")
    ] = False,
    keep_out: Annotated[
        list[Path] | None, _instead("Export no post of this folder's audit. Can be repeated.")
    ] = None,
    to_sheet: Annotated[Path | None, _instead("Write an .xlsx or .csv file to fill in.")] = None,
    from_sheet: Annotated[Path | None, _instead("Store the labels of a filled sheet.")] = None,
    status: Annotated[bool, _instead("Show progress and agreement.", "--status")] = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Label posts in your browser: an audit that corrects shares, or a corpus to train on."""
    from moodline.scoring.output import check_target

    if (balance or reviewed_only or keep_out) and not export:
        raise MoodlineError("--balance, --reviewed-only and --keep-out go with --export FILE.")
    if export:
        check_target(export, filter(None, [*(files or []), words, from_sheet]))
    labels = moodline.label(
        files or None,
        output,
        model,
        audit=audit,
        words=words,
        classes=classes,
        thresholds=_numbers(thresholds),
        **options,
    )
    wants_review = not (from_sheet or to_sheet) and (model or words or thresholds or classes)
    task = "audit" if audit else "review" if wants_review else None
    if from_sheet:
        counts = labels.from_sheet(from_sheet, name=name)
        terminal.notice(f"Rows of {from_sheet}: {terminal.counted(counts)}.")
    if to_sheet:
        sheet = labels.to_sheet(to_sheet, task, name=name, show_handles=show_handles)
        terminal.notice(
            f"Wrote {sheet.height:,} posts to {to_sheet}. "
            "Fill in the column label, then use --from-sheet."
        )
    if export:
        corpus = labels.export(
            export, balance=balance, reviewed_only=reviewed_only, keep_out=keep_out or ()
        )
        counted = [
            terminal.counted(dict(corpus[column].value_counts().sort(column).rows()))
            for column in ("label", "label_source")
        ]
        terminal.notice(f"Wrote {corpus.height:,} posts to {export}: {'; '.join(counted)}.")
    if not (from_sheet or to_sheet or export or status or as_json):
        labels.review(
            task,
            name=name,
            lang=page_lang,
            port=port,
            open_browser=not no_browser,
            show_handles=show_handles,
        )
    if as_json:
        terminal.as_json(labels.status())
    else:
        _print(labels.status(), output)


def _numbers(listed: str | None) -> list[float] | None:
    try:
        return None if listed is None else [float(part) for part in listed.split(",")]
    except ValueError:
        raise MoodlineError("Write --thresholds as -0.05,0.05.") from None


def _print(status: dict[str, Any], folder: Path) -> None:
    for purpose in ("audit", "review"):
        if not (task := status.get(purpose)):
            continue
        counts = {key: task[key] for key in ("skipped", "changed", "disputed") if task.get(key)}
        terminal.say(
            f"{purpose.title()}: {task['labelled']:,} of {task['posts']:,} posts labelled by people"
            + (f"; {terminal.counted(counts)}." if counts else ".")
        )
        if first := task.get("first_labels"):
            terminal.say(f"  First labels: {first['name']} ({first['source']})")
        if any(task["classes"].values()):
            terminal.say(f"  Classes: {terminal.counted(task['classes'])}")
        if task["people"]:
            terminal.say(f"  People: {terminal.counted(task['people'])}")
        if agreed := task["agreement"]:
            alpha = (
                "" if agreed["alpha"] is None else f", Krippendorff's alpha {agreed['alpha']:.2f}"
            )
            terminal.say(f"  Agreement: {agreed['share']:.0%} on {agreed['posts']:,} posts{alpha}")
        if purpose == "audit" and task["labelled"]:
            terminal.notice(f"For corrected shares, add --audit {folder} to moodline analyze.")
