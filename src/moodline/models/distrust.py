"""A model may come from anyone: keep it to its own folder, and name it when it fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from moodline.errors import MoodlineError, first_line
from moodline.models.pipeline import Classifier, Matrix

LARGEST_JSON = 100_000_000


def refusal(model: object, reason: str) -> MoodlineError:
    return MoodlineError(f"The model {model} is refused: {reason}.")


def check_file(folder: Path, path: Path, largest: int | None = None) -> None:
    """If it is there at all, it must be an ordinary file within the folder."""
    if not path.resolve().is_relative_to(folder.resolve()):
        raise refusal(folder, f"{path.name} is a link out of it. If you trust that, copy it in")
    if path.exists() and not path.is_file():
        raise refusal(folder, f"{path.name} is not an ordinary file")
    largest = LARGEST_JSON if path.suffix == ".json" else largest
    if largest and path.exists() and path.stat().st_size > largest:
        raise refusal(folder, f"{path.name} is over the limit of {largest // 10**6:,} MB")


@contextmanager
def or_damaged(model: object) -> Iterator[None]:
    try:
        yield
    except (MoodlineError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in tokenizers is nothing narrower
        raise MoodlineError(f"The model {model} is damaged ({first_line(error)}).") from error


@dataclass(frozen=True)
class Checked:
    """Damage may show only on some text, long after the model opened."""

    model: object
    classify: Classifier
    classes: int

    def __call__(self, texts: pl.Series) -> Matrix:
        with or_damaged(self.model), np.errstate(all="ignore"):
            chances = self.classify(texts)
            if chances.shape != (len(texts), self.classes):
                raise ValueError("the weights do not fit the classes")
            if not np.isfinite(chances).all():
                raise ValueError("its answers are not numbers")
        return chances
