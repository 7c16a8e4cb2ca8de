"""The main job: posts in, a study out."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from moodline._version import __version__
from moodline.labelling.audits import AuditInput
from moodline.models.loading import ModelChoice, load
from moodline.models.protocol import Model
from moodline.options import Options
from moodline.report.answer import answer
from moodline.report.methods import methods
from moodline.report.page import framed, render
from moodline.report.sections import Sections
from moodline.report.wording import Wording
from moodline.results import FORMAT, save_results
from moodline.scoring.scorer import score_collection
from moodline.scoring.selection import select
from moodline.sources.reading import Input, OneInput
from moodline.study import breakdown
from moodline.study.request import Models, Request
from moodline.study.study import tabulate


@dataclass(frozen=True, repr=False)
class Study:
    """The scored posts, and all that was computed from them."""

    posts: pl.DataFrame
    tables: dict[str, pl.DataFrame]
    summary: dict[str, Any]
    inputs: list[Path] = field(default_factory=list)

    @property
    def answer(self) -> str:
        """The report's opening sentences."""
        return " ".join(answer(self.summary))

    @property
    def findings(self) -> list[str]:
        """The report's further findings."""
        return [sentence for _, sentence in Sections(self.summary, self.tables).findings()]

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return methods(self.summary, self.tables)

    def html(self) -> str:
        return render(self.summary, self.tables)

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write report.html, posts.parquet, summary.json and tables/. Returns the report's path."""
        summary = json.dumps(self.summary, indent=2, ensure_ascii=False, allow_nan=False)
        return save_results(
            Path(folder), self.html(), summary, self.posts, self.tables, self.inputs
        )

    def __repr__(self) -> str:
        return f"<Study: {self.answer}>"

    def _repr_html_(self) -> str:
        return framed(self.html())


def analyze(
    source: Input,
    model: ModelChoice = "default",
    *,
    title: str | None = None,
    report_lang: str = "en",
    show_handles: bool = False,
    audit: "AuditInput | None" = None,
    margin: float = 0.03,
    aspects: Any = None,
    by: str | Sequence[str] | None = None,
    also: "Models | None" = None,
    events: "OneInput | None" = None,
    series: "OneInput | None" = None,
    topics: int | None = None,
    off_topic: str | Sequence[str] | None = None,
    set_aside: bool = False,
    range_width: int | None = None,
    **options: Any,
) -> Study:
    """Read, score and tabulate. `options` are the fields of `Options`.

    `audit` corrects the shares, and `margin` is the one to plan its size for: 0.03 is ±3 points.
    `aspects` is "covid", a TOML file, or names with their terms. `by` names columns to compare
    groups by, and `also` further models, such as for stance. `set_aside` leaves out flagged posts.
    """
    settings = Options(**options)
    Wording(report_lang)
    request = Request(
        load(model),
        settings,
        lang=report_lang,
        show_handles=show_handles,
        audit=audit,
        margin=margin,
        aspects=aspects,
        by=by,
        also=also,
        events=events,
        series=series,
        topics=topics,
        off_topic=off_topic,
        set_aside=set_aside,
        range_width=range_width,
    )
    collection = select(source, settings)
    request.check(collection.posts)
    columns = {name: breakdown.column(collection, name) for name in request.by}
    scored = score_collection(collection, request.model)
    ours = scored.width - collection.others.width
    work = tabulate(scored[:, :ours], request, columns)
    summary = {
        "format": FORMAT,
        "moodline": __version__,
        "title": title,
        "report_lang": report_lang,
        **work.facts,
        "model": _described(request.model),
        "other_models": {name: _described(each) for name, each in request.also.items()},
        "settings": settings.changed() | request.settings,
        "inputs": [asdict(source) for source in collection.sources],
        "tables": list(work.tables),
    }
    posts = _with_columns(work.scored.hstack(scored[:, ours:]), work.columns)
    return Study(posts, work.tables, summary, collection.paths + request.paths)


def _described(model: Model) -> dict[str, Any]:
    return {"name": model.name, "version": model.version, "classes": list(model.classes)}


def _with_columns(posts: pl.DataFrame, columns: list[pl.Series]) -> pl.DataFrame:
    """A user's own `topic` or `country` keeps its name, and ours becomes `topic_found`."""
    for column in columns:
        name = column.name
        while name.lower() in map(str.lower, posts.columns):
            name += "_found"
        posts = posts.with_columns(column.alias(name))
    return posts
