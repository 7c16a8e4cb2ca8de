"""An audit that users bring as a table. Nothing records how it was drawn, so that is tested."""

import logging
from os import PathLike

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation import labels
from moodline.evaluation.rules import label_origin
from moodline.labelling.matching import plain_ids
from moodline.labelling.store import AUDIT, MODEL, PERSON, REVIEW, RULE
from moodline.labelling.tables import cells, read_table
from moodline.sources.columns import find, listed
from moodline.sources.formats import USUAL
from moodline.sources.ids import read_ids

log = logging.getLogger(__name__)

DRAW_ONE = "Draw an audit with: moodline label FILE -o FOLDER --audit 300"
# A random sample strays this many standard errors less than once in a million times.
_IMPOSSIBLE = 5
_ENOUGH = 20
_NEVER_WRONG = 50


def read_audit(source: object) -> pl.DataFrame:
    """The audit's rows: `id`, `text`, `person`, and `label` as it was written."""
    table = _audit_rows(read_table(source, labels.COLUMNS))
    column = _label_column(table)
    named, text = find(table, USUAL["id"]), find(table, USUAL["text"])
    if column is None or not (named or text):
        raise MoodlineError(
            f"An audit has the columns id and label, and this one has: {listed(table.columns)}."
        )
    written = table[named] if named and table[named].dtype.is_numeric() else cells(table, named)
    # A table in memory has not been through a spreadsheet, however round its ids are.
    is_file = isinstance(source, str | PathLike)
    ids = read_ids(written, cells(table, None)).ids if is_file or text else plain_ids(written)
    if text is None and (lost := ids.null_count() - written.null_count()):
        raise MoodlineError(
            f"{lost:,} of the audit's ids lost digits in a spreadsheet. "
            "Save them as text, or add the column text."
        )
    return pl.DataFrame(
        {
            "id": ids,
            "text": cells(table, text),
            "person": cells(table, find(table, ["person", "persona", "annotator", "coder"])),
            "label": cells(table, column),
        }
    )


def _audit_rows(table: pl.DataFrame) -> pl.DataFrame:
    """A sheet or an export says where its rows came from. Users' own words there say nothing."""
    purposes, sources = (
        cells(table, find(table, [name])).str.to_lowercase() for name in ("purpose", "label_source")
    )
    if is_sheet := purposes.is_in([AUDIT, REVIEW]).any():
        table, sources = table.filter(purposes == AUDIT), sources.filter(purposes == AUDIT)
    if made := sources.is_in([RULE, MODEL]).sum():
        raise MoodlineError(
            f"{made:,} of these labels came from a rule or a model, and an audit needs "
            f"a person's. {DRAW_ONE}"
        )
    if table.is_empty() if is_sheet else (sources == PERSON).any():
        raise MoodlineError(
            "These labels come from review, which picks posts by uncertainty and not at random, "
            f"so they cannot correct shares. {DRAW_ONE}"
        )
    return table


def _label_column(table: pl.DataFrame) -> str | None:
    """In rows taken from a scored table, `label` is the model's until somebody changes it."""
    if _is_model_output(table):
        column = find(table.drop("label", "polarity", strict=False), labels.COLUMNS)
        if column is None and table["label"].count() >= _ENOUGH:
            raise MoodlineError(
                "The labels in the column label are a model's own. Put a person's in their place. "
                + DRAW_ONE
            )
        return column or "label"
    both = [cells(table, find(table, [name])) for name in ("label", "label_original")]
    if (both[0] != both[1]).any():
        raise MoodlineError(
            "The audit's columns label and label_original differ. Keep only the person's."
        )
    return find(table, labels.COLUMNS)


def _is_model_output(table: pl.DataFrame) -> bool:
    names = [name for name in table.columns if name.startswith("p_")]
    if "label" not in table.columns or len(names) < 2:
        return False
    label = cells(table, "label")
    chances = table.select(names).cast(pl.Float64, strict=False).fill_null(0).to_numpy()
    return bool((pl.Series(names).gather(chances.argmax(axis=1)) == "p_" + label).all())


def check_table(population: pl.DataFrame, classes: list[str]) -> None:
    """Refuse a sample that chance cannot have drawn, or labels that a lexicon made.

    `population` has the labels in `audit`. `seen` marks the skipped posts too: people skip the
    hard ones, so the labelled ones alone need not look random.
    """
    drawn = population["seen"]
    if "text" in population.columns and (lexicon := _lexicon(population.filter(drawn))):
        raise MoodlineError(
            f"The audit's labels follow {lexicon}, a rule, and an audit needs a person's. "
            + DRAW_ONE
        )
    if names := [f"p_{name}" for name in classes if f"p_{name}" in population.columns]:
        sureness = population.select(pl.max_horizontal(names)).to_series()
        if abs(gap := _strays(sureness, drawn)) > _IMPOSSIBLE:
            raise MoodlineError(
                f"The model is far {'less' if gap < 0 else 'more'} sure of the audit's posts than "
                f"of the rest, so they were picked by uncertainty and not at random. {DRAW_ONE}"
            )
    for name in classes:
        called = population["label"].cast(pl.String) == name
        among = called.filter(drawn).to_numpy()
        if _strays(called, drawn) > _IMPOSSIBLE and among.sum() >= _ENOUGH:
            raise MoodlineError(
                f"The model calls {among.mean():.0%} of the audit's posts {name}, "
                f"and {called.to_numpy().mean():.0%} of all, so they are not a random sample. "
                + DRAW_ONE
            )
    if "time" in population.columns and abs(_strays(population["time"], drawn)) > _IMPOSSIBLE:
        log.warning(
            "The audit's posts are not spread over time as a random sample is, so the correction "
            "holds only if the model errs alike throughout."
        )
    _warn_of_odd_labels(population.drop_nulls("audit"), classes)


def _warn_of_odd_labels(audited: pl.DataFrame, classes: list[str]) -> None:
    said, called = audited["audit"], audited["label"].cast(pl.String)
    if audited.height >= _NEVER_WRONG and (said == called).all():
        log.warning("Every label of the audit is the model's. Are a person's in another column?")
    for name in classes:
        if (called == name).sum() >= _ENOUGH and not (said == name).any():
            log.warning(
                "No label of the audit is %s, so that share is corrected to 0. Was it offered?",
                name,
            )


def _lexicon(audited: pl.DataFrame) -> str | None:
    return label_origin(audited["text"], audited["audit"], models=False).name


def _strays(values: pl.Series, drawn: pl.Series) -> float:
    """How far the sample's mean rank is from the population's, in standard errors."""
    known = values.is_not_null()
    ranks, inside = values.filter(known).rank().to_numpy(), drawn.filter(known).to_numpy()
    size, total = int(inside.sum()), len(ranks)
    if not _ENOUGH <= size < total or not ranks.std():
        return 0
    error = ranks.std(ddof=1) * np.sqrt((1 - size / total) / size)
    return float((ranks[inside].mean() - ranks.mean()) / error)
