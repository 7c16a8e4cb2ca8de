"""The main job: posts in, a study out."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from moodline._version import __version__
from moodline.errors import MoodlineError
from moodline.models.loading import ModelChoice
from moodline.models.protocol import Model
from moodline.options import divide
from moodline.report.answer import answer
from moodline.report.methods import methods
from moodline.report.page import framed, render
from moodline.report.sections import Sections
from moodline.report.wording import Wording
from moodline.results import FORMAT, OWN, claimed, save_results
from moodline.scoring.scratch import Scratch
from moodline.sources import growing
from moodline.sources.reading import Input
from moodline.study.intake import take_in
from moodline.study.memory import Memory
from moodline.study.request import Request
from moodline.study.settings import Settings
from moodline.study.stored import Stored
from moodline.study.study import tabulate

log = logging.getLogger(__name__)

Folder = str | PathLike[str]


@dataclass(frozen=True, repr=False)
class Study:
    """The scored posts, and all that was computed from them."""

    _stored: Stored
    tables: dict[str, pl.DataFrame]
    summary: dict[str, Any]
    inputs: list[Path] = field(default_factory=list)

    @cached_property
    def posts(self) -> pl.DataFrame:
        """The posts table. A large one stays on disk until this is first read."""
        return pl.concat(self._stored.parts())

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

    def save(self, folder: Folder) -> Path:
        """Write report.html, posts.parquet, summary.json and tables/. Returns the report's path."""
        with claimed(folder) as target:
            return self._write(target)

    def _write(self, folder: Path) -> Path:
        posts = self._stored.parts()
        return save_results(folder, self.html(), self.summary, posts, self.tables, self.inputs)

    def __reduce__(self) -> tuple[Any, ...]:
        return Study, (Stored.of(self.posts), self.tables, self.summary, self.inputs)

    def __repr__(self) -> str:
        return f"<Study: {self.answer}>"

    def _repr_html_(self) -> str:
        return framed(self.html())


def analyze(
    source: Input, model: ModelChoice | None = None, *, output: Folder | None = None, **options: Any
) -> Study:
    """Read, score and tabulate. `options` are those of the command, such as `by` or `tz`.

    The `model` is by default the one that scored the posts, if any did, or else `default`.
    With an `output` folder, the study is saved there and its scores are remembered for later runs;
    without, they are remembered until Python exits. Those of a model class of your own are
    remembered only with `cache`.

    `audit` corrects the shares, and `margin` is the one to plan its size for: 0.03 is ±3 points.
    `aspects` is "covid", a TOML file, or names with their terms. `by` names columns to compare
    groups by, and `also` further models, such as for stance. `set_aside` leaves out flagged posts.
    """
    request = _request(model, options)
    with nullcontext() if output is None else claimed(output) as folder:
        return _run(source, request, folder)


def follow(
    files: Folder | Sequence[Folder],
    model: ModelChoice | None = None,
    *,
    output: Folder,
    every: float = 10,
    **options: Any,
) -> Iterator[Study]:
    """As `analyze`, and again whenever the files have changed, looking `every` few seconds."""
    if not 0 < every <= 86_400:
        raise MoodlineError("--every is a number of seconds, over 0 and at most a day.")
    request = _request(model, options)
    names = [Path(name) for name in ([files] if isinstance(files, str | PathLike) else files)]
    with claimed(output) as folder:
        for found in growing.changes(names, every):
            try:
                with Scratch(folder / OWN) as copies:
                    whole = [growing.settled(it, copies / str(n)) for n, it in enumerate(found)]
                    study = _run(whole, request, folder)
            except (MoodlineError, FileNotFoundError, PermissionError) as error:
                # More posts may mend it, a file's return, or the closing of a table in Excel.
                log.warning("The report is not updated: %s", error)
            else:
                yield study


def _request(model: ModelChoice | None, given: dict[str, Any]) -> Request:
    settings, options = divide(Settings, given)
    Wording(settings.report_lang)
    return Request(model, settings, options)


def _run(source: Input, request: Request, folder: Path | None) -> Study:
    settings, own = request.settings, folder and folder / OWN
    cache = Path(settings.cache).expanduser() if settings.cache else own
    memory, scratch = Memory(cache, bool(settings.cache)), Scratch(own)
    try:
        posts = take_in(source, request, scratch, memory)
        work = tabulate(posts.scored, request, posts.model, posts.by, memory)
        summary = {
            "format": FORMAT,
            "moodline": __version__,
            "title": settings.title,
            "report_lang": settings.report_lang,
            **work.facts,
            "model": _described(posts.model),
            "other_models": {name: _described(each) for name, each in request.also.items()},
            "settings": request.changed(),
            "inputs": [asdict(source) for source in posts.sources],
            "tables": list(work.tables),
        }
        stored = _with_columns(work.posts.stored, work.columns)
        study = Study(stored, work.tables, summary, posts.paths + request.paths)
        del work
        if folder:
            study._write(folder)
    except BaseException:
        scratch.remove()
        raise
    return study


def _described(model: Model) -> dict[str, Any]:
    return {"name": model.name, "version": model.version, "classes": list(model.classes)}


def _with_columns(posts: Stored, columns: list[pl.Series]) -> Stored:
    """A user's own `topic` or `country` keeps its name, and ours becomes `topic_found`."""
    for column in columns:
        name = column.name
        while name.lower() in map(str.lower, posts.columns):
            name += "_found"
        posts = posts.with_columns([column.alias(name)])
    return posts
