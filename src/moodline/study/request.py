"""What a study is asked for. All of it is read and checked here, before the slow scoring."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from moodline.errors import MoodlineError
from moodline.labelling.audits import AuditInput, check_audit
from moodline.models.loading import ModelChoice, load
from moodline.models.protocol import Model
from moodline.options import Options, listing
from moodline.sources.reading import OneInput
from moodline.study import aspect_list, outside
from moodline.study.engagement import Width, check_width
from moodline.study.topics import MOST_TOPICS

Models: TypeAlias = ModelChoice | Sequence[ModelChoice] | Mapping[str, ModelChoice]


class Request:
    def __init__(
        self,
        model: Model,
        options: Options,
        *,
        lang: str = "en",
        show_handles: bool = False,
        audit: "AuditInput | None" = None,
        margin: float = 0.03,
        aspects: Any = None,
        by: str | Sequence[str] | None = None,
        also: Models | None = None,
        events: "OneInput | None" = None,
        series: "OneInput | None" = None,
        topics: int | None = None,
        off_topic: str | Sequence[str] | None = None,
        set_aside: bool = False,
        range_width: int | None = None,
    ) -> None:
        check_width(range_width)
        if not 0 < margin < 0.5:
            raise MoodlineError(
                "The margin must be over 0 and under 50 points, as in --margin 3, or margin=0.03."
            )
        if topics is not None and topics not in range(2, MOST_TOPICS + 1):
            raise MoodlineError(f"Ask for 2 to {MOST_TOPICS} topics, not {topics}.")
        if audit is not None:
            check_audit(audit, model.classes)
        self.model, self.tz, self.lang, self.show_handles = model, options.tz, lang, show_handles
        self.audit, self.margin, self.topics, self.set_aside = audit, margin, topics, set_aside
        self.range_width: Width = range_width or "auto"
        self.by = list(dict.fromkeys([by] if isinstance(by, str) else by or []))
        self.off_topic = listing(off_topic)
        self.also = _named(also or {})
        self.aspects = None if aspects is None else aspect_list.load(aspects)
        self.events = None if events is None else outside.read_events(events, options.date_order)
        self.series = None if series is None else outside.read_series(series, options.date_order)

        given = {"audit": audit, "aspects": aspects, "events": events, "series": series}
        files = {key: Path(each) for key, each in given.items() if isinstance(each, str | PathLike)}
        self.paths = list(files.values())
        # A path can hold its owner's name, so the report has only its last part.
        chosen = {key: "table" for key, each in given.items() if each is not None}
        chosen |= {key: path.resolve().name for key, path in files.items()}
        if self.aspects and not self.aspects.path and isinstance(aspects, str):
            chosen["aspects"] = aspect_list.BUILT_IN
        others = {
            "show_handles": show_handles,
            "by": ",".join(self.by),
            "also": ",".join(self.also),
            "topics": topics,
            "off_topic": ",".join(self.off_topic),
            "set_aside": set_aside,
            "range_width": range_width,
        }
        self.settings = chosen | {key: str(each) for key, each in others.items() if each}

    def check(self, posts: pl.DataFrame) -> None:
        """Refuse what these posts cannot give."""
        for option, table in {"--events": self.events, "--series": self.series}.items():
            if table is not None and not posts["time"].count():
                raise MoodlineError(f"No post has a time, which {option} needs. See --time-column.")


def _named(models: Models) -> dict[str, Model]:
    """A model that was given no name goes by its folder's."""
    if isinstance(models, Mapping):
        return {str(name): load(model) for name, model in models.items()}
    named: dict[str, Model] = {}
    for choice in (
        models if isinstance(models, Sequence) and not isinstance(models, str) else [models]
    ):
        model = load(choice)
        name = Path(choice).resolve().name if isinstance(choice, str | PathLike) else model.name
        if name in named:
            raise MoodlineError(f"Two models of --also are called {name!r}. Rename one's folder.")
        named[name] = model
    return named
