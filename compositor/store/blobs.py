"""Files by name. The stores choose the names, and know which blobs are whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from compositor.errors import MissingFile, Unavailable


class Blobs(Protocol):
    """`put` returns only once the blob would outlive a power cut. None stands for one that is not there."""

    def size(self, name: str) -> int | None: ...
    def get(self, name: str, span: range | None = None) -> bytes | None: ...
    def put(self, name: str, *parts: bytes) -> None: ...
    def delete(self, name: str) -> None: ...
    def check(self) -> None:
        """Raise `Unavailable` unless they can be reached."""


def missing(asset_id: str) -> MissingFile:
    return MissingFile(f"there is no asset {asset_id[:100]!r}: upload it first")


class FileBlobs:
    """One file each, under a folder that is made at the first write."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def size(self, name: str) -> int | None:
        with storing():
            try:
                return self._path(name).stat().st_size
            except FileNotFoundError:
                return None

    def get(self, name: str, span: range | None = None) -> bytes | None:
        with storing():
            try:
                with self._path(name).open("rb") as file:
                    file.seek(span.start if span else 0)
                    return file.read(len(span) if span else None)
            except FileNotFoundError:
                return None

    def put(self, name: str, *parts: bytes) -> None:
        path = self._path(name)
        with storing():
            make_folder(path.parent)
            with path.open("wb") as file:
                file.writelines(parts)
                file.flush()
                os.fsync(file.fileno())
            _sync(path.parent)

    def delete(self, name: str) -> None:
        with storing():
            self._path(name).unlink(missing_ok=True)

    def check(self) -> None:
        with storing():
            self._root.parent.stat()

    def _path(self, name: str) -> Path:
        return self._root.joinpath(name[:2], name)


def make_folder(folder: Path) -> None:
    """For its owner's eyes only, and durably."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        _sync(folder.parent)


@contextmanager
def storing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(f"the data directory cannot be used: {error.strerror}") from error


def _sync(folder: Path) -> None:
    """A new name is durable once its folder is. Windows cannot open a folder."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
