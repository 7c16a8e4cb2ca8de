"""What validation says about a model that is being trained."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from moodline.evaluation.metrics import Labels, confusion, figures
from moodline.models.pipeline import Matrix, softmax

PROBE_POSTS = 400
_ONE_CLASS = 0.99
_TEMPERATURES = np.geomspace(0.02, 500, 120)


class Collapsed(Exception):
    """The model gives one answer to everything."""


@dataclass(frozen=True)
class Check:
    epoch: float
    train_accuracy: float
    train_loss: float
    accuracy: float
    loss: float
    macro_f1: float

    @property
    def merit(self) -> tuple[float, float]:
        return self.macro_f1, -self.loss

    def __str__(self) -> str:
        return (
            f"Epoch {self.epoch:.3g}: {self.train_accuracy:.1%} right in training, "
            f"{self.accuracy:.1%} in validation."
        )


def probe(posts: int) -> NDArray[np.intp]:
    """The training posts that stand for all of them."""
    return np.random.default_rng(0).permutation(posts)[:PROBE_POSTS]


def quality(logits: Matrix, labels: Labels) -> dict[str, float]:
    found = figures(confusion(labels, logits.argmax(1), logits.shape[1]))
    chances = softmax(logits)[np.arange(len(labels)), labels]
    loss = float(-np.log(chances.clip(min=1e-9)).mean())
    return {name: float(found[name]) for name in ("accuracy", "macro_f1")} | {"loss": loss}


def check(epoch: float, own: Matrix, own_labels: Labels, logits: Matrix, labels: Labels) -> Check:
    training = quality(own, own_labels)
    return Check(epoch, training["accuracy"], training["loss"], **quality(logits, labels))


def has_collapsed(logits: Matrix, labels: Labels) -> bool:
    """Whether nearly all these training posts get one class, with few of the others found."""
    predicted = logits.argmax(1)
    favourite = np.bincount(predicted).argmax()
    others = predicted[labels != favourite]
    lopsided = (predicted == favourite).mean() >= _ONE_CLASS
    return not np.isfinite(logits).all() or bool(
        lopsided and len(others) and (others == favourite).mean() > 0.9
    )


def temperature(logits: Matrix, labels: Labels) -> float:
    """The divisor that makes the probabilities fit validation best. No label changes.

    The labels are softened as Platt does, so that a few easy posts cannot make a model certain.
    """
    posts, classes = logits.shape
    targets = (np.eye(classes)[labels] * posts + 1) / (posts + classes)
    losses = [
        -(targets * np.log(softmax(logits / each).clip(min=1e-30))).sum() for each in _TEMPERATURES
    ]
    return float(_TEMPERATURES[np.argmin(losses)])
