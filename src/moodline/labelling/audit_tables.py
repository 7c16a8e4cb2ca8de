"""An audit that users bring as a table. Nothing records how it was drawn, so that is tested."""

import logging

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation import labels
from moodline.evaluation.rules import label_origin
from moodline.labelling.store import AUDIT, MODEL, RULE
from moodline.labelling.tables import cells, read_table
from moodline.sources.columns import find, listed
from moodline.sources.formats import USUAL
from moodline.sources.ids import read_ids

log = logging.getLogger(__name__)

DRAW_ONE = "Draw an audit with: moodline label FILE -o FOLDER --audit 300"
SKIPS = ["skip", "skipped", "omitir", "saltar", "?"]
# A random sample strays this many standard errors less than once in a million times.
_IMPOSSIBLE = 5
_ENOUGH = 20


def read_audit(source: object) -> pl.DataFrame:
    """The audit's rows: `id`, `text`, `person`, `label` as it was written, and `skipped`."""
    table = _audit_rows(read_table(source, labels.COLUMNS))
    column = find(table, ["label_original", *labels.COLUMNS])
    named, text = find(table, USUAL["id"]), find(table, USUAL["text"])
    if column is None or not (named or text):
        raise MoodlineError(
            f"An audit has the columns id and label, and this one has: {listed(table.columns)}."
        )
    label, nothing = cells(table, column), cells(table, None)
    if column == "label" and _is_model_output(table, label):
        raise MoodlineError(f"These labels are a model's own, and not a person's. {DRAW_ONE}")
    written = table[named] if named and table[named].dtype.is_numeric() else cells(table, named)
    ids = read_ids(written, nothing).ids
    if text is None and (lost := ids.null_count() - written.null_count()):
        raise MoodlineError(
            f"{lost:,} of the audit's ids lost digits in a spreadsheet. "
            "Save them as text, or add the column text."
        )
    skipped = label.str.to_lowercase().is_in(SKIPS).fill_null(False)
    return pl.DataFrame(
        {
            "id": ids,
            "text": cells(table, text),
            "person": cells(table, find(table, ["person", "persona", "annotator", "coder"])),
            "label": label.set(skipped, None),
            "skipped": skipped,
        }
    )


def _audit_rows(table: pl.DataFrame) -> pl.DataFrame:
    purpose, source = find(table, ["purpose"]), find(table, ["label_source"])
    if purpose:
        table = table.filter(cells(table, purpose).str.to_lowercase() == AUDIT)
    if made := cells(table, source).str.to_lowercase().is_in([RULE, MODEL]).sum():
        raise MoodlineError(
            f"{made:,} of these labels came from a rule or a model, and an audit needs "
            f"a person's. {DRAW_ONE}"
        )
    if table.is_empty() if purpose else source:
        raise MoodlineError(
            "These labels come from review, which picks posts by uncertainty and not at random, "
            f"so they cannot correct shares. {DRAW_ONE}"
        )
    return table


def _is_model_output(table: pl.DataFrame, label: pl.Series) -> bool:
    """A scored table in which nobody changed a label."""
    names = [name for name in table.columns if name.startswith("p_")]
    if "polarity" not in table.columns or not names or label.count() < _ENOUGH:
        return False
    chances = table.select(names).cast(pl.Float64, strict=False).fill_null(0).to_numpy()
    return bool((pl.Series(names).gather(chances.argmax(axis=1)) == "p_" + label).all())


def check_table(population: pl.DataFrame, classes: list[str]) -> None:
    """Refuse a sample that chance cannot have drawn, or labels that a lexicon made.

    `population` has the labels in the column `audit`.
    """
    drawn = population["audit"].is_not_null()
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
