"""moodline analyze"""

from pathlib import Path
from typing import Annotated, Any

import typer

import moodline
from moodline.cli import terminal
from moodline.cli.shared import Files, ModelName, with_options


def _option(meaning: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=meaning, metavar=metavar, rich_help_panel="What to study")


@with_options
def analyze(
    files: Files,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    model: ModelName = "default",
    title: Annotated[str | None, typer.Option(help="What the posts are about.")] = None,
    report_lang: Annotated[str, typer.Option(help="The report's language: en or es.")] = "en",
    show_handles: Annotated[
        bool, typer.Option("--show-handles", help="Show authors, handles and links in the report.")
    ] = False,
    audit: Annotated[
        Path | None, _option("Correct the shares with labels from `label --audit`.", "LABELS")
    ] = None,
    margin: Annotated[
        float, _option("With --audit: say how many labels this margin needs.", "POINTS")
    ] = 3,
    aspects: Annotated[
        str | None, _option("The mood towards listed things: covid, or a TOML file.", "LIST")
    ] = None,
    by: Annotated[
        list[str] | None, _option("Compare the groups in a column. Can be repeated.", "COLUMN")
    ] = None,
    also: Annotated[
        list[str] | None, _option("A further model, as for stance. Can be repeated.", "MODEL")
    ] = None,
    events: Annotated[
        Path | None, _option("Dates to mark, and to compare before with after.", "FILE")
    ] = None,
    series: Annotated[
        Path | None, _option("Dated numbers, such as cases, to draw beside the mood.", "FILE")
    ] = None,
    topics: Annotated[int | None, _option("How many topics to look for.", "N")] = None,
    off_topic: Annotated[
        str | None, _option("Also flag posts with these words, separated by commas.", "WORDS")
    ] = None,
    set_aside: Annotated[
        bool, _option("Leave out adverts, copy-paste and off-topic posts.", None, "--set-aside")
    ] = False,
    range_width: Annotated[
        int | None, _option("The width of the ranges of likes, reposts and replies.", "N")
    ] = None,
    **options: Any,
) -> None:
    """Score the posts and write a report, with its tables."""
    from moodline.report.sections import Sections
    from moodline.results import earlier_files

    earlier_files(output)
    study = moodline.analyze(
        files,
        model,
        title=title,
        report_lang=report_lang,
        show_handles=show_handles,
        audit=audit,
        margin=round(margin / 100, 10),
        aspects=aspects,
        by=by,
        also=also,
        events=events,
        series=series,
        topics=topics,
        off_topic=off_topic,
        set_aside=set_aside,
        range_width=range_width,
        **options,
    )
    report = study.save(output)
    terminal.notice(terminal.ledger(study.summary["ledger"]))
    terminal.say(study.answer)
    if audit:
        terminal.say(" ".join(Sections(study.summary, study.tables).audit.said()))
    terminal.say(f"Report: {report}")
