"""Add a model's confident predictions to its training posts, in rounds that validation judges."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation.labelled import copies, digests, sides, tags
from moodline.models import language
from moodline.models.pipeline import softmax
from moodline.models.preparation import has_content, prepare
from moodline.options import NO_COLUMN, Options
from moodline.posts.table import WAITING
from moodline.scoring.selection import select
from moodline.training.attempts import Attempt, attempt
from moodline.training.corpus import Corpus
from moodline.training.recipe import Recipe
from moodline.training.settings import Settings
from moodline.training.task import Task

log = logging.getLogger(__name__)

MAX_POSTS = 100_000
GROWTH = 2
"""A round offers at most this many new posts for each labelled one."""


def read_unlabelled(corpus: Corpus, settings: Settings, options: Options) -> pl.Series | None:
    """One text for each post that is no copy of a labelled, held-out or audited one."""
    if settings.unlabelled is None:
        return None
    if not any(options.days):
        options = replace(options, time_column=NO_COLUMN)
    collection = select(settings.unlabelled, options)
    posts = collection.posts.with_columns(**tags(collection.others))
    barred = (pl.col("purpose") == "audit") | sides(posts["split"]).is_in(["val", "test"])
    if len(corpus.audit_digests):
        barred |= digests(posts["text"]).is_in(corpus.audit_digests.implode())
    both = pl.concat(
        [
            corpus.reserved.with_columns(barred=True, waiting=False),
            posts.select(*corpus.reserved.columns, barred=barred, waiting=WAITING),
        ]
    )
    both = both.with_columns(group=copies(both), readable=has_content(prepare(both["text"])))
    free = both.filter(~pl.col("barred").any().over("group"), "waiting", "readable").sort(
        "group", "text"
    )
    texts = free.unique("group", keep="first", maintain_order=True)["text"]
    texts = texts.sample(min(len(texts), MAX_POSTS), shuffle=True, seed=settings.seed)
    log.info(
        "Self-training draws on %s of %s posts; the rest are copies, labelled, held out, empty "
        "or past the limit of %s.",
        *(f"{count:,}" for count in (len(texts), posts.height, MAX_POSTS)),
    )
    if texts.is_empty():
        raise MoodlineError("--unlabelled holds no post that is not in the labelled file.")
    return texts


def self_train(
    best: Attempt,
    recipe: Recipe,
    task: Task,
    unlabelled: pl.Series,
    settings: Settings,
    work: Path | None,
) -> tuple[Attempt, list[dict[str, Any]]]:
    """The last model that improved on validation, and what each round did."""
    if recipe.languages:
        found = language.detect(prepare(unlabelled), recipe.languages)
        unlabelled = unlabelled.filter(found.is_in(recipe.languages))
    pool, rounds = prepare(unlabelled, recipe.steps), list[dict[str, Any]]()
    for number in range(1, settings.rounds + 1):
        quotas = GROWTH * number * np.bincount(task.labels)
        texts = pool.head(10 * int(quotas.sum()))
        if texts.is_empty():
            break
        chances = softmax(best.fitted.logits(texts) / best.temperature)
        labels, sure = chances.argmax(1), chances.max(1) >= settings.confidence
        # Quotas keep the classes in proportion, so that an easy one cannot take over.
        rows = np.concatenate(
            [np.flatnonzero(sure & (labels == y))[:quota] for y, quota in enumerate(quotas)]
        )
        outcome: dict[str, Any] = {"added": len(rows), "before": best.validation["macro_f1"]}
        rounds.append(outcome | {"kept": False, "seconds": 0})
        if not len(rows):
            log.info("Round %d: no prediction is %.0f%% sure.", number, 100 * settings.confidence)
            break
        grown = replace(
            task,
            texts=pl.concat([task.texts, texts.gather(rows)]),
            labels=np.r_[task.labels, labels[rows]],
        )
        try:
            tried = attempt(recipe.method, grown, best.params, work)
        except MoodlineError as error:
            log.warning("Round %d is dropped. %s", number, error)
            break
        after = tried.validation["macro_f1"]
        rounds[-1] |= {"after": after, "kept": after > outcome["before"], "seconds": tried.seconds}
        log.info(
            "Round %d: with %s predictions, validation macro-F1 went from %.1f to %.1f. %s",
            number,
            f"{len(rows):,}",
            100 * outcome["before"],
            100 * after,
            "Kept." if rounds[-1]["kept"] else "Dropped.",
        )
        if not rounds[-1]["kept"]:
            break
        best = tried
    return best, rounds
