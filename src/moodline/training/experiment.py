"""One corpus and one split, on which any number of models are trained and tested."""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from moodline.errors import MoodlineError, optional
from moodline.evaluation.evaluate import measure
from moodline.evaluation.labels import matching
from moodline.models.protocol import Model
from moodline.options import Options
from moodline.progress import duration
from moodline.scoring.output import write_table
from moodline.scoring.scorer import score_texts
from moodline.sources.reading import Input
from moodline.training.attempts import fingerprint
from moodline.training.corpus import read_corpus
from moodline.training.learning import Learner
from moodline.training.recipe import Recipe
from moodline.training.self_training import read_unlabelled
from moodline.training.settings import Settings
from moodline.training.splits import Partition, Splits, split
from moodline.training.trained import trained_before

log = logging.getLogger(__name__)

WORK = ".moodline-checkpoints"
_FIGURES = ("accuracy", "macro_f1", "macro_recall")
_SMALLEST_JOB = 1000


@dataclass(frozen=True)
class Outcome:
    model: Model
    scores: pl.DataFrame
    """For each of the experiment's `tested` posts, in the corpus's class names."""
    quality: dict[str, Any]


@dataclass(frozen=True)
class Experiment:
    learner: Learner
    splits: Splits
    kept_folds: Path | None = None
    """Where each fold's scores are kept, so that no fold is trained twice."""

    @classmethod
    def prepare(cls, source: Input, settings: Settings, options: Options) -> "Experiment":
        optional("sklearn", "train")
        corpus = read_corpus(source, settings, options)
        splits = split(corpus, settings)
        return cls(Learner(corpus, settings, read_unlabelled(corpus, settings, options)), splits)

    @property
    def tested_on(self) -> str:
        return "test" if self.splits.main.test.height else "folds" if self.splits.folds else "val"

    @property
    def tested(self) -> pl.DataFrame:
        """The test posts; or else every fold's; or else those of validation."""
        if self.tested_on == "folds":
            return pl.concat(fold.test for fold in self.splits.folds)
        return self.splits.main.test if self.tested_on == "test" else self.splits.main.val

    @property
    def about(self) -> dict[str, Any]:
        return self.learner.corpus.about | {
            "split": self.splits.how,
            "posts": self.splits.sizes,
            "folds": len(self.splits.folds),
            "left_out": self.splits.left_out,
            "tested_on": self.tested_on,
        }

    def announce(self, recipes: list[Recipe]) -> None:
        settings, posts = self.learner.settings, max(self.splits.main.train.height, _SMALLEST_JOB)
        rounds = 1 if self.learner.unlabelled is None else 1 + 3 * settings.rounds
        seconds = 0.0
        for recipe in recipes:
            once = recipe.cost * posts / 1000
            seconds += once * rounds + (60 * settings.search_minutes if settings.search else 0)
        estimate = duration(seconds * (1 + len(self.splits.folds)))
        log.info("Training should take %s on two laptop cores; less with a GPU.", estimate)

    @contextmanager
    def resumable(self, folder: Path | None, folds: str = WORK) -> Iterator["Experiment"]:
        """Keep checkpoints in the folder until the work is done, and folds' scores in `folds`."""
        if folder is None:
            yield self
            return
        (folder / WORK).mkdir(parents=True, exist_ok=True)
        learner = replace(self.learner, work=folder / WORK)
        yield replace(self, learner=learner, kept_folds=folder / folds)
        shutil.rmtree(folder / WORK)

    def run(self, recipe: Recipe, earlier: Path | None = None, curve: bool = False) -> Outcome:
        """Train and test. A model in `earlier` that came from the same work is used as it is."""
        corpus, key = self.learner.corpus, self._key(recipe, self.splits.main, curve)
        if model := earlier and trained_before(earlier, key):
            log.info("%s was trained before, on the same posts and settings.", recipe.method)
        else:
            model = self.learner.learn(recipe, self.splits.main, curve)

        outcome = self.test(model)
        if self.splits.folds:
            scores, figures = [], []
            for number, fold in enumerate(self.splits.folds, 1):
                log.info("Fold %d of %d.", number, len(self.splits.folds))
                scores.append(self._fold_scores(recipe, fold))
                figures.append(measure(fold.test["label"], scores[-1], corpus.classes))
            if self.tested_on == "folds":
                pooled = pl.concat(scores)
                found = measure(self.tested["label"], pooled, corpus.classes)
                outcome = Outcome(model, pooled, outcome.quality | found)
            outcome.quality["folds"] = {
                name: {"values": values, "mean": np.mean(values), "sd": np.std(values, ddof=1)}
                for name in _FIGURES
                if (values := [each[name] for each in figures])
            }
        training = model.manifest["training"] | self.about | {"key": key}
        model.manifest.update(
            trained_on=corpus.checksums, training=training, quality=outcome.quality
        )
        return outcome

    def _key(self, recipe: Recipe, part: Partition, curve: bool) -> str:
        learner, corpus = self.learner, self.learner.corpus
        data = [posts[name] for posts in vars(part).values() for name in ("text", "y")]
        chosen = [getattr(learner.settings, name) for name in Settings.LEARNING]
        return fingerprint(
            vars(recipe), chosen, data, learner.unlabelled, corpus.classes, corpus.ordered, curve
        )

    def _fold_scores(self, recipe: Recipe, fold: Partition) -> pl.DataFrame:
        kept = self.kept_folds and self.kept_folds / f"{self._key(recipe, fold, False)}.parquet"
        if kept:
            with suppress(OSError, pl.exceptions.PolarsError):
                return pl.read_parquet(kept.read_bytes())
        scores = score_texts(fold.test["text"], self.learner.learn(recipe, fold))
        if kept:
            write_table(scores, kept)
        return scores

    def test(self, model: Model, posts: pl.DataFrame | None = None) -> Outcome:
        """Score the tested posts as a user would. The model may spell the classes its own way."""
        posts, classes = self.tested if posts is None else posts, self.learner.corpus.classes
        if not (names := matching(model.classes, classes)):
            raise MoodlineError(f"Its classes, {', '.join(model.classes)}, are not these posts'.")
        model.predict(["a"])
        began = time.perf_counter()
        scores = score_texts(posts["text"], model)
        speed = posts.height / (time.perf_counter() - began)
        scores = scores.select(
            pl.col("label").replace(names),
            *(pl.col(f"p_{own}").alias(f"p_{name}") for own, name in names.items()),
        )
        quality = measure(posts["label"], scores, classes) | {"posts_per_second": speed}
        return Outcome(model, scores, quality)
