"""The options of `train` and `compare`, with the help that the commands show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from moodline.errors import MoodlineError
from moodline.options import option

CHOICES: dict[str, tuple[Any, ...]] = {
    "merge": (None, 2, 3),
    "balance": ("none", "weights", "oversample", "undersample"),
    "split_by": ("random", "time"),
    "features": (None, "counts", "one-hot", "tfidf"),
    "search": (None, "grid", "random", "optuna"),
    "languages": ("seen", "any"),
}
RANGES = {
    "test_share": (0, 0.9),
    "val_share": (0.01, 0.5),
    "folds": (2, 20),
    "seed": (0, 2**31 - 1),
    "epochs": (1, 1000),
    "max_gap": (0, 1),
    "search_minutes": (0, 100_000),
    "confidence": (0.5, 1),
    "rounds": (1, 100),
}


@dataclass(frozen=True)
class Settings:
    label_column: str | None = option("Labels", "The column of labels.")
    label_map: str | Mapping[str, str] | None = option(
        "Labels", "What labels mean, as in 0=negative,1=neutral,2=positive."
    )
    classes: str | Sequence[str] | None = option(
        "Labels", "Classes that have an order, lowest first. Sentiments need no listing."
    )
    merge: int | None = option("Labels", "Merge sentiments into 3 classes, or 2 (no neutral).")
    balance: str = option("Labels", "none, weights, oversample or undersample.", "none")

    test: str | Any = option("Splits", "A file of test posts.")
    test_share: float = option("Splits", "The share held out for testing, if none is given.", 0.2)
    val_share: float = option("Splits", "The share of the rest that validates.", 0.1)
    split_by: str = option("Splits", "random, or time: the latest posts are held out.", "random")
    folds: int | None = option("Splits", "Cross-validate in this many folds.")
    seed: int = option("Splits", "Seeds the splits and the training.", 0)

    base: str | Sequence[str] | None = option(
        "Method", "A Hugging Face encoder or its folder. compare takes several, with commas."
    )
    embeddings: str | Any = option(
        "Method", "A word network's first vectors: builtin, none, or a GloVe or word2vec text file."
    )
    features: str | None = option("Method", "For classical methods: counts, one-hot or tfidf.")
    steps: str | Sequence[str] | None = option(
        "Method", "Text steps to add or drop, as in stems,no-hashtags. 'none' drops the usual ones."
    )
    epochs: int | None = option("Method", "The most passes over the training posts.")
    max_gap: float = option(
        "Method", "Stop when validation stalls this far below training accuracy.", 0.15
    )
    params: str | Mapping[str, Any] | None = option("Method", "Other values, as in rate=0.001.")
    languages: str = option("Method", "Score the languages seen in training, or any.", "seen")
    search: str | None = option("Method", "Search for values: grid, random or optuna.")
    search_minutes: float = option("Method", "The search's time for each method.", 10.0)

    unlabelled: str | Any = option("Self-training", "A file of posts without labels.")
    confidence: float = option("Self-training", "How sure a prediction must be to join.", 0.9)
    rounds: int = option("Self-training", "The most rounds.", 3)

    LEARNING: ClassVar = ("balance", "seed", "search", "search_minutes", "confidence", "rounds")
    """Those that change a model without changing its recipe or its posts."""

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            if (value := getattr(self, name)) not in allowed:
                known = ", ".join(str(each) for each in allowed if each)
                raise MoodlineError(f"{_flag(name)} is one of {known}; not {value!r}.")
        for name, (low, high) in RANGES.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise MoodlineError(f"{_flag(name)} runs from {low} to {high:,}; not {value}.")
        if self.folds and self.split_by == "time":
            raise MoodlineError("Folds are drawn at random. Use --folds or --split-by time.")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
