"""The folder that `analyze` writes."""

import json
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from moodline.errors import MoodlineError
from moodline.scoring.output import check_not_input, staging, write_table

FORMAT = 1
REPORT, POSTS, SUMMARY = "report.html", "posts.parquet", "summary.json"


def earlier_files(folder: Path) -> list[Path]:
    """The files of the study that is in the folder. Refuses a folder that holds something else."""
    if folder.is_file():
        raise MoodlineError(f"{folder} is a file. The output of analyze is a folder.")
    if not folder.exists() or all(file.name.startswith(".") for file in folder.iterdir()):
        return []
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
        ours = [folder / "tables" / f"{Path(name).name}.csv" for name in summary["tables"]]
        if summary["moodline"] and summary["format"] > FORMAT:
            raise MoodlineError(
                f"A newer moodline wrote {folder}. Upgrade, or choose a new folder."
            )
        if summary["moodline"]:
            return [folder / REPORT, folder / POSTS, folder / SUMMARY, *ours]
    except MoodlineError:
        raise
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        pass
    raise MoodlineError(f"{folder} is not empty and holds no earlier study. Choose a new folder.")


def save_results(
    folder: Path,
    report: str,
    summary: str,
    posts: pl.DataFrame,
    tables: dict[str, pl.DataFrame],
    inputs: Iterable[Path],
) -> Path:
    """Replace an earlier study's files only once all the new ones are written."""
    earlier = earlier_files(folder)
    for file in earlier:
        check_not_input(file, inputs)
    files = {POSTS: posts} | {f"tables/{name}.csv": table for name, table in tables.items()}
    for file in filter(Path.exists, {folder / name for name in files} - set(earlier)):
        raise MoodlineError(
            f"{file} is not from the earlier study. Move it, or choose a new folder."
        )
    with staging(folder) as stage:
        for name, table in files.items():
            write_table(table, stage / name)
        # A title or a file's name can hold bytes that are no characters.
        (stage / REPORT).write_text(report, "utf-8", "replace")
        (stage / SUMMARY).write_text(summary + "\n", "utf-8", "replace")
        written = [SUMMARY, *files, REPORT]
        (folder / "tables").mkdir(exist_ok=True)
        # A table that is open in Excel cannot be replaced; find out before replacing any.
        for file in filter(Path.exists, earlier):
            file.open("r+b").close()
        for name in written:
            (stage / name).replace(folder / name)
    for file in set(earlier) - {folder / name for name in written}:
        file.unlink(missing_ok=True)
    return folder / REPORT
