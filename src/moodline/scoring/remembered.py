"""Scores kept on disk by a hash of their text, so that no text is scored twice.

Each model has a folder of small files, which are only ever added whole. They hold no text.
"""

import hashlib
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path

import polars as pl

from moodline._version import __version__
from moodline.models.pipeline import as_series
from moodline.models.protocol import Model
from moodline.scoring.output import write_table
from moodline.scoring.scorer import batch_of
from moodline.scoring.scratch import Scratch

FORMAT = 1
SECONDS = 5
"""A kill loses the scoring of this long, and of the call that is under way."""
_MOST_FILES = 32
_TRIALS = [
    "So tired of the queue, but the nurses were lovely @ana #GoodNews https://example.org/a 😀",
    "The office opens at nine on Monday.",
    "¡Qué desastre! No hay vacunas y nadie contesta",
    "Nous sommes très contents de notre journée à la mer",
    "Ich weiß nicht, ob das eine gute Entscheidung war",
    "今日はとても寒いです",
]


class Remembered:
    """A model that passes on only the texts that it has not scored before."""

    def __init__(self, model: Model, folder: Path) -> None:
        self.name, self.version, self.classes = model.name, model.version, model.classes
        self.model, self.chunk, self._home = model, batch_of(model), folder
        self.spared = 0
        """How many texts it had scored before."""
        self._fresh, self._saved_at = list[pl.DataFrame](), time.monotonic()

    def predict(self, texts: Iterable[str | None]) -> pl.DataFrame:
        if not len(texts := as_series(texts)):
            return self._trial.clear()
        known, schema = self._known, self._trial.schema
        keys = texts.hash(0).alias("key")
        places = known["key"].search_sorted(keys)
        nearest = known.select(pl.all().gather(places.set(places == known.height, None)))
        new = nearest["key"].ne_missing(keys)
        scores = nearest.drop("key").cast(schema)
        self.spared += len(new) - int(new.sum())
        if not new.any():
            return scores
        found = self.model.predict(texts.filter(new))
        self._fresh.append(found.with_columns(keys.filter(new)))
        if time.monotonic() - self._saved_at >= SECONDS:
            self.save()
        rows = pl.concat([(~new).arg_true(), new.arg_true()])
        return pl.concat([scores.filter(~new), found], how="vertical_relaxed")[rows.arg_sort()]

    def save(self) -> None:
        if self._fresh:
            self._write(pl.concat(self._fresh))
        self._fresh, self._saved_at = [], time.monotonic()

    @cached_property
    def _trial(self) -> pl.DataFrame:
        return self.model.predict(pl.Series(_TRIALS))

    @cached_property
    def _folder(self) -> Path:
        """Named for the model, for what it says of a few texts, and for the way texts are hashed.

        So a model that was edited and kept its version starts afresh too. It is hidden, so
        that a folder of inputs does not take it in.
        """
        said = self._trial.write_csv(float_precision=4), pl.Series(_TRIALS).hash(0).to_list()
        identity = repr((self.name, self.version, __version__, said)).encode(errors="replace")
        return self._home / f".scores-{FORMAT}-{hashlib.sha256(identity).hexdigest()[:16]}"

    @cached_property
    def _known(self) -> pl.DataFrame:
        files = list(self._folder.glob("*.parquet"))
        parts = [_lean(self._trial.clear().with_columns(key=pl.lit(0, pl.UInt64)))]
        for file in files:
            # One that is damaged, or that another run has merged meanwhile, is scored again.
            with suppress(OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
                parts.append(parts[0].vstack(_lean(pl.read_parquet(file.read_bytes()))))
        known = pl.concat(parts).sort("key")
        if len(files) > _MOST_FILES:
            self._write(known)
            for file in files:
                file.unlink(missing_ok=True)
        return known

    def _write(self, scores: pl.DataFrame) -> None:
        write_table(scores, self._folder / f"{uuid.uuid4().hex}.parquet")


def _lean(scores: pl.DataFrame) -> pl.DataFrame:
    return scores.with_columns(pl.col(pl.String).cast(pl.Categorical))


@contextmanager
def remembered(model: Model, folder: Path | None) -> Iterator[Remembered]:
    """With no folder, scores last as long as this process."""
    wrapped = Remembered(model, folder or _temporary().path)
    try:
        yield wrapped
    except BaseException:
        with suppress(OSError):  # a full disk may be the very cause
            wrapped.save()
        raise
    wrapped.save()


@cache
def _temporary() -> Scratch:
    return Scratch()
