"""VADER and TextBlob, as baselines. They read any text, and their probabilities are nominal."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from statistics import fmean
from typing import cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.errors import optional
from moodline.models.pipeline import Matrix, Pipeline, softmax
from moodline.models.protocol import SENTIMENTS
from moodline.posts.strings import pieces

NEUTRAL = {"vader": 0.04995, "textblob": 1e-6}
"""How far from 0 a neutral rating goes. VADER's authors say under 0.05; it gives four decimals."""
_PACKAGES = {"vader": "vaderSentiment", "textblob": "textblob"}
_STEEPNESS = 5
_PIECE = 5000  # VADER goes through the whole text for each word that it knows


@cache
def _rater(name: str) -> Callable[[str], float]:
    if name == "textblob":
        # What TextBlob(text).polarity calls, without a new class for every text.
        return cast(Callable[[str], float], optional("textblob.en", "baselines").polarity)
    analyser = optional("vaderSentiment.vaderSentiment", "baselines").SentimentIntensityAnalyzer()
    return lambda text: analyser.polarity_scores(text)["compound"]


def ratings(name: str, texts: pl.Series) -> NDArray[np.float64]:
    """The lexicon's own score for each text, from -1 to 1. A long one gets its pieces' mean."""
    rate = _rater(name)
    return np.array([fmean(map(rate, pieces(text, _PIECE) or [""])) for text in texts], float)


def lexicon(name: str) -> Pipeline:
    """Ratings become probabilities that peak where the lexicon's own rule says."""
    _rater(name)

    def classify(texts: pl.Series) -> Matrix:
        scores, neutral = ratings(name, texts), NEUTRAL[name]
        logits = np.stack([-scores - neutral, np.zeros_like(scores), scores - neutral], axis=1)
        return softmax(_STEEPNESS * logits)

    return Pipeline(name, version(_PACKAGES[name]), SENTIMENTS, (), classify)
