"""Word clouds: each word goes to the free spot nearest the middle."""

import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 300, 230
_SMALLEST, _LARGEST = 12, 42
# In ems of a bold sans-serif. The page fits each word to its box, so any font will do.
_WIDTHS = dict.fromkeys("ijl'", 0.28) | dict.fromkeys("ftr ", 0.35) | {"m": 0.89, "w": 0.78}


@dataclass
class Word:
    text: str
    x: float
    y: float
    """Of its middle."""
    width: float
    size: float


def lay_out(counts: list[tuple[str, int]]) -> list[Word]:
    """The commonest come first. A word's area follows its count; one with no room is left out."""
    placed: list[Word] = []
    spots, boxes = _spots(), np.empty((0, 4))
    for text, count in counts:
        ems = _ems(text)
        size = max(_SMALLEST, _LARGEST * (count / counts[0][1]) ** 0.5)
        size = min(size, 0.9 * WIDTH / ems)
        half = np.array([ems * size / 2 + 2, size * 0.54])
        free = ((spots >= half) & (spots <= np.array([WIDTH, HEIGHT]) - half)).all(axis=1)
        for box in boxes:
            free &= (np.abs(spots - box[:2]) >= box[2:] + half).any(axis=1)
        if free.any() and size >= _SMALLEST:
            x, y = spots[free.argmax()]
            boxes = np.vstack([boxes, [x, y, *half]])
            placed.append(Word(text, float(x), float(y), round(ems * size, 1), round(size, 1)))
    return placed


def _ems(text: str) -> float:
    letters = [
        each for each in unicodedata.normalize("NFD", text) if not unicodedata.combining(each)
    ]
    return sum(
        1 if unicodedata.east_asian_width(each) == "W" else _WIDTHS.get(each, 0.58)
        for each in letters
    )


@cache
def _spots() -> NDArray[np.float64]:
    grid = np.mgrid[0:WIDTH:6, 0:HEIGHT:3].reshape(2, -1).T.astype(float)
    distance = ((grid / [WIDTH, HEIGHT] - 0.5) ** 2).sum(axis=1)
    return np.asarray(grid[np.argsort(distance, kind="stable")])
