"""What a study is asked for. All of it is read and checked here, before the slow scoring."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from moodline.errors import MoodlineError
from moodline.models.loading import ModelChoice, load
from moodline.models.protocol import Model
from moodline.options import Options, listing
from moodline.study import aspect_list, outside
from moodline.study.engagement import check_width
from moodline.study.settings import TEXT_SAMPLE, Settings
from moodline.study.topics import check_count

Models: TypeAlias = ModelChoice | Sequence[ModelChoice] | Mapping[str, ModelChoice]


class Request:
    """The settings, and the files and models that they name."""

    def __init__(self, model: ModelChoice | None, settings: Settings, options: Options) -> None:
        check_width(settings.range_width)
        check_count(settings.topics)
        self.settings, self.options = settings, options
        self.model = None if model is None else load(model)
        by, aspects = settings.by, settings.aspects
        self.by = list(dict.fromkeys([by] if isinstance(by, str) else by or []))
        self.also = _named(settings.also or {})
        self.aspects = None if aspects is None else aspect_list.load(aspects)
        events, series = settings.events, settings.series
        self.events = None if events is None else outside.read_events(events, options)
        self.series = None if series is None else outside.read_series(series, options)
        given = {name: getattr(settings, name) for name in ("audit", "aspects", "events", "series")}
        self._given = {
            name: Path(each).expanduser() if isinstance(each, str | PathLike) else None
            for name, each in given.items()
            if each is not None
        }

    @property
    def paths(self) -> list[Path]:
        return [path for path in self._given.values() if path]

    def changed(self) -> dict[str, str]:
        """The options that bear on the result, where they differ from their defaults."""
        settings = self.settings
        # A path can hold its owner's name, so the report has only its last part.
        files = {key: path.resolve().name if path else "table" for key, path in self._given.items()}
        if self.aspects and not self.aspects.path and isinstance(settings.aspects, str):
            files["aspects"] = aspect_list.BUILT_IN
        others = {
            "show_handles": settings.show_handles,
            "by": ",".join(self.by),
            "also": ",".join(self.also),
            "topics": settings.topics,
            "off_topic": ",".join(listing(settings.off_topic)),
            "set_aside": settings.set_aside,
            "range_width": settings.range_width,
            "text_sample": settings.text_sample != TEXT_SAMPLE and settings.text_sample,
        }
        return self.options.changed() | files | {k: str(each) for k, each in others.items() if each}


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
