"""Measure public mood from social-media posts: a file of posts in, a report out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from moodline._version import __version__
from moodline.errors import MoodlineError

if TYPE_CHECKING:
    from moodline.analysis import Study, analyze, follow
    from moodline.comparison import Comparison, compare
    from moodline.evaluation.evaluate import evaluate
    from moodline.labelling.checks import audit
    from moodline.labelling.session import Labels, label
    from moodline.models.loading import load
    from moodline.models.protocol import Model
    from moodline.scoring.job import score_file
    from moodline.scoring.scorer import score
    from moodline.scoring.selection import read
    from moodline.study.accounts import concentration
    from moodline.study.accuracy import accuracy
    from moodline.study.aspects import aspects
    from moodline.study.difference import difference
    from moodline.study.engagement import engagement
    from moodline.study.events import around_events
    from moodline.study.explain import explain
    from moodline.study.inspection import inspect
    from moodline.study.noise import noise
    from moodline.study.places import locate, places
    from moodline.study.planning import labels_needed
    from moodline.study.shares import shares
    from moodline.study.subjectivity import subjectivity
    from moodline.study.topics import topics
    from moodline.study.turning_points import turning_points
    from moodline.study.words import words
    from moodline.training.estimator import SentimentClassifier
    from moodline.training.train import train

__all__ = [
    "Comparison",
    "Labels",
    "Model",
    "MoodlineError",
    "SentimentClassifier",
    "Study",
    "__version__",
    "accuracy",
    "analyze",
    "around_events",
    "aspects",
    "audit",
    "compare",
    "concentration",
    "difference",
    "engagement",
    "evaluate",
    "explain",
    "follow",
    "inspect",
    "label",
    "labels_needed",
    "load",
    "locate",
    "noise",
    "places",
    "read",
    "score",
    "score_file",
    "shares",
    "subjectivity",
    "topics",
    "train",
    "turning_points",
    "words",
]

# Imported on first use, so that `moodline --help` loads nothing heavy.
_HOMES = {
    "Comparison": "comparison",
    "Labels": "labelling.session",
    "Model": "models.protocol",
    "SentimentClassifier": "training.estimator",
    "Study": "analysis",
    "accuracy": "study.accuracy",
    "analyze": "analysis",
    "around_events": "study.events",
    "aspects": "study.aspects",
    "audit": "labelling.checks",
    "compare": "comparison",
    "concentration": "study.accounts",
    "difference": "study.difference",
    "engagement": "study.engagement",
    "evaluate": "evaluation.evaluate",
    "explain": "study.explain",
    "follow": "analysis",
    "inspect": "study.inspection",
    "label": "labelling.session",
    "labels_needed": "study.planning",
    "load": "models.loading",
    "locate": "study.places",
    "noise": "study.noise",
    "places": "study.places",
    "read": "scoring.selection",
    "score": "scoring.scorer",
    "score_file": "scoring.job",
    "shares": "study.shares",
    "subjectivity": "study.subjectivity",
    "topics": "study.topics",
    "train": "training.train",
    "turning_points": "study.turning_points",
    "words": "study.words",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'moodline' has no attribute {name!r}")
    return getattr(import_module(f"moodline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
