"""Tell English and Spanish from every other language."""

from collections.abc import Collection
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from moodline.models.linear import Linear
from moodline.models.preparation import ANY_HANDLE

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
_ENOUGH_TELLING = 2
_THREE_WORDS = r"\p{L}\S* .*\p{L}\S* .*\p{L}"  # one or two, like "brilliant day", leave a doubt
_OTHER_SCRIPT = r"[\p{L}--\p{Latin}]"
_OTHER_LETTERS = 4  # fewer are usually a face, like ¯\_(ツ)_/¯


@cache
def _classifier() -> Linear:
    return Linear.load(FOLDER)


def without_numbers(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(r"[0-9]+", " ")


def detect(prepared: pl.Series, expected: Collection[str] = LANGUAGES[:2]) -> pl.Series:
    """One of LANGUAGES for each text. A text in doubt is taken for an expected one."""
    padded = " " + prepared + " "
    chances = np.zeros((len(prepared), len(LANGUAGES)), np.float32)
    for index, words in enumerate(_TELLING):
        found = padded.str.extract_many([f" {word} " for word in words.split()], overlapping=True)
        chances[:, index] = found.list.len()
    doubtful = chances.max(axis=1) < _ENOUGH_TELLING
    chances[doubtful] = _classifier()(without_numbers(prepared.filter(doubtful)))
    other = chances[:, 2] > SURE_OF_OTHER
    unsigned = prepared.filter(other).str.replace_all(ANY_HANDLE, "", literal=True)
    other[other] = unsigned.str.contains(_THREE_WORDS).to_numpy()
    rows = prepared.str.contains(_OTHER_SCRIPT).arg_true()
    mixed = prepared.gather(rows).str.replace_all(ANY_HANDLE, "", literal=True)
    letters, latin = mixed.str.count_matches(_OTHER_SCRIPT), mixed.str.count_matches(r"\p{Latin}")
    only_words = (latin == 0) & mixed.str.contains(rf"{_OTHER_SCRIPT}{{2}}")
    other[rows] |= (only_words | (letters >= _OTHER_LETTERS) & (2 * letters > latin)).to_numpy()
    for index, code in enumerate(LANGUAGES[:2]):
        chances[:, index] *= (code in expected) | (chances[:, index] > SURE_OF_OTHER)
    return pl.Series(LANGUAGES).gather(np.where(other, 2, chances[:, :2].argmax(axis=1)))
