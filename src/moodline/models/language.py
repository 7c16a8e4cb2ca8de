"""Tell English and Spanish from every other language."""

from collections.abc import Collection
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from moodline.models import lookup
from moodline.models.linear import Linear
from moodline.models.preparation import ANY_HANDLE
from moodline.posts import parts, strings
from moodline.posts.strings import Indices, Mask, Texts

FOLDER = Path(__file__).parent / "builtin" / "language"
LANGUAGES = ("en", "es", "other")
"""Nigerian Pidgin counts as English."""
SURE_OF_OTHER = 0.95

# Common words of English and of Spanish that are rare elsewhere. Two of them settle the matter, so
# that no run of foreign names can outvote them.
_TELLING = (
    "the and with this that you are not have has from they she his it it's i'm what just about "
    "of for be by my your who how but our were been would their",
    "y los las pero muy hay ya yo cuando también qué hoy ahora más sin fue están",
)
_TELLING_WORDS = lookup.Words(" ".join(_TELLING).split())
_TOLD = np.repeat([2, 0, 1], [1, *(len(words.split()) for words in _TELLING)])
"""The language of each telling word, after "other" for any word that is not one."""
_ENOUGH_TELLING = 2
# One or two, like "brilliant day", leave a doubt.
_THREE_WORDS = r"^(?:\P{L}*\p{L}[^ ]* ){2}\P{L}*\p{L}"
_OTHER_SCRIPT = r"[\p{L}--\p{Latin}]"
_OTHER_LETTERS = 4  # fewer are usually a face, like ¯\_(ツ)_/¯


@cache
def _classifier() -> Linear:
    return Linear.load(FOLDER)


def without_numbers(texts: Texts) -> Texts:
    return strings.replace(texts, r"[0-9]+", " ")


def detect(prepared: pl.Series, expected: Collection[str] = LANGUAGES[:2]) -> pl.Series:
    """One of LANGUAGES for each text. A text in doubt is taken for an expected one."""
    found = parts.measured(prepared, partial(_languages, expected=expected))
    return parts.named(LANGUAGES, found)


def _languages(texts: Texts, expected: Collection[str]) -> Indices:
    words, rows = strings.split(texts, " ")
    cells = rows * len(LANGUAGES) + _TOLD.take(_TELLING_WORDS.places(words))
    counts = np.bincount(cells, minlength=len(texts) * len(LANGUAGES))
    chances = counts.reshape(-1, len(LANGUAGES)).astype(np.float32)
    chances[:, 2] = 0
    if (doubtful := np.maximum(chances[:, 0], chances[:, 1]) < _ENOUGH_TELLING).any():
        chances[doubtful] = _classifier().chances(without_numbers(strings.chosen(texts, doubtful)))
    if (other := chances[:, 2] > SURE_OF_OTHER).any():
        other[other] = strings.contains(_unsigned(texts, other), _THREE_WORDS)
    if (mixed := strings.contains(texts, _OTHER_SCRIPT)).any():
        other[mixed] |= _in_other_script(_unsigned(texts, mixed))
    for index, code in enumerate(LANGUAGES[:2]):
        if code not in expected:
            chances[:, index] *= chances[:, index] > SURE_OF_OTHER
    return np.where(other, 2, chances[:, 1] > chances[:, 0])


def _unsigned(texts: Texts, rows: Mask) -> Texts:
    return strings.swap(strings.chosen(texts, rows), {ANY_HANDLE: ""})


def _in_other_script(texts: Texts) -> Mask:
    letters, latin = strings.count(texts, _OTHER_SCRIPT), strings.count(texts, r"\p{Latin}")
    only_words = (latin == 0) & strings.contains(texts, rf"{_OTHER_SCRIPT}{{2}}")
    return np.asarray(only_words | (letters >= _OTHER_LETTERS) & (2 * letters > latin))
