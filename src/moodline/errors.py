"""The one exception that moodline raises on purpose."""

from importlib import import_module
from types import ModuleType


class MoodlineError(ValueError):
    """Something that the user can fix. The message is one line that names the cause."""


def optional(module: str, extra: str) -> ModuleType:
    """Import a package that one of moodline's extras installs."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MoodlineError(
            f"This needs the package {module.split('.')[0]}. "
            f'In the moodline folder, run: pip install ".[{extra}]"'
        ) from error


def first_line(error: BaseException) -> str:
    """Another library's error, short enough to quote."""
    return f"{type(error).__name__}: {error}".splitlines()[0][:200]
