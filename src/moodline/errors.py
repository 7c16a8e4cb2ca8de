"""The one exception that moodline raises on purpose, and the words for a missing extra."""

import sys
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
            f"This needs the package {module.split('.')[0]}. {how_to_install(extra)}"
        ) from error


def how_to_install(extra: str) -> str:
    """A sentence with a command that works from any folder, however moodline was installed.

    It names the extra's packages, since a package index may give moodline's name to a stranger.
    """
    from importlib.metadata import distributions

    from packaging.requirements import Requirement

    ours = next(iter(distributions(name="moodline")), None)
    if ours is None:
        return f'In the moodline folder, run: pip install ".[{extra}]"'
    packages = " ".join(
        f'"{str(each).partition(";")[0]}"'
        for each in map(Requirement, ours.requires or [])
        if each.marker and each.marker.evaluate({"extra": extra}) and each.name != "moodline"
    )
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    by_uv = (ours.read_text("INSTALLER") or "").strip() == "uv"  # its environments have no pip
    install = f"uv pip install --python {python}" if by_uv else f"{python} -m pip install"
    return f"To add the [{extra}] extra, run: {install} {packages}"


def first_line(error: BaseException) -> str:
    """Another library's error, short enough to quote."""
    return f"{type(error).__name__}: {error}".splitlines()[0][:200]
