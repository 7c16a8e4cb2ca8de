"""Choose a method's values on validation: among its variants, then by a search if asked."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from moodline.errors import MoodlineError, optional
from moodline.training.attempts import Attempt, attempt
from moodline.training.recipe import Recipe
from moodline.training.settings import Settings
from moodline.training.task import Params, Task

log = logging.getLogger(__name__)

TRIAL_POSTS = 100_000
_DRAWS_A_POINT = 5
_FAILED = {"macro_f1": 0.0}


@dataclass
class Search:
    recipe: Recipe
    task: Task
    work: Path | None
    best: Attempt | None = None
    trials: list[dict[str, Any]] = field(default_factory=list)
    failure: MoodlineError | None = None

    @property
    def seconds(self) -> float:
        return float(sum(trial["seconds"] for trial in self.trials))

    def score(self, changes: Params) -> float:
        """Validation macro-F1. Values that were tried before are not trained again."""
        params = self.recipe.values(changes)
        whole = (trial for trial in self.trials if "posts" not in trial)
        if not (done := [trial for trial in whole if trial["params"] == params]):
            began = time.monotonic()
            try:
                found = attempt(self.recipe.method, self.task, params, self.work)
                outcome = found.validation | {
                    "seconds": found.seconds,
                    "collapses": found.collapses,
                }
                if self.best is None or found.merit > self.best.merit:
                    self.best = found
            except MoodlineError as error:
                self.failure, outcome = error, _FAILED | {"seconds": time.monotonic() - began}
            done = [{"params": params} | outcome]
            self.trials += done
        return float(done[0]["macro_f1"])


def choose(
    recipe: Recipe, task: Task, settings: Settings, work: Path | None
) -> tuple[Attempt, Search]:
    search = Search(recipe, task, work)
    variants = recipe.variants
    if len(task.val_labels) < recipe.kind.least_validation:
        variants = variants[:1]
    if len(task.labels) > 2 * TRIAL_POSTS and len(variants) > 1:
        search.trials, variants = _tried_on_a_sample(recipe, task, work)
    for variant in variants:
        if search.score(variant) == 1:
            break
    if settings.search and search.best:
        start = search.best.params
        for study, trial, changes in _proposals(recipe, settings):
            # No trial starts that would end past the budget, going by those so far.
            if search.seconds * (1 + 1 / len(search.trials)) > 60 * settings.search_minutes:
                break
            study.tell(trial, search.score(start | changes))
        log.info("The search tried %d sets of values.", len(search.trials))
    if search.best is None:
        raise search.failure or AssertionError
    return search.best, search


def _tried_on_a_sample(
    recipe: Recipe, task: Task, work: Path | None
) -> tuple[list[dict[str, Any]], list[Params]]:
    """The trials, and the one variant that is worth training on every post."""
    sizes = np.ceil(np.bincount(task.labels) * TRIAL_POSTS / len(task.labels)).astype(int)
    trial = Search(recipe, task.sampled(sizes), work)
    best = max(recipe.variants, key=trial.score)
    return [each | {"posts": int(sizes.sum())} for each in trial.trials], [best]


def _proposals(recipe: Recipe, settings: Settings) -> Iterator[tuple[Any, Any, Params]]:
    optuna = optional("optuna", "train")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space = {name: each for name, each in recipe.kind.space.items() if name not in recipe.fixed}
    samplers, points = optuna.samplers, prod(map(len, space.values()))
    sampler = samplers.TPESampler if settings.search == "optuna" else samplers.RandomSampler
    study = optuna.create_study(direction="maximize", sampler=sampler(seed=settings.seed))
    if settings.search == "grid":
        for point in product(*space.values()):
            study.enqueue_trial(dict(zip(space, point, strict=True)))
    for _ in range(points * (1 if settings.search == "grid" else _DRAWS_A_POINT)):
        trial = study.ask()
        yield study, trial, {name: trial.suggest_categorical(name, space[name]) for name in space}
