"""From a recipe and a partition to a finished model."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

from moodline._version import __version__
from moodline.errors import MoodlineError
from moodline.models.preparation import prepare
from moodline.training.attempts import Attempt, attempt
from moodline.training.corpus import Corpus
from moodline.training.judging import probe, quality
from moodline.training.recipe import Recipe
from moodline.training.search import choose
from moodline.training.self_training import self_train
from moodline.training.settings import Settings
from moodline.training.splits import Partition
from moodline.training.task import Task
from moodline.training.trained import Trained

_CURVE_SHARES = (1 / 16, 1 / 4)


@dataclass(frozen=True)
class Learner:
    corpus: Corpus
    settings: Settings
    unlabelled: pl.Series | None = None
    work: Path | None = None
    """Where checkpoints go."""

    def learn(self, recipe: Recipe, part: Partition, curve: bool = False) -> Trained:
        """`curve` adds a learning curve by size, for a method that has no epochs."""
        corpus, settings = self.corpus, self.settings
        task = task_for(recipe, part, corpus, settings.seed).balanced(settings.balance)
        best, search = choose(recipe, task, settings, self.work)
        rounds: list[dict[str, Any]] = []
        by_size = _by_size(recipe, task, best) if curve and not recipe.kind.builder else []
        if self.unlabelled is not None:
            best, rounds = self_train(best, recipe, task, self.unlabelled, settings, self.work)

        with TemporaryDirectory() as folder:
            stored = best.fitted.save(Path(folder), best.temperature)
            training = best.fitted.record | {
                "moodline": __version__,
                "method": recipe.method,
                "params": best.params,
                "steps": list(recipe.steps),
                "balance": "weights" if best.collapses else settings.balance,
                "seed": settings.seed,
                "temperature": best.temperature,
                "seconds": search.seconds + sum(each["seconds"] for each in rounds),
                "collapses": best.collapses,
                "trials": search.trials,
                "self_training": rounds,
                "by_size": by_size,
                "validation": best.validation,
            }
            manifest = {
                "name": recipe.method,
                **stored,
                "classes": list(corpus.classes),
                "ordered": corpus.ordered,
                "languages": {code: {"neutral_offset": 0} for code in recipe.languages},
                "preparation": list(recipe.steps),
                "training": training,
            }
            return Trained.gather(Path(folder), manifest)


def task_for(recipe: Recipe, part: Partition, corpus: Corpus, seed: int) -> Task:
    return Task(
        prepare(part.train["text"], recipe.steps),
        part.train["y"].to_numpy(),
        prepare(part.val["text"], recipe.steps),
        part.val["y"].to_numpy(),
        corpus.classes,
        corpus.ordered,
        recipe.lang,
        seed,
    )


def _by_size(recipe: Recipe, task: Task, best: Attempt) -> list[dict[str, float]]:
    points = []
    for share in (*_CURVE_SHARES, 1):
        some = task.sampled(np.ceil(share * np.bincount(task.labels)).astype(int))
        with suppress(MoodlineError):  # too few posts may teach nothing
            found = best if share == 1 else attempt(recipe.method, some, best.params, None, 0)
            rows = probe(len(some.labels))
            own = quality(found.fitted.logits(some.texts.gather(rows)), some.labels[rows])
            points.append(
                {"posts": len(some.labels), "train_accuracy": own["accuracy"]} | found.validation
            )
    return points
