"""The model's mean error in groups that have few audited posts: a Fay–Herriot model.

For each class, a group's mean error is the sum of
- an error common to all groups;
- a multiple of how far the group's prediction is from the usual one, since a model that is often
  wrong understates how much groups differ;
- an error of the group's own, whose spread is unknown.
All three are estimated from the audit, and the doubt about each goes into the variance.
"""

import numpy as np

from moodline.evaluation.metrics import Labels, Numbers

_USUAL_SPREAD = 0.2
"""The scale of the half-normal prior on the groups' spread, in standard deviations of an error."""
_SPREADS = np.linspace(0.125, 3.875, 16) * _USUAL_SPREAD
_STEEPEST = 4


def borrowed_errors(
    predicted: Numbers,
    posts: Labels,
    error: Numbers,
    audited: Labels,
    explained: Numbers,
    errors: Numbers,
) -> tuple[Numbers, Numbers]:
    """The posterior mean and variance of each group's error, by class.

    `predicted` and `error` are the groups' means, over `posts` and over `audited` posts.
    `explained` is the variance of the posts' predictions, and `errors` are the audited posts'.
    """
    noise = ((errors**2).sum(axis=0) + 1) / len(errors)
    explained = np.maximum(explained, noise / _STEEPEST)
    # If groups differed only in their mix of true classes, the multiple would be 1 in this unit.
    lean = _lean(predicted, posts, explained) * noise / explained

    # Axes: the spread that is tried, the group, the class.
    spread = _SPREADS[:, None, None] ** 2 * noise
    counts = audited[:, None]
    precision = counts / (noise + counts * spread)

    def total(values: Numbers) -> Numbers:
        return np.asarray((precision * values).sum(axis=1, keepdims=True))

    mass = total(np.ones_like(lean))
    common, lean = total(error) / mass, lean - total(lean) / mass
    sharpness = total(lean**2) + 1
    slope = total(lean * error) / sharpness
    expected = common + slope * lean
    own = precision * spread
    mean = expected + own * (error - expected)
    variance = (1 - own) * spread + (1 - own) ** 2 * (1 / mass + lean**2 / sharpness)

    misfit = total((error - expected) ** 2) + slope**2 + np.log(mass * sharpness)
    misfit += np.log1p(counts * spread / noise).sum(axis=1, keepdims=True)
    misfit += (_SPREADS[:, None, None] / _USUAL_SPREAD) ** 2
    belief = np.exp((misfit.min(axis=0) - misfit) / 2)
    belief /= belief.sum(axis=0)
    best = (belief * mean).sum(axis=0)
    return best, (belief * (variance + (mean - best) ** 2)).sum(axis=0)


def _lean(predicted: Numbers, posts: Labels, explained: Numbers) -> Numbers:
    """How far each group's prediction is from the usual one, less what its few posts explain."""
    gap = predicted - np.average(predicted, axis=0, weights=posts)
    chance = explained / posts[:, None]
    real = np.average(gap**2 - chance, axis=0, weights=posts).clip(0)
    return np.asarray(gap * real / (real + chance))
