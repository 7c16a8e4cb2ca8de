"""Word clouds: each word goes to the free spot nearest the middle."""

import unicodedata
from dataclasses import dataclass

import numpy as np

WIDTH, HEIGHT = 300, 230
_SMALLEST, _LARGEST = 12, 42
_GAP, _LEADING = 4, 1.08
_XS, _YS = np.arange(0, WIDTH, 6), np.arange(0, HEIGHT, 3)
_DISTANCE = np.hypot(_XS[:, None] / WIDTH - 0.5, _YS / HEIGHT - 0.5)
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
    for text, count in counts:
        ems = _ems(text) or 1
        size = max(_SMALLEST, _LARGEST * (count / counts[0][1]) ** 0.5)
        size = round(min(size, 0.9 * WIDTH / ems), 1)
        width = round(ems * size, 1)
        others = np.array([(it.x, it.y, it.width, it.size) for it in placed]).reshape(-1, 4).T
        across = np.abs(_XS - others[0, :, None]) < (others[2, :, None] + width) / 2 + _GAP
        down = np.abs(_YS - others[1, :, None]) < (others[3, :, None] + size) / 2 * _LEADING
        inside = np.outer(
            np.abs(_XS - WIDTH / 2) < (WIDTH - width) / 2,
            np.abs(_YS - HEIGHT / 2) < (HEIGHT - size * _LEADING) / 2,
        )
        free = inside & ~(across.T @ down)
        if free.any() and size >= _SMALLEST:
            column, row = np.unravel_index(np.where(free, _DISTANCE, np.inf).argmin(), free.shape)
            placed.append(Word(text, int(_XS[column]), int(_YS[row]), width, size))
    return placed


def _ems(text: str) -> float:
    letters = [
        each for each in unicodedata.normalize("NFD", text) if not unicodedata.combining(each)
    ]
    return sum(
        1 if unicodedata.east_asian_width(each) == "W" else _WIDTHS.get(each, 0.58)
        for each in letters
    )
