"""From a model's name to the model."""

import re
from functools import cache
from os import PathLike
from pathlib import Path

from moodline.errors import MoodlineError
from moodline.models import lexicons
from moodline.models.folder import MANIFEST, open_folder
from moodline.models.protocol import Model

BUILT_IN = Path(__file__).parent / "builtin"
NAMES = ("default", "fast", "vader", "textblob")
_HUB_NAME = r"\w[\w.-]*/\w[\w.-]*"

ModelChoice = str | PathLike[str] | Model


def load(model: ModelChoice = "default", *, threads: int | None = None) -> Model:
    """Load `default`, `fast`, `vader`, `textblob`, a model folder or a Hugging Face checkpoint.

    A checkpoint is `owner/name` or a folder; `owner/name:negative,positive` names its outputs.
    `threads` limits how many batches a transformer runs at once; the default is one a core.
    """
    if not isinstance(model, str | PathLike):
        return model
    if isinstance(model, str) and model in NAMES:
        return _named(model, threads)
    if (Path(model) / MANIFEST).is_file():
        return open_folder(Path(model), threads)
    named = re.fullmatch(r"(.+):([^:/\\]+,[^:/\\]+)", str(model))
    name, labels = (named[1], named[2].split(",")) if named else (str(model), [])
    # A mistyped path is not sent to the hub.
    on_hub = isinstance(model, str) and re.fullmatch(_HUB_NAME, name)
    if (Path(name) / "config.json").is_file() or (on_hub and not Path(name).parent.exists()):
        from moodline.models.checkpoint import open_checkpoint

        return open_checkpoint(name, [label.strip() for label in labels])
    raise MoodlineError(
        f"No model {str(model)!r}. Use {', '.join(NAMES)}, a folder with a {MANIFEST}, "
        "or a Hugging Face owner/name."
    )


@cache
def _named(name: str, threads: int | None) -> Model:
    if name in lexicons.NEUTRAL:
        return lexicons.lexicon(name)
    return open_folder(BUILT_IN / name, threads)
