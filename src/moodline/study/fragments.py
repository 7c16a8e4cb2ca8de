"""Scoring parts of posts."""

from dataclasses import replace

import polars as pl

from moodline.models.pipeline import Pipeline
from moodline.models.protocol import Model
from moodline.training.trained import Trained


def for_fragments(model: Model) -> Model:
    """The model, declining no text for its language: a word or two are too few to tell it by."""
    model = model.pipeline if isinstance(model, Trained) else model
    if not isinstance(model, Pipeline) or not (detect := model.detect):
        return model
    covered = list(model.neutral_offsets)

    def lenient(texts: pl.Series) -> pl.Series:
        return detect(texts).replace_strict(covered, covered, default=covered[0])

    return replace(model, detect=lenient)
