"""How one model's classes are named and coloured."""

from collections.abc import Sequence
from typing import Any

from moodline.models.classes import ranks
from moodline.report.wording import Wording

_SENTIMENTS = ("very-negative", "negative", "neutral", "positive", "very-positive")
_COLOURS = 7
_NO_SIDE = ("none", "neutral", "other", "literal")


class Legend:
    def __init__(self, classes: Sequence[str], lang: str) -> None:
        self.classes = list(classes)
        self.ranks = dict(zip(classes, ranks(classes) or [], strict=False))
        self.say = Wording(lang, moods=bool(self.ranks))
        self.tones = {name: _SENTIMENTS[rank + 2] for name, rank in self.ranks.items()}
        if not self.ranks:
            grey = next((name for name in classes if name.lower() in _NO_SIDE), None)
            others = [name for name in classes if name != grey]
            self.tones = dict.fromkeys(classes, "neutral")
            self.tones |= {name: f"class-{n % _COLOURS}" for n, name in enumerate(others)}

    @classmethod
    def of(cls, summary: dict[str, Any], other: str | None = None) -> "Legend":
        """The main model's, or that of one of the others."""
        model = summary["model"] if other is None else summary["other_models"][other]
        return cls(model["classes"], summary["report_lang"])

    def inline(self, name: str) -> str:
        """In a sentence."""
        return self.say.label(self.tones[name]) if self.ranks else self.say("quoted", text=name)

    def title(self, name: str) -> str:
        """On its own."""
        return self.inline(name).capitalize() if self.ranks else name
