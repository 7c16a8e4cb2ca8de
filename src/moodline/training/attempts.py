"""Fit one set of values, and try again if the model collapses to one class."""

import hashlib
import json
import logging
import time
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from moodline._version import __version__
from moodline.errors import MoodlineError
from moodline.training.judging import Collapsed, has_collapsed, probe, quality, temperature
from moodline.training.methods import METHODS
from moodline.training.task import Fitted, Params, Task

log = logging.getLogger(__name__)

RETRIES = 2
_ENOUGH_TO_TELL = 30
# A pretrained encoder collapses when its rate is too high; the others, when held back too much.
_PRETRAINED, _GENTLER = ("encoders", "small"), 0.3
_REMEDIES = {"sparsity": 0, "split_share": 0, "c": 10, "alpha": 0.1, "smoothing": 0.1}


@dataclass(frozen=True)
class Attempt:
    fitted: Fitted
    params: Params
    validation: dict[str, float]
    temperature: float
    seconds: float
    collapses: list[str] = field(default_factory=list)

    @property
    def merit(self) -> tuple[float, float]:
        return self.validation["macro_f1"], -self.validation["loss"]


def fingerprint(*parts: Any) -> str:
    """The same for the same work, so that finished work can be found again."""

    def plain(part: Any) -> Any:
        if isinstance(part, pl.Series):
            return hashlib.sha256(part.cast(pl.String).str.join("\0").item().encode()).hexdigest()
        if isinstance(part, np.ndarray):
            return hashlib.sha256(part.tobytes()).hexdigest()
        return str(part)

    written = json.dumps([__version__, *parts], default=plain, sort_keys=True)
    return hashlib.sha256(written.encode()).hexdigest()[:16]


def attempt(
    method: str, task: Task, params: Params, work: Path | None, retries: int = RETRIES
) -> Attempt:
    trainer = import_module(f"moodline.training.{METHODS[method].trainer}")
    collapses: list[str] = []
    for _ in range(retries + 1):
        began = time.monotonic()
        name = fingerprint(method, params, vars(task))
        try:
            fitted = trainer.fit(method, replace(task, checkpoint=work and work / name), params)
            rows = probe(len(task.labels))
            if has_collapsed(fitted.logits(task.texts.gather(rows)), task.labels[rows]):
                raise Collapsed("when training ended")
            logits = fitted.logits(task.val_texts)
            if len(logits) >= _ENOUGH_TO_TELL and has_collapsed(logits, task.val_labels):
                raise Collapsed("in validation")
        except Collapsed as when:
            collapses.append(f"It gave every post one class {when}.")
            if len(collapses) <= retries:
                log.warning("%s: %s Trying again.", method, collapses[-1])
            params = params | {
                key: params[key] * by for key, by in _REMEDIES.items() if key in params
            }
            if METHODS[method].builder in _PRETRAINED:
                params |= {key: params[key] * _GENTLER for key in ("rate", "word_rate")}
            task = replace(task, seed=task.seed + 1, weighted=True)
            continue
        seconds = fitted.record.get("seconds", time.monotonic() - began)
        validation = quality(logits, task.val_labels)
        scale = temperature(logits, task.val_labels)
        return Attempt(fitted, params, validation, scale, seconds, collapses)
    raise MoodlineError(
        f"{method} gave every post one class in {RETRIES + 1} tries, the later ones with other "
        "values and weighted classes. It may need more posts, or another method."
    )
