"""Match a file's labels to a model's classes, or to each other."""

import logging
import re
from collections.abc import Mapping, Sequence

import polars as pl

from moodline.errors import MoodlineError
from moodline.models.classes import rank, sign
from moodline.models.protocol import SENTIMENTS
from moodline.options import pairs
from moodline.sources.columns import MISSING
from moodline.sources.formats import spelling

log = logging.getLogger(__name__)

COLUMNS = [
    "label",
    "label_original",
    "etiqueta",
    "sentiment",
    "sentimiento",
    "polarity",
    "polaridad",
    "class",
    "clase",
]
COLUMNS += ["target", "gold", "labels", "sentiment_label", "airline_sentiment"]

# Only codes that mean one thing. 0, 1 and 2 are negative first in some sets and neutral in others.
_CODES = {"-1": ["-1", "0", "1"], "4": ["0", "2", "4"]}

LabelMap = str | Mapping[str, str] | None


def _pairs(given: LabelMap) -> dict[str, str]:
    return pairs(given, "--label-map", "0=negative,1=neutral,2=positive")


def tidy(labels: pl.Series, classes: Sequence[str] = ()) -> pl.Series:
    """Labels as text; null where the cell says that there is none."""
    labels = labels.cast(pl.String).str.strip_chars().str.replace(r"^\+?(-?\d+)\.0$", "$1")
    return labels.replace([cell for cell in MISSING if cell not in {"-", *classes}], None)


def meanings(labels: pl.Series, given: LabelMap, classes: Sequence[str] = ()) -> dict[str, str]:
    """What each label stands for: as the user says, as a well-known code, or as itself."""
    found = labels.drop_nulls().unique().sort().to_list()
    coded = next(
        (codes for mark, codes in _CODES.items() if mark in found and set(found) <= set(codes)), []
    )
    known = {} if set(found) <= set(classes) else dict(zip(coded, SENTIMENTS, strict=False))
    known |= {
        str(label).strip().lower(): str(name).strip() for label, name in _pairs(given).items()
    }
    return {label: known.get(label.lower(), label) for label in found}


def as_classes(labels: pl.Series, classes: tuple[str, ...], given: LabelMap) -> pl.Series:
    """Each label as one of the classes; null where the row has none."""
    labels = tidy(labels, [*classes, *_pairs(given)])
    matched = {
        label: _class(meaning, classes)
        for label, meaning in meanings(labels, given, classes).items()
    }
    if unknown := [label for label, name in matched.items() if name is None]:
        raise MoodlineError(
            f"The labels {', '.join(repr(label[:30]) for label in unknown[:6])} "
            "are not among the model's classes "
            f"({', '.join(classes)}). Say what each means, "
            f"as in --label-map '{unknown[0][:30]}={classes[0]}'."
        )
    return renamed(labels, {label: str(name) for label, name in matched.items()})


def as_named(labels: pl.Series, given: LabelMap) -> pl.Series:
    """Labels that name their own classes. Spellings of one class become the commonest of them."""
    # Beside "Favor" and "Against", "None" is a class. Beside sentiments or codes, it is a gap.
    named = tidy(labels, [*_pairs(given)])
    is_class = any(rank(name) is None and name[0].isalpha() for name in named.drop_nulls().unique())
    labels = tidy(labels, [*_pairs(given), "None"]) if is_class else named
    names = meanings(labels, given)
    counts = labels.drop_nulls().alias("label").value_counts()
    commonest: dict[object, str] = {}
    for label in counts.sort("count", "label", descending=[True, False])["label"]:
        names[label] = commonest.setdefault(_identity(names[label]), names[label])
    return renamed(labels, names)


def among(names: Sequence[str], classes: Sequence[str]) -> list[str | None]:
    """Each name as the class that it spells, or whose well-known code it is."""
    known = {_identity(name): name for name in classes}
    meant = meanings(pl.Series(names, dtype=pl.String), None, classes)
    return [name if name in classes else known.get(_identity(meant[name])) for name in names]


def matching(own: Sequence[str], classes: Sequence[str]) -> dict[str, str] | None:
    """A model's classes as the given ones, if they are the same but for spelling."""
    found = among(own, classes)
    is_same = len(own) == len(classes) and set(found) == set(classes)
    return dict(zip(own, map(str, found), strict=True)) if is_same else None


def renamed(labels: pl.Series, names: Mapping[str, str]) -> pl.Series:
    changed = [f"{old} as {new}" for old, new in names.items() if old.lower() != new.lower()]
    if changed:
        log.info("Labels are read: %s.", ", ".join(changed[:12]))
    return labels.replace(dict(names)) if names else labels


def _identity(name: str) -> object:
    """Equal for names of one class. A sign is part of a name: -1 is not 1, nor P+ P."""
    signs = re.findall(r"^-+|-+$|[+<>=≤≥]|(?<=\d)[.,-](?=\d)", name)
    if (found := rank(name)) is not None and not signs:
        return found
    return (spelling(name), *signs) if spelling(name) and name.isprintable() else name


def _class(label: str, classes: tuple[str, ...]) -> str | None:
    wanted = [_identity(label)]
    if (found := rank(label)) is not None:
        wanted.append(sign(found))
    known = {_identity(name): name for name in classes}
    return label if label in classes else next((known[key] for key in wanted if key in known), None)
