"""First labels from a lexicon or a model, each with how doubtful it is."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation.metrics import Numbers
from moodline.labelling import wordlists
from moodline.labelling.store import MODEL, RULE
from moodline.models import language, lexicons
from moodline.models.classes import ranks, sign
from moodline.models.loading import ModelChoice, load
from moodline.models.pipeline import Pipeline, softmax
from moodline.models.preparation import prepare
from moodline.models.protocol import SENTIMENTS, Model
from moodline.scoring.scorer import score_texts

log = logging.getLogger(__name__)

SPANISH = "spanish"
SCHEMES = {
    2: ["negative", "positive"],
    3: list(SENTIMENTS),
    5: ["very negative", *SENTIMENTS, "very positive"],
}
STRONG = 0.6
"""From this score up, a post is very positive."""

_LEAST = 1e-6
_MODEL_NEUTRAL = 1 / 3
_OTHER_LANGUAGE = 0.25
# The user's own words may be in any language.
_ANY_TEXT = Pipeline("words", "", SENTIMENTS, (), lambda texts: softmax(np.zeros((len(texts), 3))))


@dataclass(frozen=True)
class Labeller:
    name: str
    model: Model
    """Makes the labels or, beside a rule, says which posts can be scored."""
    rate: Callable[[pl.Series], Numbers] | None = None
    """A rule's score for each text, from -1 to 1."""
    neutral: float = _MODEL_NEUTRAL
    lang: str | None = None

    @property
    def source(self) -> str:
        return RULE if self.rate else MODEL


def labeller(model: ModelChoice | None, words: object = None) -> Labeller:
    if words is not None:
        if model is not None:
            raise MoodlineError("First labels come from --model or from --words, not from both.")
        name = Path(words).name if isinstance(words, str | PathLike) else "a word list"
        rate = partial(wordlists.rate, words=wordlists.read_words(words))
        return Labeller(name, _ANY_TEXT, rate, _LEAST)
    if model == SPANISH:
        rate = partial(wordlists.rate, words=wordlists.spanish())
        return Labeller(SPANISH, load("fast"), rate, wordlists.SPANISH_NEUTRAL, "es")
    loaded = load("default" if model is None else model)
    # A model that was trained on VADER's labels may well bear its name.
    if (name := loaded.name) in lexicons.NEUTRAL and model in (name, loaded):
        return Labeller(name, loaded, partial(lexicons.ratings, name), lexicons.NEUTRAL[name], "en")
    return Labeller(loaded.name, loaded)


def class_names(classes: int | str | Sequence[str]) -> list[str]:
    """From 2, 3 or 5, or from the names themselves."""
    if not isinstance(classes, int | str):
        names = [str(name).strip() for name in classes]
    elif str(classes) in map(str, SCHEMES):
        return SCHEMES[int(classes)]
    else:
        names = [name.strip() for name in str(classes).split(",")]
    if not 2 <= len(names) <= 9 or len({name.lower() for name in names} - {""}) < len(names):
        raise MoodlineError("The classes are 2, 3 or 5, or two to nine names with commas between.")
    return names


def first_labels(
    texts: pl.Series,
    by: Labeller,
    classes: Sequence[str],
    thresholds: Sequence[float] | None = None,
) -> pl.DataFrame:
    """Each text's `label`, `label_source` and `doubt`: null where there is no label to give."""
    scale = ranks(classes)
    ordered = scale is not None and scale == sorted(scale)
    if by.rate is None and thresholds is None and set(classes) == set(by.model.classes):
        scores = score_texts(texts, by.model)
        chances = np.sort(scores.select(f"p_{name}" for name in classes).to_numpy())
        labels, doubt = scores["label"], 1 - (chances[:, -1] - chances[:, -2])
    elif thresholds is None and not (ordered and len(classes) in SCHEMES):
        log.info("%s does not know these classes, so posts have no first label.", by.name)
        labels, doubt = texts.clear(len(texts)), np.full(len(texts), np.nan)
    else:
        cuts = _cuts(len(classes), thresholds, by.neutral)
        score = _scores(texts, by)
        steps = (score[:, None] > cuts[cuts < 0]).sum(1) + (score[:, None] >= cuts[cuts > 0]).sum(1)
        names = pl.Series([classes[0], None, classes[1]] if len(classes) == 2 else classes)
        labels = names.gather(steps).set(pl.Series(np.isnan(score)), None)
        doubt = 1 - np.abs(score[:, None] - cuts).min(axis=1)
        if by.rate and scale:
            doubt = _second_opinion(texts, labels, dict(zip(classes, scale, strict=True)))
    table = pl.DataFrame({"label": labels, "doubt": doubt}, nan_to_null=True)
    known = pl.col("label").is_not_null()
    return table.select(
        "label",
        label_source=pl.when(known).then(pl.lit(by.source)),
        doubt=pl.when(known).then("doubt"),
    )


def _cuts(classes: int, thresholds: Sequence[float] | None, neutral: float) -> Numbers:
    """Where one class ends. Two classes have a gap between them, in which posts get no label."""
    usual: dict[int, list[float]] = {
        2: [0],
        3: [-neutral, neutral],
        5: [-STRONG, -neutral, neutral, STRONG],
    }
    cuts = list(usual[classes] if thresholds is None else thresholds)
    if classes == 2 and len(cuts) == 1:
        cuts *= 2
    wanted = max(classes - 1, 2)
    if len(cuts) != wanted or not all(a <= b for a, b in pairwise([-1, *cuts, 1])):
        raise MoodlineError(
            f"{classes} classes need {'1 or 2' if classes == 2 else wanted} thresholds "
            "from -1 to 1, in rising order."
        )
    # A score on a threshold goes to the stronger class, but never one that is on two, or on 0.
    nudged = np.array(cuts, float)
    for index, cut in enumerate(cuts):
        if cut == 0 or cuts.count(cut) > 1:
            nudged[index] += _LEAST if 2 * index >= len(cuts) else -_LEAST
    return nudged


def _scores(texts: pl.Series, by: Labeller) -> Numbers:
    if by.rate is None:
        polarity = score_texts(texts, by.model)["polarity"]
        if not polarity.count():
            raise MoodlineError(f"The classes of {by.name} have no order to set thresholds on.")
        return polarity.cast(pl.Float64).to_numpy()
    if by.lang:
        others = (language.detect(prepare(texts.head(2000))) != by.lang).to_numpy().mean()
        if others > _OTHER_LANGUAGE:
            log.warning(
                "%s reads only %s, and about %.0f%% of the posts are not. See --lang and --model.",
                by.name if by.lang == "en" else "The word list",
                {"en": "English", "es": "Spanish"}[by.lang],
                100 * others,
            )
    return by.rate(texts)


def _second_opinion(texts: pl.Series, labels: pl.Series, scale: dict[str, int]) -> Numbers:
    """A rule cannot tell when it is wrong. This is the chance that it is, by the `fast` model."""
    columns = [f"p_{name}" for name in SENTIMENTS]
    chances = score_texts(texts, load("fast")).select(columns).fill_null(1 / 3).to_numpy()
    sides = {name: sign(rank) + 1 for name, rank in scale.items()}
    side = labels.replace_strict(sides, default=0, return_dtype=pl.Int64).to_numpy()
    offered = chances[:, sorted(set(sides.values()))].sum(axis=1)
    return np.asarray(1 - chances[np.arange(len(side)), side] / offered)
