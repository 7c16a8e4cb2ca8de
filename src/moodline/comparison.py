"""Labelled posts in, a comparison of methods out."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from moodline._version import __version__
from moodline.errors import MoodlineError
from moodline.models.protocol import Model
from moodline.options import divide
from moodline.report.comparison import page, typeset
from moodline.report.page import framed
from moodline.scoring.output import check_not_input, write_table
from moodline.scoring.replacing import replacing
from moodline.sources.reading import Input, expanded
from moodline.study.typical import quoted
from moodline.training.contest import entries, run_contest, with_built_in
from moodline.training.experiment import WORK, Experiment
from moodline.training.settings import Settings
from moodline.training.tables import tabulate, training_of
from moodline.training.trained import Trained

FORMAT = 1
PAGE, SUMMARY, MODELS, TABLES = "comparison.html", "comparison.json", "models", "tables"
FOLDS = ".moodline-folds"
_CURVES = ("roc", "calibration", "learning")


@dataclass(frozen=True, repr=False)
class Comparison:
    models: dict[str, Model]
    tables: dict[str, pl.DataFrame]
    summary: dict[str, Any]
    inputs: list[Path] = field(default_factory=list)

    @property
    def table(self) -> pl.DataFrame:
        """A row for each method, the most accurate first."""
        return self.tables["methods"]

    @property
    def answer(self) -> str:
        return page.answer(self.summary, self.table)

    def html(self) -> str:
        return page.render(self.summary, self.tables)

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write comparison.html, comparison.json, tables/ and models/. Returns the page's path."""
        target = Path(folder).expanduser()
        _check_folder(target, self.inputs)
        self._write(target)
        for name, model in self.models.items():
            if isinstance(model, Trained) and name in self.summary["folders"]:
                model.save(target / MODELS / self.summary["folders"][name])
        return target / PAGE

    def _write(self, folder: Path) -> None:
        """All but the models."""
        summary = json.dumps(self.summary, indent=2, ensure_ascii=False)
        texts = {SUMMARY: summary + "\n", PAGE: self.html()}
        with replacing(folder, SUMMARY) as stage:
            for name, table in self.tables.items():
                write_table(table, stage / TABLES / f"{name}.csv")
                if name not in _CURVES:
                    texts[f"{TABLES}/{name}.md"] = typeset.markdown(table)
                    texts[f"{TABLES}/{name}.tex"] = typeset.latex(table)
            for name, text in texts.items():
                (stage / name).write_text(text, "utf-8", "replace")

    def __repr__(self) -> str:
        return f"<Comparison: {self.answer}>"

    def _repr_html_(self) -> str:
        return framed(self.html())


def _check_folder(folder: Path, inputs: list[Path]) -> None:
    """Refuse a folder that holds anything but an earlier comparison, whole or interrupted."""
    if folder.is_file():
        raise MoodlineError(f"{folder} is a file. The output of compare is a folder.")
    found = {file.name for file in folder.glob("[!.]*")}
    was_interrupted = (folder / WORK).is_dir() and found == {MODELS}
    if found and not (was_interrupted or _holds_comparison(folder)):
        raise MoodlineError(f"{folder} is not empty and holds no comparison. Choose a new folder.")
    for table in folder.glob(f"{TABLES}/*"):
        check_not_input(table, inputs)


def _holds_comparison(folder: Path) -> bool:
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
        is_newer = summary["moodline"] and summary["format"] > FORMAT
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return False
    if is_newer:
        raise MoodlineError(
            f"A newer moodline wrote {folder} (format {summary['format']}). "
            "Upgrade, or choose a new folder."
        )
    return True


def compare(
    source: Input,
    methods: str | Sequence[str] | None = None,
    output: str | PathLike[str] | None = None,
    *,
    report_lang: str = "en",
    show_handles: bool = False,
    **given: Any,
) -> Comparison:
    """Train each method on the same split, and set them side by side.

    `methods` may also name finished models. With `output`, the comparison is saved there, and an
    interrupted one resumes. `given` are the fields of `Settings` and of `Options`.
    """
    settings, options = divide(Settings, given)
    page.wording(report_lang)
    listed, sources = entries(methods, settings), (source, settings.test, settings.unlabelled)
    inputs = [item for each in sources for item in expanded(each) if isinstance(item, Path)]
    folder = None if output is None else Path(output).expanduser()
    if folder:
        _check_folder(folder, inputs)
    experiment = Experiment.prepare(source, settings, options)
    listed = listed if methods else with_built_in(listed, experiment)
    classes, posts = experiment.learner.corpus.classes, experiment.tested

    with experiment.resumable(folder, FOLDS) as resumable:
        contest = run_contest(listed, resumable, folder and folder / MODELS)
        tables = tabulate(contest.outcomes, posts, classes)
        tables["mistakes"] = tables["mistakes"].with_columns(quoted(pl.col("text"), show_handles))
        summary = {
            "format": FORMAT,
            "moodline": __version__,
            "report_lang": report_lang,
            "classes": list(classes),
            "seed": settings.seed,
            "tested": posts.height,
            **experiment.about,
            "methods": tables["methods"].to_dicts(),
            "failures": contest.failures,
            "folders": contest.folders,
            "training": {name: training_of(each) for name, each in contest.outcomes.items()},
        }
        models = {name: outcome.model for name, outcome in contest.outcomes.items()}
        comparison = Comparison(models, tables, summary, inputs)
        if folder:
            comparison._write(folder)
    return comparison
