"""Where a series of daily shares steps to a new level.

A day's shares have a row, and its variance is in units of share × (1 − share): 1/n for n
independent posts.
"""

from statistics import NormalDist

import numpy as np

from moodline.evaluation.metrics import Numbers

FALSE_ALARMS = 0.02
"""Set below the 5% that is promised, since swings may fall on some classes more than on others."""
_SWINGS = np.concatenate([[0], np.geomspace(1e-5, 1, 120)])
_OUTLIER = 3


def swing(shares: Numbers, variances: Numbers) -> float:
    """The variance that the mood itself has from day to day, beyond what sampling gives.

    It comes from the gaps between neighbouring days, with large ones capped, so that a real step
    hardly raises it.
    """
    usual = np.average(shares, axis=0, weights=1 / variances)
    gaps = (np.diff(shares, axis=0) ** 2 / np.maximum(usual, 1e-12)).sum(axis=1)
    freedom = max(np.count_nonzero(usual) - 1, 1)
    weights = 1 / (variances[1:] + variances[:-1] + 2 * _SWINGS[:, None])
    excess = (weights * (np.minimum(weights * gaps / freedom, _OUTLIER) - 0.95)).sum(axis=1)
    return float(_SWINGS[np.argmax(excess <= 0)])


def steps(
    shares: Numbers, variances: Numbers, swings: float, shortest: int, most: int
) -> list[int]:
    """The first rows of the new levels: the best penalised partition, found exactly."""
    days, weights = len(shares), 1 / (variances + swings)
    freedom = int(np.count_nonzero(shares.sum(axis=0))) - 1
    most = min(most, days // shortest - 1)
    if freedom < 1 or most < 1:
        return []
    totals = np.vstack([np.zeros(shares.shape[1]), (shares * weights[:, None]).cumsum(axis=0)])
    # The best fit of the first rows with so many steps, and where its last level starts.
    best = np.full((most + 1, days + 1), -np.inf)
    last = np.zeros(best.shape, dtype=int)
    for end in range(shortest, days + 1):
        fits = _fit(totals[end] - totals[: end - shortest + 1])
        options = best[:-1, : len(fits)] + fits
        best[0, end], best[1:, end], last[1:, end] = fits[0], options.max(1), options.argmax(1)

    # Where the swings are most of the noise, few days measure them loosely.
    loose = np.average(swings * weights, weights=weights) ** 2 / (2 / 3 * (days - 1) * freedom)
    bar = _chi_squared(FALSE_ALARMS / (days - 2 * shortest + 2), freedom)
    penalty = np.expm1(bar * loose) / loose if loose else bar
    found = [days]
    for count in range(int(np.argmax(best[:, days] - penalty * np.arange(most + 1))), 0, -1):
        found.append(int(last[count, found[-1]]))
    return found[:0:-1]


def _fit(counts: Numbers) -> Numbers:
    """Twice the multinomial log-likelihood of each row of counts at its own shares."""
    shares = np.maximum(counts / counts.sum(axis=1, keepdims=True), 1e-300)
    return np.asarray(2 * (counts * np.log(shares)).sum(axis=1))


def _chi_squared(tail: float, freedom: int) -> float:
    """Wilson and Hilferty's approximation to the value that has this much above it."""
    spread = 2 / (9 * freedom)
    return float(freedom * (1 - spread - NormalDist().inv_cdf(tail) * spread**0.5) ** 3)
