"""The options of `analyze`, with the help that the command shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from moodline.errors import MoodlineError
from moodline.options import option

TEXT_SAMPLE, _LEAST_SAMPLE = 200_000, 1_000
_REPEATED = list[str] | None


def _study(meaning: str, metavar: str | None = None, value: Any = None, **shown: Any) -> Any:
    """`shown` has the `type` and the `default` that the command has instead."""
    described = {"group": "What to study", "help": meaning, "metavar": metavar}
    return field(default=value, metadata=described | shown)


@dataclass(frozen=True)
class Settings:
    title: str | None = option("The report", "What the posts are about.")
    report_lang: str = option("The report", "The report's language: en or es.", "en")
    show_handles: bool = option("The report", "Show authors, handles and links.", False)

    audit: Any = _study("Correct the shares with labels from `label --audit`.", "LABELS")
    margin: float = _study(
        "With --audit: say how many labels this margin needs.", "POINTS", 0.03, default=3
    )
    aspects: Any = _study("The mood towards listed things: covid, or a TOML file.", "LIST")
    by: str | Sequence[str] | None = _study(
        "Compare the groups in a column. Can be repeated.", "COLUMN", type=_REPEATED
    )
    also: Any = _study("A further model, as for stance. Can be repeated.", "MODEL", type=_REPEATED)
    events: Any = _study("Dates to mark, and to compare before with after.", "FILE")
    series: Any = _study("Dated numbers, such as cases, to draw beside the mood.", "FILE")
    topics: int | None = _study("How many topics to look for.", "N")
    off_topic: str | Sequence[str] | None = _study(
        "Also flag posts with these words, separated by commas.", "WORDS"
    )
    set_aside: bool = _study("Leave out adverts, copy-paste and off-topic posts.", value=False)
    range_width: int | None = _study("The width of the ranges of likes, reposts and replies.", "N")
    text_sample: int = _study(
        "The most posts that words, topic names and subjectivity come from.", "N", TEXT_SAMPLE
    )
    cache: str | PathLike[str] | None = option(
        "Running again", "Remember scores here, and not in the output, to share them among studies."
    )

    def __post_init__(self) -> None:
        if not 0 < self.margin < 0.5:
            raise MoodlineError(
                "The margin must be over 0 and under 50 points, as in --margin 3, or margin=0.03."
            )
        if not isinstance(self.text_sample, int) or self.text_sample < _LEAST_SAMPLE:
            raise MoodlineError(f"--text-sample is a whole number, {_LEAST_SAMPLE:,} or more.")
