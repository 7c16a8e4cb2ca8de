"""Score files into a file: in constant memory, resumably, and here or on a cluster."""

import errno
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from moodline._version import __version__
from moodline.errors import MoodlineError
from moodline.models.loading import Choice, ModelChoice, load
from moodline.models.manifest import MANIFEST
from moodline.options import Options
from moodline.posts.table import Ledger, Status, status_counts
from moodline.progress import progress
from moodline.scoring import inputs, remote, resuming, spool
from moodline.scoring.distinct import Scorer
from moodline.scoring.output import check_target, pour
from moodline.scoring.store import Folder, Store
from moodline.scoring.work import Engine, Local, Work
from moodline.sources import raw
from moodline.sources.reading import Input, Shelves
from moodline.sources.shelving import Shelf, Shelved

log = logging.getLogger(__name__)

ENGINES = ("local", "ray")


def score_file(
    source: Input,
    output: str | PathLike[str],
    model: ModelChoice = "default",
    *,
    engine: str = "local",
    **options: Any,
) -> Ledger:
    """Write what `score` returns to a .parquet, .csv or .jsonl file, and return its ledger.

    Memory does not grow with the input. The file appears only when it is complete, and the same
    call takes up a run that was cut short. `engine="ray"` spreads the work over a Ray cluster.
    Inputs and the output may be in object storage, as in `s3://bucket/posts/`.
    """
    settings, found = Options(**options), inputs.found_inputs(source)
    name, opening = _work_folder(output, found)
    with opening as folder, _started(engine, model) as workers, _explained(folder):
        scorer = Scorer.of(workers)
        items = [inputs.held(item, number, folder) for number, item in enumerate(found)]
        sums = dict(workers.run(lambda number: inputs.checksum(items[number]), range(len(items))))
        job: dict[str, object] = {
            "input": [sums[number] for number in range(len(items))],
            "model": [scorer.signature, scorer.batch, _manifest_of(model)],
            "options": asdict(settings),
            "software": [__version__, pl.__version__, raw.CHUNK_ROWS, spool.PART_BYTES],
        }
        copies = [f"{resuming.PIPED}{number}" for number in range(len(items))]
        work = Work(Store(folder), workers, *resuming.take_up(folder, job, copies))
        named = [item for item in found if isinstance(item, Path | remote.RemoteFile)]

        def read(number: int, prefix: str, shelf: Shelf) -> list[Shelved]:
            return inputs.read(items[number], prefix, shelf, settings)

        with _given_up_if_refused(work):
            shelves = Shelves(work.store, spool.read_inputs(work, len(items), read), named)
            posts = spool.Spool(work, shelves, settings, [])
            scored = posts.scored_by(scorer)
        statuses: Counter[str] = Counter()
        with folder.publish(name) as file:
            pour(_counted(scored, posts.rows, statuses), file, Path(name).suffix)
        resuming.clear(folder)
    count = statuses.pop(Status.SCORED, 0)
    return {"read": posts.rows, "scored": count, "set_aside": dict(sorted(statuses.items()))}


def _work_folder(
    output: str | PathLike[str], found: list[object]
) -> tuple[str, AbstractContextManager[Folder]]:
    """The output's name in its folder, and the work folder beside it."""
    if isinstance(output, str) and remote.is_address(output):
        target = remote.RemoteFile.at(output)
        check_target(Path(target.name), [])
        if target in [item for item in found if isinstance(item, remote.RemoteFile)]:
            raise MoodlineError(f"{output} is an input. Choose another output.")
        beside = target.parent / resuming.partial_name(target.name)
        return target.name, remote.opened(beside)
    path = Path(output).expanduser()
    check_target(path, [item for item in found if isinstance(item, Path)])
    return path.name, resuming.locked(path)


def _started(engine: str, model: ModelChoice) -> AbstractContextManager[Engine]:
    if engine not in ENGINES:
        raise MoodlineError(f"The engine is {' or '.join(ENGINES)}, not {engine!r}.")
    if engine == "local":
        return nullcontext(Local(load(model)))
    from moodline.scoring.cluster import cluster

    return cluster(model)


def _manifest_of(model: ModelChoice) -> str | None:
    """A model folder's version stands for its weights, but its settings can be edited too."""
    name = model.name if isinstance(model, Choice) else model
    manifest = Path(name).expanduser() / MANIFEST if isinstance(name, str | PathLike) else None
    return manifest.read_text("utf-8") if manifest and manifest.is_file() else None


@contextmanager
def _given_up_if_refused(work: Work) -> Iterator[None]:
    """The user must change the input or an option, and then nothing so far would be of use."""
    try:
        yield
    except MoodlineError:
        if not work.has_scores:
            resuming.clear(work.store.folder)
        raise


@contextmanager
def _explained(folder: Folder) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        log.warning("Stopped. The same command resumes. To give up instead, delete %s", folder)
        raise
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise OSError(
            error.errno,
            f"{error.strerror}. Make room, and the same command goes on from where it stopped. "
            f"To give up instead, delete {folder}",
        ) from None


def _counted(
    tables: Iterator[pl.DataFrame], rows: int, statuses: Counter[str]
) -> Iterator[pl.DataFrame]:
    with progress("Writing", rows) as advance:
        for table in tables:
            statuses.update(status_counts(table))
            advance(table.height)
            yield table
