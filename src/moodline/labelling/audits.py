"""Tie an audit's labels to scored posts, and refuse any that would make a correction invalid."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation.labels import as_classes
from moodline.labelling.audit_tables import DRAW_ONE, check_table, read_audit
from moodline.labelling.matching import pair_store, pair_table, plain_ids
from moodline.labelling.store import AUDIT, FILE, Store
from moodline.labelling.tables import as_answers
from moodline.labelling.verdicts import agreement, verdicts
from moodline.posts.table import classes_of, counted
from moodline.sources.reading import OneInput

AuditInput: TypeAlias = OneInput

MOST_OUTSIDE = 0.01
"""The share of scored posts that may have had no chance of being drawn."""


@dataclass(frozen=True)
class Audit:
    """`drawn` is the sum of `labelled`, `skipped`, `pending` and `unmatched`."""

    labels: pl.Series
    """People's labels as the model's classes, row for row; null where a post was not audited."""
    drawn: int
    labelled: int
    skipped: int
    pending: int
    unmatched: int
    """Drawn, but not among the scored posts."""
    disputed: int
    """People tie, and nobody has settled it. The first label is used, to keep the hard posts in."""
    outside: int
    """Scored posts that had no chance of being drawn."""
    people: int
    agreement: float | None
    """Krippendorff's alpha."""

    def counts(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "labels"}


@dataclass(frozen=True)
class _Sample:
    drawn: int
    answers: pl.DataFrame
    posts: pl.DataFrame | Store
    """A table's posts, or the store that holds all that were drawn from."""


def check_audit(audit: AuditInput, classes: Sequence[str]) -> None:
    """Refuse what can be refused before any post is scored."""
    _open(audit, list(classes))


def match_audit(audit: AuditInput, scored: pl.DataFrame) -> Audit:
    """`audit` is a folder of labels, or a file or table of `id` and `label`."""
    if not {"id", "text"} & set(scored.columns):
        raise MoodlineError("To match an audit, the scored posts need their id or their text.")
    classes = classes_of(scored)
    sample = _open(audit, classes)
    population = scored.with_columns(row=pl.int_range(pl.len())).filter(counted(scored))
    population = population.with_columns(pl.col("^text$").cast(pl.String))
    if "id" in population.columns:
        population = population.with_columns(id=plain_ids(population["id"]))
    if isinstance(sample.posts, Store):
        pairs = pair_store(sample.posts.posts(), population)
        outside = population.height - pairs.height
        _check_outside(sample.posts, outside, population.height)
        # A part of what was drawn from is fine: the audit's posts in it are a sample of it.
        pairs = pairs.filter(pl.col("post") <= sample.drawn)
    else:
        pairs, outside = pair_table(sample.posts, population), 0

    answers = sample.answers.join(pairs, "post", "semi", maintain_order="left")
    found = verdicts(answers).join(pairs, "post")
    given = found.drop_nulls("label")
    if given.is_empty():
        raise MoodlineError("None of the audit's labelled posts is among the scored posts.")
    labels = pl.Series("audit", dtype=pl.String).clear(scored.height)
    labels = labels.scatter(given["row"], given["label"])
    if not isinstance(sample.posts, Store):
        seen = pl.col("row").is_in(found["row"].implode())
        check_table(
            population.with_columns(audit=labels.gather(population["row"]), seen=seen), classes
        )
    return Audit(
        labels,
        drawn=sample.drawn,
        labelled=given.height,
        skipped=found.height - given.height,
        pending=pairs.height - found.height,
        unmatched=sample.drawn - pairs.height,
        disputed=int(given["tied"].sum()),
        outside=outside,
        people=answers["person"].n_unique(),
        agreement=(agreement(answers) or {}).get("alpha"),
    )


def _open(audit: AuditInput, classes: list[str]) -> _Sample:
    path = Path(audit).expanduser() if isinstance(audit, str | PathLike) else None
    if path and (path.is_dir() or path.name == FILE):
        sample = _from_store(Store(path if path.is_dir() else path.parent), classes)
    else:
        sample = _from_table(read_audit(audit), classes)
    if not sample.answers["label"].count():
        raise MoodlineError("No post of the audit has a label yet.")
    return sample


def _from_store(store: Store, classes: list[str]) -> _Sample:
    task = store.tasks().get(AUDIT)
    if task is None:
        raise MoodlineError(
            f"{store.folder} holds no audit. Its labels come from a rule, a model, or review, "
            f"which picks posts by uncertainty and not at random. {DRAW_ONE}"
        )
    meanings = _meanings(task.classes, classes)
    answers = store.answers(AUDIT).with_columns(pl.col("label").replace(meanings))
    return _Sample(task.size, answers, store)


def _from_table(rows: pl.DataFrame, classes: list[str]) -> _Sample:
    # Several rows for one id are several people's answers.
    first = pl.min("line").over("id", "text")
    post = pl.when(pl.col("id").is_null()).then("line").otherwise(first)
    rows = rows.with_row_index("line").with_columns(
        *as_answers(rows["label"], rows["id"].fill_null("a post"), classes),
        post=post.cast(pl.Int64),
        settles=0,
    )
    posts = rows.unique("post", keep="first", maintain_order=True)
    return _Sample(
        posts.height, rows.filter(pl.col("label").is_not_null() | pl.col("skipped")), posts
    )


def _check_outside(store: Store, outside: int, scored: int) -> None:
    if outside > MOST_OUTSIDE * scored:
        raise MoodlineError(
            f"The audit in {store.folder} was drawn from other posts: {outside:,} of these "
            f"{scored:,} had no chance of being in it. Use the same files, model and filters as "
            f"it did ({store.described}), or draw a new one."
        )


def _meanings(offered: list[str], classes: list[str]) -> dict[str, str]:
    """People must have had a way to say each of the model's classes, and nothing else."""
    try:
        meant = as_classes(pl.Series(offered), tuple(classes), {}).to_list()
    except MoodlineError:
        meant = []
    if set(meant) < set(classes) or not meant:
        raise MoodlineError(
            f"The audit's classes ({', '.join(offered)}) are not the model's "
            f"({', '.join(classes)}). Use a model with the audit's classes, or draw a new audit."
        )
    return dict(zip(offered, meant, strict=True))
