"""Whether a stretch of CSV keeps to RFC 4180, with rows of one width."""

import numpy as np
from numpy.typing import NDArray

_QUOTE, _FEED, _RETURN = b'"\n\r'
_IN_CACHE = 2**18


def regular_records(data: bytes, separator: str, width: int) -> tuple[int, int]:
    """The bytes and lines up to the last whole record, or none if any of those is irregular.

    Only the quotes, separators and line breaks are looked at.
    """
    codes, between = np.frombuffer(data, np.uint8), ord(separator)
    places = _places(codes, between)
    marks = codes[places]
    quoted = np.logical_xor.accumulate(marks == _QUOTE)
    ends = np.flatnonzero((marks == _FEED) & ~quoted)
    if not len(ends):
        return 0, 0
    whole = slice(ends[-1] + 1)
    places, marks, quoted = places[whole], marks[whole], quoted[whole]

    quotes, returns = places[marks == _QUOTE], marks == _RETURN
    before, after = codes[quotes[::2] - 1], codes[quotes[1::2] + 1]
    opens = np.isin(before, [between, _FEED, _QUOTE]) | (quotes[::2] == 0)
    closes = np.isin(after, [between, _FEED, _RETURN, _QUOTE])
    bare = codes[places[returns] + 1] != _FEED
    separators = np.diff(np.cumsum((marks == between) & ~quoted)[ends], prepend=0)
    lengths = np.diff(places[ends], prepend=-1)
    blank = (lengths == 1) | ((lengths == 2) & (codes[places[ends] - 1] == _RETURN))
    fitting = (separators == width - 1) | blank
    if not (opens.all() and closes.all() and quoted[returns][bare].all() and fitting.all()):
        return 0, 0
    return int(places[-1]) + 1, int(np.count_nonzero(marks == _FEED) + np.count_nonzero(bare))


def _places(codes: NDArray[np.uint8], separator: int) -> NDArray[np.intp]:
    found = [np.empty(0, np.intp)]
    for start in range(0, len(codes), _IN_CACHE):
        part = codes[start : start + _IN_CACHE]
        marked = (part == _QUOTE) | (part == separator) | (part == _FEED) | (part == _RETURN)
        found.append(np.flatnonzero(marked) + start)
    return np.concatenate(found)
