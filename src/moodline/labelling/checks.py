"""How far a labelled file can be trusted."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation.labelled import copies, read_labelled
from moodline.evaluation.labels import as_named
from moodline.evaluation.rules import label_origin
from moodline.labelling.suspects import chances
from moodline.models.loading import ModelChoice, load
from moodline.models.preparation import has_content
from moodline.models.protocol import Model
from moodline.options import Options
from moodline.posts.hiding import without_handles
from moodline.posts.table import WAITING, Status, set_aside, status_counts
from moodline.scoring.output import check_target, write_table
from moodline.sources.reading import Collection, Input
from moodline.training.corpus import MAX_CLASSES

IMBALANCED = 3
"""From this ratio of the commonest class to the rarest."""
SUSPECT = 0.1
"""A label is suspect where its chance is under this, and another class's is over a half."""

_FEWEST_TO_JUDGE = 50
_MOST_FOR_DEFAULT = 10_000
_LABEL, _GROUP, _SPLIT = pl.col("label"), pl.col("group"), pl.col("split")
_PROBLEMS = ("suspect", "conflict", "leak", "duplicate")


def audit(
    source: Input,
    model: ModelChoice | None = None,
    *,
    label_column: str | None = None,
    label_map: str | Mapping[str, str] | None = None,
    top: int = 10,
    output: str | PathLike[str] | None = None,
    show_handles: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Duplicates, conflicts, leaks, imbalance, the `top` suspects, and what made the labels.

    `output` is a file for every row that has a problem. `model` helps to find the suspects: it is
    `default` unless the file is large.
    """
    read, collection = read_labelled(source, Options(**options), label_column)
    target = None if output is None else Path(output).expanduser()
    if target:
        check_target(target, collection.paths)
    posts, left_out = _usable(
        read.with_columns(label=as_named(read["label"], label_map)), collection
    )
    posts = posts.with_columns(group=copies(posts))
    # Copies would vouch for each other.
    distinct = posts.unique(["group", "label"], keep="first", maintain_order=True)
    judge = load(model or ("default" if distinct.height <= _MOST_FOR_DEFAULT else "fast"))
    posts = posts.join(_judged(distinct, judge), ["group", "label"], "left", maintain_order="left")
    posts = posts.with_columns(
        duplicate=~_GROUP.is_first_distinct(),
        conflict=_LABEL.n_unique().over("group") > 1,
        leak=(_SPLIT.drop_nulls().n_unique().over("group") > 1) & _SPLIT.is_not_null(),
    )
    flagged = posts.filter(pl.any_horizontal(_PROBLEMS))
    if not show_handles:
        flagged = flagged.with_columns(without_handles(pl.col("text")))
    flagged = flagged.sort(pl.when("suspect").then("chance"), "group", "row", nulls_last=True)
    if target:
        columns = ["row", "id", "text", "label", "split", "likely", "chance", *_PROBLEMS, "group"]
        write_table(flagged.select(columns), target)

    classes = dict(
        posts.group_by("label").len().sort("len", "label", descending=[True, False]).rows()
    )
    splits = posts.drop_nulls("split").group_by("split", maintain_order=True)
    suspects = flagged.filter("suspect")
    result = {
        "read": read.height,
        "n": posts.height,
        "left_out": left_out,
        "classes": classes,
        "imbalance": max(classes.values()) / min(classes.values()),
        "duplicates": int(posts["duplicate"].sum()),
        "conflicts": {
            "texts": posts.filter("conflict")["group"].n_unique(),
            "rows": int(posts["conflict"].sum()),
        },
        "leaks": {
            name: {"rows": rows, "of": size}
            for name, rows, size in splits.agg(pl.sum("leak"), pl.len()).rows()
        },
        "suspects": {
            "rows": suspects.height if posts["chance"].count() else None,
            "model": judge.name,
            "top": suspects.head(top)
            .select("row", "id", "text", "label", "likely", "chance")
            .to_dicts(),
        },
        "origin": label_origin(posts["text"], posts["label"], posts["label_source"]).as_dict(),
    }
    return result | {"findings": _findings(result, int((posts["purpose"] == "audit").sum()))}


def _usable(posts: pl.DataFrame, collection: Collection) -> tuple[pl.DataFrame, dict[str, int]]:
    """The rows with a text and a label, numbered from 1. Those that share an id are kept."""
    if not posts["split"].count() and len(collection.sources) > 1:
        names = pl.Series([source.name for source in collection.sources])
        sizes = [source.rows for source in collection.sources]
        posts = posts.with_columns(split=names.gather(np.repeat(np.arange(len(names)), sizes)))
    posts = posts.with_row_index("row", 1).with_columns(
        pl.col("status").replace(Status.DUPLICATE.value, None),
        _SPLIT.replace("", None),
    )
    posts = set_aside(posts, pl.lit(~has_content(posts["text"].fill_null(""))), Status.EMPTY)
    posts = posts.with_columns(
        pl.col("status").fill_null(pl.when(_LABEL.is_null()).then(pl.lit("no label")))
    )
    usable = posts.filter(WAITING)
    if usable.is_empty():
        raise MoodlineError("No row has both a text and a label.")
    if (classes := usable["label"].n_unique()) > MAX_CLASSES:
        raise MoodlineError(
            f"The labels take {classes:,} values, and the limit is {MAX_CLASSES} classes. "
            "See --label-column."
        )
    return usable, status_counts(posts)


def _judged(posts: pl.DataFrame, model: Model) -> pl.DataFrame:
    """The `chance` of each post's label, the class that is most `likely`, and who is `suspect`."""
    names, keys = posts["label"].unique().sort(), posts.select("group", "label")
    if posts.height < _FEWEST_TO_JUDGE or len(names) < 2:
        return keys.with_columns(
            chance=pl.lit(None, pl.Float64), likely=pl.lit(None, pl.String), suspect=False
        )
    truth = names.search_sorted(posts["label"]).cast(pl.Int64).to_numpy()
    found = chances(posts["text"], truth, model)
    own = found[np.arange(len(truth)), truth]
    # A rare class is unlikely for any post, so its labels must be unlikely even for that class.
    limit = np.minimum(SUSPECT, np.bincount(truth) / len(truth) / 2)[truth]
    return keys.with_columns(
        chance=own.round(4),
        likely=names.gather(found.argmax(axis=1)),
        suspect=(own < limit) & (found.max(axis=1) > 0.5),
    )


def _findings(result: dict[str, Any], audit_rows: int) -> list[str]:
    """What is wrong, gravest first, a sentence each."""
    classes, conflicts, suspects = list(result["classes"]), result["conflicts"], result["suspects"]
    leaks = ", ".join(
        f"{name} {leak['rows']:,} of {leak['of']:,}"
        for name, leak in result["leaks"].items()
        if leak["rows"]
    )
    found = [
        result["origin"]["sentence"],
        leaks and f"Leaks: rows with a copy in another split flatter any score ({leaks}).",
        audit_rows and f"Audit posts, which train leaves out: {audit_rows:,}.",
        conflicts["texts"]
        and f"Conflicts: texts whose copies have different labels: {conflicts['texts']:,} "
        f"({conflicts['rows']:,} rows).",
        result["duplicates"]
        and f"Duplicates: rows that copy or repost an earlier one: {result['duplicates']:,} "
        f"({result['duplicates'] / result['n']:.1%}).",
        len(classes) == 1 and f"Every label is {classes[0]}.",
        result["imbalance"] >= IMBALANCED
        and f"Imbalance: {classes[0]} is {result['imbalance']:.1f} times as common as "
        f"{classes[-1]}, so judge models by macro F1 and not by accuracy.",
        suspects["rows"]
        and f"Labels worth a second look: {suspects['rows']:,} "
        f"({suspects['rows'] / result['n']:.1%}).",
    ]
    return [sentence for sentence in found if sentence]
