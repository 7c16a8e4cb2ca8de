"""Object storage, such as s3://bucket/posts, through PyArrow's file systems."""

import fnmatch
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any, cast

from moodline.errors import MoodlineError, first_line, optional
from moodline.scoring.store import Result
from moodline.sources.finding import with_posts

_AT_ONCE = 16


def is_address(name: str) -> bool:
    return re.match(r"(?:s3|gs|gcs|abfss?)://", name) is not None


@dataclass(frozen=True)
class RemoteFile:
    """It holds no credentials: each machine finds its own, as the storage's own tools do."""

    root: str
    """The scheme and the bucket."""
    key: str

    @classmethod
    def at(cls, address: str) -> "RemoteFile":
        scheme, _, rest = address.partition("://")
        bucket, _, key = rest.partition("/")
        return cls(f"{scheme}://{bucket}", key.strip("/"))

    def __str__(self) -> str:
        return f"{self.root}/{self.key}"

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]

    @property
    def parent(self) -> "RemoteFile":
        return RemoteFile(self.root, self.key.rpartition("/")[0])

    def __truediv__(self, name: str) -> "RemoteFile":
        return RemoteFile(self.root, f"{self.key}/{name}".lstrip("/"))

    @property
    def place(self) -> tuple[Any, str]:
        """The file system, and the path in it."""
        system, bucket = _bucket(self.root)
        return system, f"{bucket}/{self.key}".rstrip("/")

    def open(self) -> IO[bytes]:
        system, path = self.place
        return cast(IO[bytes], system.open_input_file(path))

    def inside(self) -> list[str]:
        """The names of the files below it."""
        system, path = self.place
        wanted = optional("pyarrow.fs", "ray").FileSelector(
            path, allow_not_found=True, recursive=True
        )
        return [each.path[len(path) + 1 :] for each in system.get_file_info(wanted) if each.is_file]

    @contextmanager
    def written(self) -> Iterator[IO[bytes]]:
        """A local file, uploaded when it is whole. A stream would keep what an error cut short."""
        system, path = self.place
        with tempfile.TemporaryDirectory(prefix="moodline-") as folder:
            with (Path(folder) / "upload").open("wb") as file:
                yield file
            optional("pyarrow.fs", "ray").copy_files(file.name, path, destination_filesystem=system)


@cache
def _bucket(root: str) -> tuple[Any, str]:
    systems = optional("pyarrow.fs", "ray")
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
    if endpoint and root.startswith("s3://"):
        # Left to itself, PyArrow would ask Amazon for the region of a bucket that is not there.
        region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
        system = systems.S3FileSystem(endpoint_override=endpoint, region=region or "us-east-1")
        return system, root.removeprefix("s3://")
    try:
        return cast(tuple[Any, str], systems.FileSystem.from_uri(root))
    except ValueError as error:
        raise MoodlineError(f"{root} cannot be opened ({first_line(error)}).") from None


def expand(address: str) -> list[RemoteFile]:
    """The files that an object, a prefix or a pattern stands for."""
    named = RemoteFile.at(address)
    if wildcard := re.search(r"[^/]*[*?\[]", named.key):
        folder, pattern = (
            RemoteFile(named.root, named.key[: wildcard.start()].rstrip("/")),
            named.key[wildcard.start() :],
        )
        depth = pattern.count("/")
        names = [
            name
            for name in sorted(folder.inside())
            if fnmatch.fnmatchcase(name, pattern.replace("**/", "*"))
            and ("**" in pattern or name.count("/") == depth)
            and "/." not in f"/{name}"
        ]
    else:
        system, path = named.place
        if system.get_file_info(path).is_file:
            return [named]
        folder, names = named, with_posts(named.inside())
    if not names:
        raise MoodlineError(f"There is no file of posts at {address}.")
    return [folder / name for name in names]


@dataclass(frozen=True)
class RemoteFolder:
    where: RemoteFile

    def __str__(self) -> str:
        return str(self.where)

    def names(self) -> list[str]:
        return self.where.inside()

    def open(self, name: str) -> IO[bytes]:
        return (self.where / name).open()

    def write(self, name: str, data: Iterable[bytes]) -> None:
        with (self.where / name).written() as file:
            file.writelines(data)

    def delete(self, names: Iterable[str]) -> None:
        def delete(name: str) -> None:
            system, path = (self.where / name).place
            with suppress(FileNotFoundError):
                system.delete_file(path)

        self.each(delete, names)

    def each(self, action: Callable[[str], Result], names: Iterable[str]) -> Iterable[Result]:
        with ThreadPoolExecutor(_AT_ONCE) as workers:
            return list(workers.map(action, names))

    def publish(self, target: str) -> AbstractContextManager[IO[bytes]]:
        return (self.where.parent / target).written()


@contextmanager
def opened(where: RemoteFile) -> Iterator[RemoteFolder]:
    """A work folder. PyArrow marks an emptied one with an object, which is removed."""
    yield RemoteFolder(where)
    system, path = where.place
    with suppress(FileNotFoundError):
        system.delete_dir(path)
