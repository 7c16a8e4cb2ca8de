"""Tell whether a lexicon or a model made a file's labels.

People agree with a lexicon on easy posts too. What gives a lexicon away is that the labels side
with it where a better judge, moodline's `fast` model, says otherwise.
"""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation.intervals import wilson
from moodline.evaluation.metrics import Labels, Numbers
from moodline.models.loading import load

SAMPLE = 1000

_LEXICONS = {"vader": "VADER", "textblob": "TextBlob"}
_MOST_CLASSES = 7
_FEWEST_POSTS = 50
_DEFAULT_SAMPLE = 300
# Cohen's kappa with the labels. A lexicon gets more room: it may have seen the text otherwise.
_LEXICON_KAPPA, _MODEL_KAPPA, _WORTH_DEFAULT = 0.6, 0.9, 0.55
_SIDES_WITH = 0.6


@dataclass(frozen=True)
class Origin:
    kind: str | None = None
    """"rule" or "model"; None where there is no sign of either."""
    name: str | None = None
    sentence: str | None = None
    agreement: dict[str, float] = field(default_factory=dict)
    """The share of the sample's labels that each candidate gives, at its best thresholds."""
    untested: list[str] = field(default_factory=list)
    """The lexicons that are not installed."""

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def label_origin(
    texts: pl.Series, labels: pl.Series, sources: pl.Series | None = None, *, models: bool = True
) -> Origin:
    """By the file's own `label_source` column if that admits it, or else by a test of a sample."""
    if sources is not None and (stated := _stated(sources)):
        return stated
    rows = pl.DataFrame({"text": texts, "label": labels.cast(pl.String)}).drop_nulls()
    rows = rows.unique("text", keep="first").sort("text")
    rows = rows[np.random.default_rng(0).permutation(rows.height)[:SAMPLE]]
    if rows.height < _FEWEST_POSTS or not 2 <= rows["label"].n_unique() <= _MOST_CLASSES:
        return Origin()
    truth = rows["label"].rank("dense").cast(pl.Int64).to_numpy() - 1

    guesses, untested = {"fast": _imitation("fast", rows["text"], truth)}, []
    for name, title in _LEXICONS.items():
        try:
            guesses[name] = _imitation(name, rows["text"], truth)
        except MoodlineError:
            untested.append(title)
    rivals = {name: "fast" for name in guesses if name in _LEXICONS}
    if models and _kappa(guesses["fast"], truth) > _WORTH_DEFAULT:
        few = slice(_DEFAULT_SAMPLE)
        guesses["default"] = _imitation("default", rows["text"][few], truth[few])
        rivals |= {"fast": "default", "default": "fast"}
    shares = {name: float((guess == truth[: len(guess)]).mean()) for name, guess in guesses.items()}

    for name in sorted(rivals, key=lambda name: -shares[name]):
        is_rule = name in _LEXICONS
        close = _kappa(guesses[name], truth) >= (_LEXICON_KAPPA if is_rule else _MODEL_KAPPA)
        if close and _sides_with(guesses[name], guesses[rivals[name]], truth):
            kind, title = ("rule", _LEXICONS[name]) if is_rule else ("model", name)
            who = f"{title}, a lexicon" if is_rule else f"moodline's {name} model"
            sentence = (
                f"The labels follow {who}, which gives {shares[name]:.0%} of them in a sample of "
                f"{len(guesses[name]):,}. {_meaning(kind)}"
            )
            return Origin(kind, title, sentence, shares, untested)
    return Origin(agreement=shares, untested=untested)


def _meaning(kind: str) -> str:
    return f"A high score on them shows agreement with that {kind}, not with people."


def _stated(sources: pl.Series) -> Origin | None:
    counts = {kind: int((sources == kind).sum()) for kind in ("rule", "model")}
    if not any(counts.values()):
        return None
    kind = max(counts, key=lambda kind: counts[kind])
    parts = " and ".join(f"{count:,} from a {kind}" for kind, count in counts.items() if count)
    return Origin(kind, None, f"The {len(sources):,} labels include {parts}. {_meaning(kind)}")


def _imitation(name: str, texts: pl.Series, truth: Labels) -> Labels:
    """The nearest that a candidate comes to the labels: by thresholds, or by its own classes."""
    scores = load(name).predict(texts)
    own = scores["label"].fill_null("").rank("dense").cast(pl.Int64).to_numpy()
    counts = np.zeros((own.max() + 1, truth.max() + 1))
    np.add.at(counts, (own, truth), 1)
    tries = [
        counts.argmax(axis=1)[own],
        _thresholded(scores["polarity"].fill_null(0).to_numpy(), truth),
    ]
    return np.asarray(max(tries, key=lambda guess: int((guess == truth).sum())))


def _thresholded(scores: Numbers, truth: Labels) -> Labels:
    """The classes, in the order of their mean scores, cut where most labels come out right."""
    present = np.unique(truth)
    order = present[np.argsort([scores[truth == each].mean() for each in present])]
    levels, level = np.unique(scores, return_inverse=True)
    best, starts = np.zeros(len(levels) + 1), []
    for turn, each in enumerate(order):
        below = np.r_[0, np.bincount(level[truth == each], minlength=len(levels)).cumsum()]
        # best[i] is the most that are right among the lowest i levels, with the classes so far.
        gain = best - below if turn else np.zeros_like(best)
        starts.append(gain)
        best = below + np.maximum.accumulate(gain)
    guess, end = np.empty(len(levels), np.int64), len(levels)
    for each, gain in zip(order[::-1], starts[::-1], strict=True):
        start = int(gain[: end + 1].argmax())
        guess[start:end], end = each, start
    return guess[level]


def _kappa(guess: Labels, truth: Labels) -> float:
    truth = truth[: len(guess)]
    chance = sum((guess == each).mean() * (truth == each).mean() for each in np.unique(truth))
    return float(((guess == truth).mean() - chance) / max(1 - chance, 1e-9))


def _sides_with(guess: Labels, rival: Labels, truth: Labels) -> bool:
    """Where just one of the two is right, is it clearly more often `guess`?"""
    size = min(len(guess), len(rival))
    right, other = guess[:size] == truth[:size], rival[:size] == truth[:size]
    wins, contested = int((right & ~other).sum()), int((right != other).sum())
    low, _ = wilson(pl.lit(wins), pl.lit(contested))
    return contested >= 20 and bool(pl.select(low).item() > _SIDES_WITH)
