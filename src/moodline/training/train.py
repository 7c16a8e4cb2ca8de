"""Train one model."""

import logging
from os import PathLike
from pathlib import Path
from typing import Any, cast

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation.evaluate import measure
from moodline.evaluation.labels import matching
from moodline.models.loading import load
from moodline.models.protocol import SENTIMENTS
from moodline.options import divide, listing
from moodline.sources.reading import Input
from moodline.training.experiment import Experiment
from moodline.training.recipe import check_method, check_used, language_shares, recipe_for
from moodline.training.settings import Settings
from moodline.training.trained import Trained, check_folder

log = logging.getLogger(__name__)

MOST_COMPARED = 5000
"""Held-out posts for the built-in model, which may be far slower than the trained one."""


def train(
    source: Input,
    method: str = "small",
    output: str | PathLike[str] | None = None,
    **given: Any,
) -> Trained:
    """Train, validate and test a model. Its `manifest` holds the settings and the figures.

    With `output`, the model is saved there, and an interrupted run resumes. `given` are the fields
    of `Settings` and of `Options`.
    """
    settings, options = divide(Settings, given)
    method, folder = check_method(method), None if output is None else Path(output).expanduser()
    check_used([method], settings)
    base, *others = listing(settings.base) or [""]
    if others:
        raise MoodlineError("train takes one --base. To try several, use compare.")
    if folder:
        check_folder(folder)
    experiment = Experiment.prepare(source, settings, options)
    recipe = recipe_for(
        method, language_shares(experiment.splits.main.train["text"]), settings, base
    )
    experiment.announce([recipe])
    with experiment.resumable(folder) as resumable:
        outcome = resumable.run(recipe)
        model = cast(Trained, outcome.model)
        _beside_built_in(model, outcome.scores, experiment)
        if folder:
            model.save(folder)
    return model


def _beside_built_in(model: Trained, scores: pl.DataFrame, experiment: Experiment) -> None:
    """Say so if the built-in model, which needs no labels, does better on the same posts."""
    if not matching(SENTIMENTS, model.classes):
        return
    rows = np.sort(np.random.default_rng(0).permutation(scores.height)[:MOST_COMPARED])
    posts = experiment.tested[rows]
    ours = measure(posts["label"], scores[rows], model.classes)
    theirs = experiment.test(load("default"), posts).quality
    is_better = theirs["macro_f1"] > ours["macro_f1"]
    model.manifest["quality"] |= {
        "built_in": {name: theirs[name] for name in ("accuracy", "macro_f1", "n")},
        "recommended": "default" if is_better else model.name,
    }
    if is_better:
        log.warning(
            "This model did not beat the built-in one on the held-out posts (macro-F1 %.1f against "
            "%.1f). We recommend --model default, or more labels.",
            100 * ours["macro_f1"],
            100 * theirs["macro_f1"],
        )
