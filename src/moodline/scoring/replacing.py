"""Replace the files of a result together."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from moodline.scoring.output import staging


def check_replaceable(files: Iterable[Path]) -> None:
    """Windows cannot replace a table that is open in Excel; find out before replacing any."""
    for file in filter(Path.exists, files):
        file.open("r+b").close()


@contextmanager
def replacing(folder: Path, mark: str) -> Iterator[Path]:
    """An empty folder whose files move to `folder` once all of them are written.

    `mark` names the file by which a later run knows the folder for its own. It moves first.
    """
    with staging(folder) as stage:
        yield stage
        names = [file.relative_to(stage) for file in stage.rglob("*") if file.is_file()]
        check_replaceable(folder / name for name in names)
        for name in sorted(names, key=lambda name: name != Path(mark)):
            (folder / name).parent.mkdir(exist_ok=True)
            (stage / name).replace(folder / name)
