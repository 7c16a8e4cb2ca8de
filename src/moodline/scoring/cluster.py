"""Run a job's tasks on Ray Data."""

import logging
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any
from unittest.mock import patch

from moodline.errors import MoodlineError, first_line, optional
from moodline.models.loading import NAMES, Choice, ModelChoice, load
from moodline.models.protocol import Model

log = logging.getLogger(__name__)

NO_TPU = {"TPU": 0}
"""Where Ray finds a TPU, it asks Google's metadata server about it."""
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_BACKEND_LOG_LEVEL": "fatal"}
_MOST_BLOCKS = 10_000
_ONE_THREAD = {"env_vars": {"POLARS_MAX_THREADS": "1", "RAYON_NUM_THREADS": "1"}}


@contextmanager
def cluster(model: ModelChoice) -> Iterator["Ray"]:
    """The Ray that this program is in, or that RAY_ADDRESS names, or else one on this machine."""
    ray, model = optional("ray", "ray"), _portable(model)
    if ray.is_initialized():
        yield Ray(model)
        return
    start = partial(ray.init, logging_level=logging.ERROR, log_to_driver=False)
    is_own = os.environ.get("RAY_ADDRESS", "local") in ("", "local")
    with patch.dict(os.environ, _QUIET), on_loopback() if is_own else nullcontext():
        try:
            if is_own:
                log.info("RAY_ADDRESS names no cluster, so Ray runs on this machine.")
                start("local", include_dashboard=False, resources=NO_TPU)
            else:
                start()
            yield Ray(model)
        finally:
            ray.shutdown()


@contextmanager
def on_loopback() -> Iterator[None]:
    """Ray nodes that start meanwhile listen on this machine only, and contact nothing else.

    Even with usage reports and the dashboard off, Ray's API server asks three clouds' metadata
    addresses where it runs. No setting stops that, and Ray Data does without it, so it is left out.
    """
    with (
        patch.dict(os.environ, _QUIET, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch("ray._private.node.Node.start_api_server"),
    ):
        yield


def _portable(model: ModelChoice) -> Choice | Model:
    if isinstance(model, str | PathLike):
        model = Choice(model)
    if isinstance(model, Choice):
        folder = Path(model.name).expanduser()
        is_folder = model.name not in NAMES and folder.is_dir()
        return replace(model, name=folder.absolute()) if is_folder else model
    try:
        optional("ray.cloudpickle", "ray").dumps(model)
    except (TypeError, pickle.PicklingError):
        raise MoodlineError("Ray's workers load the model. Give its name or folder.") from None
    return model


@dataclass(frozen=True)
class Ray:
    """Ray runs a task again if its worker dies."""

    model: Choice | Model

    def run(self, task: Callable[[int], Any], items: Sequence[int]) -> Iterator[tuple[int, Any]]:
        def step(row: dict[str, Any]) -> dict[str, Any]:
            return _attempt(task, row)

        return _results(items, step, runtime_env=_ONE_THREAD)

    def run_with_model(
        self, task: Callable[[Model, int], Any], items: Sequence[int]
    ) -> Iterator[tuple[int, Any]]:
        """One worker with the model for each core or, if the model is to run on one, each GPU."""
        on_gpu = isinstance(self.model, Choice) and self.model.device not in (None, "cpu")
        resources = optional("ray", "ray").cluster_resources()
        if on_gpu and not resources.get("GPU"):
            raise MoodlineError("The Ray cluster has no GPU. Leave out --device.")
        workers = max(1, min(len(items), int(resources.get("GPU" if on_gpu else "CPU", 1))))
        pool = optional("ray.data", "ray").ActorPoolStrategy(
            min_size=1, initial_size=workers, max_size=max(1, len(items))
        )
        loader = partial(
            load, self.model, device="gpu" if on_gpu else "cpu", threads=None if on_gpu else 1
        )
        needs = {"num_gpus": 1} if on_gpu else {"runtime_env": _ONE_THREAD}
        return _results(items, _Scoring, compute=pool, fn_constructor_args=(loader, task), **needs)


class _Scoring:
    def __init__(self, loader: Callable[[], Model], task: Callable[[Model, int], Any]) -> None:
        self.loader, self.task = loader, task
        self.model: Model | None = None

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        return _attempt(self.score, row)

    def score(self, item: int) -> Any:
        """The model is loaded here, since Ray would hide a refusal to load it and try again."""
        self.model = self.model or self.loader()
        return self.task(self.model, item)


def _attempt(task: Callable[[int], Any], row: dict[str, Any]) -> dict[str, Any]:
    """What the user can fix comes back as a value, to be raised without Ray's wrapping."""
    try:
        result = task(int(row["item"]))
    except FileNotFoundError as error:
        result = FileNotFoundError(
            f"A worker cannot find {error.filename or error}. The inputs and the output must be "
            "on storage that every node shares."
        )
    except (MoodlineError, OSError) as error:
        result = error
    return {"item": row["item"], "result": pickle.dumps(result)}


def _results(items: Sequence[int], step: Any, **how: Any) -> Iterator[tuple[int, Any]]:
    if not items:
        return
    data, failure = optional("ray.data", "ray"), optional("ray.exceptions", "ray").RayError
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    tasks = data.from_items(list(items), override_num_blocks=min(len(items), _MOST_BLOCKS))
    tasks.context.enable_progress_bars = False
    try:
        for row in tasks.map(step, num_cpus=1, **how).iter_rows():
            if isinstance(result := pickle.loads(row["result"]), Exception):
                raise result
            yield int(row["item"]), result
    except failure as error:
        cause = first_line(getattr(error, "cause", None) or error)
        raise ChildProcessError(f"Ray failed ({cause}). The same command resumes.") from error
