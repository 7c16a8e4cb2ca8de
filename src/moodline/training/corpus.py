"""Labelled posts that are fit to train on, with every other row counted."""

import logging
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation import labels
from moodline.evaluation.labelled import copies, read_labelled, sides
from moodline.evaluation.rules import label_origin
from moodline.models.classes import rank, ranks, sign
from moodline.models.preparation import has_content, prepare
from moodline.models.protocol import SENTIMENTS
from moodline.options import Options, listing
from moodline.posts.table import WAITING, Status, status_counts
from moodline.sources.columns import MISSING, listed
from moodline.sources.reading import Input
from moodline.training.settings import Settings

log = logging.getLogger(__name__)

MAX_CLASSES = 50


@dataclass(frozen=True)
class Corpus:
    posts: pl.DataFrame
    """`id`, `text`, `time`, `label`, `y` (its class's number), `group`, `split` (or null)."""
    classes: tuple[str, ...]
    ordered: bool
    left_out: dict[str, int]
    reserved: pl.DataFrame = field(repr=False)
    """Every post that self-training must not take: the labelled ones, and any audit's."""
    audit_digests: pl.Series = field(repr=False)
    """Those of the audit posts that an export left out."""
    about: dict[str, Any] = field(default_factory=dict)
    checksums: list[str] = field(default_factory=list)


def read_corpus(source: Input, settings: Settings, options: Options) -> Corpus:
    times = settings.split_by == "time"
    rows, collection = read_labelled(source, options, settings.label_column, times=times)
    sources = collection.sources
    rows = rows.with_columns(pl.col("label").cast(pl.String), split=_splits(rows["split"]))
    checksums = [each.sha256 for each in sources if each.sha256]
    if times and rows["split"].count():
        log.warning("The split by time replaces the file's own.")
        rows = rows.with_columns(split=pl.lit(None, pl.String))
    if settings.test is not None:
        test, collection = read_labelled(settings.test, options, settings.label_column, times=times)
        sources = [*sources, *collection.sources]
        test = test.with_columns(pl.col("label").cast(pl.String), split=pl.lit("test"))
        rows = pl.concat([_without(rows, pl.col("split") == "test", "other split"), test])
    written = rows["label"].set(rows["status"].is_not_null(), None)
    corpus = gather(rows.with_columns(labels.as_named(written, settings.label_map)), settings)
    was_given = settings.test is not None or "test" in rows["split"]
    if was_given and "test" not in corpus.posts["split"]:
        raise MoodlineError("None of the test posts has both a text and a label that is in use.")
    posts = corpus.posts
    origin = label_origin(posts["text"], posts["label"], posts["label_source"])
    if origin.sentence:
        log.warning("%s", origin.sentence)
    inputs = [asdict(each) for each in sources]
    about = {"inputs": inputs, "label_origin": origin.as_dict()}
    return replace(corpus, about=about, checksums=checksums)


def gather(rows: pl.DataFrame, settings: Settings) -> Corpus:
    """`rows` is what `read_labelled` gives, with each label as its class's name."""
    rows = rows.with_columns(group=copies(rows))
    # The reader keeps one row of a post that is there twice. It goes to the held-out side.
    for side in ("val", "test"):
        is_lost = (pl.col("status") == Status.DUPLICATE.value) & (pl.col("split") == side)
        moves = is_lost.any().over("group") & pl.col("split").ne_missing("test")
        rows = rows.with_columns(split=pl.when(moves).then(pl.lit(side)).otherwise("split"))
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
    marks = rows["audit_digests"].drop_nulls().str.split(" ").explode(empty_as_null=False)
    return Corpus(posts, classes, ordered, left_out, reserved["id", "text", "repost_of"], marks)


def _without(rows: pl.DataFrame, which: pl.Expr, reason: str) -> pl.DataFrame:
    return rows.with_columns(pl.col("status").fill_null(pl.when(which).then(pl.lit(reason))))


def _splits(written: pl.Series) -> pl.Series:
    """A column with none of the usual names is about something else."""
    splits = sides(written)
    blank = written.is_in([cell.lower() for cell in MISSING])
    strange = written.filter(splits.is_null() & ~blank).unique().sort().to_list()
    if splits.count() and strange:
        raise MoodlineError(f"A split is train, val or test. The file also has: {listed(strange)}.")
    if strange:
        log.warning(
            "The splits %s are not train, val or test, so they are not used.", listed(strange[:5])
        )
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


def _classes(names: pl.Series, given: list[str]) -> tuple[tuple[str, ...], bool]:
    counts = dict(names.value_counts().sort("label").iter_rows())
    found = list(counts)
    if len(found) < 2:
        raise MoodlineError(f"Every post is labelled {found[0][:30]!r}. It takes two classes.")
    if len(found) > MAX_CLASSES:
        raise MoodlineError(
            f"There are {len(found):,} different labels, such as {listed(found[:3])}; the limit "
            f"is {MAX_CLASSES}. Is that the right column? See --label-column."
        )
    if given:
        matched = labels.among(given, found)
        if missing := [name for name, own in zip(given, matched, strict=True) if own is None]:
            raise MoodlineError(f"No post is labelled {listed(missing)}.")
        classes = tuple(dict.fromkeys(map(str, matched)))
        if others := [name for name in found if name not in classes]:
            raise MoodlineError(f"--classes lacks the labels {listed(others)}. See --label-map.")
        return classes, True
    if order := ranks(found):
        return tuple(name for _, name in sorted(zip(order, found, strict=True))), True
    strays = [name for name in found if rank(name) is None]
    if len(found) - len(strays) >= 2 and all(counts[name] < len(names) / 100 for name in strays):
        raise MoodlineError(
            f"A few posts are labelled {listed(strays)}, which looks like a slip. Correct them, or "
            f"say what each means, as in --label-map '{strays[0][:30]}=neutral'."
        )
    log.info("The classes %s are taken to have no order. See --classes.", listed(found))
    return tuple(found), False
