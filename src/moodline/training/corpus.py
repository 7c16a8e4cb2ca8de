"""Labelled posts that are fit to train on, with every other row counted."""

import logging
from dataclasses import asdict, dataclass, field
from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation import labels
from moodline.evaluation.labelled import copies, read_labelled
from moodline.evaluation.rules import label_origin
from moodline.models.classes import rank, ranks, sign
from moodline.models.preparation import has_content, prepare
from moodline.models.protocol import SENTIMENTS
from moodline.options import Options, listing, pairs
from moodline.posts.table import WAITING, status_counts
from moodline.sources.columns import listed
from moodline.sources.reading import Input
from moodline.training.settings import Settings

log = logging.getLogger(__name__)

MAX_CLASSES = 50
_SPLITS = {
    "train": "train training entrenamiento",
    "val": "val valid validation dev development validacion validación",
    "test": "test testing prueba",
}


@dataclass(frozen=True)
class Corpus:
    posts: pl.DataFrame
    """`id`, `text`, `time`, `label`, `y` (its class's number), `group`, `split` (or null)."""
    classes: tuple[str, ...]
    ordered: bool
    left_out: dict[str, int]
    reserved: pl.DataFrame = field(repr=False)
    """Every post that self-training must not take: the labelled ones, and any audit's."""
    about: dict[str, Any] = field(default_factory=dict)


def read_corpus(source: Input, settings: Settings, options: Options) -> Corpus:
    times = settings.split_by == "time"
    rows, collection = read_labelled(source, options, settings.label_column, times=times)
    sources = collection.sources
    rows = rows.with_columns(pl.col("label").cast(pl.String), split=_splits(rows["split"]))
    if times:
        rows = rows.with_columns(split=pl.lit(None, pl.String))
    if settings.test is not None:
        test, collection = read_labelled(settings.test, options, settings.label_column, times=times)
        sources = [*sources, *collection.sources]
        test = test.with_columns(pl.col("label").cast(pl.String), split=pl.lit("test"))
        rows = pl.concat([_without(rows, pl.col("split") == "test", "other split"), test])
    meanings = pairs(settings.label_map, "--label-map", "0=negative,1=neutral,2=positive")
    written = rows["label"].set(rows["status"].is_not_null(), None)
    corpus = gather(rows.with_columns(labels.as_named(written, meanings)), settings)
    posts = corpus.posts
    origin = label_origin(posts["text"], posts["label"], posts["label_source"])
    if origin.sentence:
        log.warning("%s", origin.sentence)
    inputs = [asdict(each) for each in sources]
    corpus.about.update(inputs=inputs, label_origin=origin.as_dict())
    return corpus


def gather(rows: pl.DataFrame, settings: Settings) -> Corpus:
    """`rows` is what `read_labelled` gives, with each label as its class's name."""
    rows = rows.with_columns(group=copies(rows))
    in_audit = (pl.col("purpose") == "audit").any().over("group")
    rows = _without(rows, in_audit, "audit")
    rows = _without(rows, pl.lit(~has_content(prepare(rows["text"]))), "empty")
    rows = _without(rows, pl.col("label").is_null(), "no label")
    reserved = rows.filter(pl.col("status").ne_missing("no label") & pl.col("text").is_not_null())
    if settings.merge:
        rows = rows.with_columns(_merged(rows["label"]))
        if settings.merge == 2:
            rows = _without(rows, pl.col("label") == "neutral", "neutral")
    posts, left_out = rows.filter(WAITING), status_counts(rows)
    if posts.is_empty():
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in left_out.items())
        raise MoodlineError(f"No labelled post is left to train on ({reasons}).")
    classes, ordered = _classes(posts["label"], listing(settings.classes))
    posts = posts.with_columns(
        y=pl.col("label").replace_strict(classes, range(len(classes)), return_dtype=pl.Int64)
    )
    return Corpus(posts, classes, ordered, left_out, reserved.select("id", "text", "repost_of"))


def _without(rows: pl.DataFrame, which: pl.Expr, reason: str) -> pl.DataFrame:
    return rows.with_columns(pl.col("status").fill_null(pl.when(which).then(pl.lit(reason))))


def _splits(written: pl.Series) -> pl.Series:
    """A column with none of the usual names is about something else."""
    known = {word: name for name, words in _SPLITS.items() for word in words.split()}
    splits = written.replace_strict(known, default=None, return_dtype=pl.String)
    strange = written.filter(splits.is_null() & (written != "")).unique().sort().to_list()
    if splits.count() and strange:
        raise MoodlineError(f"A split is train, val or test. The file also has: {listed(strange)}.")
    return splits


def _merged(names: pl.Series) -> pl.Series:
    merged = {}
    for name in names.drop_nulls().unique().sort():
        if (found := rank(name)) is None:
            raise MoodlineError(
                f"--merge needs sentiments, and {name[:30]!r} is not one. See --label-map."
            )
        merged[name] = SENTIMENTS[sign(found) + 1]
    return names.replace_strict(merged, default=None, return_dtype=pl.String)


def _classes(labels: pl.Series, given: list[str]) -> tuple[tuple[str, ...], bool]:
    counts = dict(labels.value_counts().sort("label").iter_rows())
    found = list(counts)
    if len(found) < 2:
        raise MoodlineError(f"Every post is labelled {found[0][:30]!r}. It takes two classes.")
    if len(found) > MAX_CLASSES:
        raise MoodlineError(
            f"There are {len(found):,} different labels, such as {listed(found[:3])}; the limit "
            f"is {MAX_CLASSES}. Is that the right column? See --label-column."
        )
    if given:
        spelled = {name.lower(): name for name in found}
        if missing := [name for name in given if name.lower() not in spelled]:
            raise MoodlineError(f"No post is labelled {listed(missing)}.")
        classes = tuple(dict.fromkeys(spelled[name.lower()] for name in given))
        if others := [name for name in found if name not in classes]:
            raise MoodlineError(f"--classes lacks the labels {listed(others)}. See --label-map.")
        return classes, True
    if order := ranks(found):
        return tuple(name for _, name in sorted(zip(order, found, strict=True))), True
    strays = [name for name in found if rank(name) is None]
    if len(found) - len(strays) >= 2 and all(counts[name] < len(labels) / 100 for name in strays):
        raise MoodlineError(
            f"A few posts are labelled {listed(strays)}, which looks like a slip. Correct them, or "
            f"say what each means, as in --label-map '{strays[0][:30]}=neutral'."
        )
    log.info("The classes %s are taken to have no order. See --classes.", listed(found))
    return tuple(found), False
