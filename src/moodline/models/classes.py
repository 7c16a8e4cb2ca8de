"""What a class's name says about its sentiment, in English and Spanish."""

import re
from collections.abc import Sequence

from moodline.sources.formats import spelling

_SPELLINGS = {
    -1: "negative neg negativo negativa",
    0: "neutral neu neutro neutra",
    1: "positive pos positivo positiva",
}
_RANKS = {word: rank for rank, words in _SPELLINGS.items() for word in words.split()}
_STRONG = "extremely|very|strongly|muy|extremadamente"


def rank(name: str) -> int | None:
    """From -2 for "very negative" to 2 for "very positive". None if it names no sentiment."""
    plain = spelling(name) + "+" * name.count("+")  # P+ is another class than P
    if stars := re.fullmatch("([1-5])(?:stars?|estrellas?)", plain):
        return int(stars[1]) - 3
    weak = re.sub(f"^(?:{_STRONG})", "", plain)
    return _RANKS[weak] * (1 if weak == plain else 2) if weak in _RANKS else None


def ranks(names: Sequence[str]) -> list[int] | None:
    """Each name's rank, if every one names a different sentiment."""
    found = [each for each in map(rank, names) if each is not None]
    return found if len(set(found)) == len(names) else None


def polarities(names: Sequence[str]) -> list[float]:
    """Each ordered class's place from -1 to 1. Neutral is at 0, even if it is an end."""
    if found := ranks(names):
        return [each / max(map(abs, found)) for each in found]
    return [2 * index / (len(names) - 1) - 1 for index in range(len(names))]


def sign(rank: int) -> int:
    return (rank > 0) - (rank < 0)


def neutral_of(names: Sequence[str]) -> int | None:
    return next((index for index, name in enumerate(names) if rank(name) == 0), None)
