"""From a model's name to the model."""

import logging
import re
from dataclasses import dataclass
from functools import cache
from os import PathLike
from os.path import expanduser
from pathlib import Path

from moodline.errors import MoodlineError
from moodline.models import lexicons, pretrained
from moodline.models.devices import find_device
from moodline.models.folder import BUILT_IN, open_folder
from moodline.models.manifest import MANIFEST
from moodline.models.protocol import Model

NAMES = ("default", "fast", "vader", "textblob")
PRECISIONS = ("float32", "int8")
_HUB_NAME = r"\w[\w.-]*/\w[\w.-]*"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Choice:
    """A model that is not loaded yet, and how it is to run."""

    name: str | PathLike[str]
    device: str | None = None
    precision: str | None = None

    def __str__(self) -> str:
        return str(self.name)


ModelChoice = str | PathLike[str] | Choice | Model


def load(
    model: ModelChoice = "default",
    *,
    threads: int | None = None,
    device: str | None = None,
    precision: str | None = None,
) -> Model:
    """Load `default`, `fast`, `vader`, `textblob`, a model folder or a Hugging Face checkpoint.

    A checkpoint is `owner/name` or a folder; `owner/name:negative,positive` names its outputs.
    `threads` limits how many batches a transformer runs at once; the default is one a core.
    `device` is `cpu`, `gpu`, `cuda`, `cuda:1` or `mps`. Without it, only a checkpoint takes a GPU.
    A checkpoint runs in 16 bits where the hardware has them, unless `precision` is `float32`, or
    `int8`, which is the fastest on a CPU and changes a few labels.
    """
    if isinstance(model, Choice):
        device, precision, model = device or model.device, precision or model.precision, model.name
    if not isinstance(model, str | PathLike):
        return model
    if precision not in (None, *PRECISIONS):
        raise MoodlineError(f"The precision is {' or '.join(PRECISIONS)}, not {precision!r}.")
    device = device and find_device(device)
    is_named = isinstance(model, str) and model in NAMES
    if str(model).startswith("~"):
        model = expanduser(model)  # noqa: PTH111
    if not is_named and not (Path(model) / MANIFEST).is_file():
        return _checkpoint(model, threads, device, precision)
    if precision:
        raise MoodlineError(f"--precision is for Hugging Face checkpoints, and {model} is not one.")
    gpu = None if device == "cpu" else device
    loaded = (
        _named(str(model), threads, gpu) if is_named else open_folder(Path(model), threads, gpu)
    )
    if gpu and not chunk_of(loaded):
        log.warning("%s runs on the CPU. Only `default` and checkpoints use a GPU.", model)
    return loaded


def chunk_of(model: Model) -> int | None:
    """How many texts a model wants in one call of `predict`, if that matters to it."""
    return getattr(model, "chunk", None)


@cache
def _named(name: str, threads: int | None, gpu: str | None) -> Model:
    if name in lexicons.NEUTRAL:
        return lexicons.lexicon(name)
    return open_folder(BUILT_IN / name, threads, gpu)


def _checkpoint(
    model: str | PathLike[str], threads: int | None, device: str | None, precision: str | None
) -> Model:
    named = re.fullmatch(r"(.+):([^:/\\]+,[^:/\\]+)", str(model))
    name, labels = (named[1], named[2].split(",")) if named else (str(model), [])
    # A mistyped path is not sent to the hub.
    on_hub = isinstance(model, str) and re.fullmatch(_HUB_NAME, name)
    if not ((Path(name) / "config.json").is_file() or (on_hub and not Path(name).parent.exists())):
        raise MoodlineError(
            f"No model {str(model)!r}. Use {', '.join(NAMES)}, a folder with a {MANIFEST}, "
            "or a Hugging Face owner/name."
        )
    device = device or ("cpu" if precision == "int8" else pretrained.device())
    if precision == "int8" and device != "cpu":
        raise MoodlineError("--precision int8 is for the CPU. A GPU is faster without it.")
    from moodline.models.checkpoint import open_checkpoint

    return open_checkpoint(name, [each.strip() for each in labels], threads, device, precision)
