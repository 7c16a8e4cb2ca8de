"""From the files to scored posts on disk, scoring only what has no scores yet."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from moodline.errors import MoodlineError
from moodline.labelling.audits import check_audit
from moodline.models.loading import NAMES, load
from moodline.models.protocol import Model
from moodline.posts.table import classes_of
from moodline.scoring.earlier import MARKS
from moodline.scoring.scorer import signature
from moodline.scoring.scratch import Scratch
from moodline.scoring.spool import Spool, spool
from moodline.sources.reading import Input
from moodline.sources.source import Source
from moodline.study import breakdown
from moodline.study.memory import Memory
from moodline.study.request import Request
from moodline.study.stored import Stored

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Intake:
    scored: Stored
    model: Model
    by: dict[str, pl.Series | None]
    """The columns to group by, or None for the countries or states that are found."""
    sources: list[Source]
    paths: list[Path]


def take_in(source: Input, request: Request, scratch: Scratch, memory: Memory) -> Intake:
    """Whatever these posts cannot give is refused before any is scored."""
    with spool(source, request.options, scratch.path) as posts:
        model = request.model or _model_of(posts)
        if request.settings.audit is not None:
            check_audit(request.settings.audit, model.classes)
        for option, table in {"--events": request.events, "--series": request.series}.items():
            if table is not None and not any(part.posts["time"].count() for part in posts.chunks()):
                raise MoodlineError(f"No post has a time, which {option} needs. See --time-column.")
        by = {name: _column(posts, name) for name in request.by}
        with memory.of(model) as remembering:
            is_absent = isinstance(model, _Absent)
            reuse = is_absent or memory.trusts(model)
            tables = posts.scored(model if is_absent else remembering, reuse)
            scored = Stored.spilled(tables, scratch)
    if remembering.spared or set(MARKS) <= set(posts.other_columns):
        new = posts.new_texts - remembering.spared
        log.info("Texts that %s had not scored before: %s.", model.name, f"{new:,}")
    return Intake(scored, model, by, posts.sources, posts.paths)


def _column(posts: Spool, name: str) -> pl.Series | None:
    values = pl.concat(breakdown.column(part, name) for part in posts.chunks())
    if not values.count():
        raise MoodlineError(f"No post has anything in {name!r}, so there are no groups for --by.")
    return None if values.name == breakdown.FOUND else values


def _model_of(posts: Spool) -> Model:
    """The model that scored these posts, if `score` wrote them; else the default one."""
    if not {"label", *MARKS} <= set(posts.other_columns):
        return load()
    signed = pl.concat(
        part.others.drop_nulls(MARKS)["scored_by"].unique() for part in posts.chunks()
    )
    found = signed.cast(pl.String).unique().sort()
    if len(found) > 1:
        raise MoodlineError(
            f"Several models scored these posts: {', '.join(found[:3])}. Name one with --model."
        )
    if found.is_empty():
        return load()
    name, _, version = found[0].rpartition(" ")
    if name in NAMES and signature(model := load(name)) == found[0]:
        return model
    return _Absent(name, version, tuple(classes_of(posts.other_columns.to_frame())))


@dataclass(frozen=True)
class _Absent:
    """A model that is known only by the scores that it gave."""

    name: str
    version: str
    classes: tuple[str, ...]

    def predict(self, texts: Iterable[str | None]) -> pl.DataFrame:
        if list(texts):
            raise MoodlineError(
                f"The model {self.name} {self.version} scored these posts, and this study needs "
                "scores that the input lacks. Name that model, or another, with --model."
            )
        numbers = [*(f"p_{name}" for name in self.classes), "polarity"]
        kinds = {"label": pl.String, **dict.fromkeys(numbers, pl.Float32), "status": pl.String}
        return pl.DataFrame(schema=kinds)
