"""Which earlier scores a study may take for a model's own."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from moodline.models.pipeline import Pipeline
from moodline.models.protocol import Model
from moodline.scoring.remembered import Remembered, remembered
from moodline.scoring.scratch import Scratch
from moodline.training.trained import Trained


@dataclass(frozen=True)
class Memory:
    folder: Path | None
    """With none, scores last as long as this process."""
    is_asked_for: bool

    def trusts(self, model: Model) -> bool:
        """Our versions follow the weights. A user's own class may change and keep its version."""
        return self.is_asked_for or isinstance(model, Pipeline | Trained)

    @contextmanager
    def of(self, model: Model) -> Iterator[Remembered]:
        with (
            nullcontext(self.folder) if self.trusts(model) else Scratch() as folder,
            remembered(model, folder) as wrapped,
        ):
            yield wrapped
