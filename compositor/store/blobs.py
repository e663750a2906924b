"""Files by their asset id."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Protocol

from compositor.errors import MissingFile, Unavailable

_ASSET_ID = re.compile(r"sha256:[0-9a-f]{64}")
_LONGEST_WRITE_SECONDS = 3600


class Blobs(Protocol):
    """A blob is there whole or not at all, and `put` returns only once it would outlive a power cut."""

    def __contains__(self, asset_id: str) -> bool: ...
    def get(self, asset_id: str) -> bytes: ...
    def put(self, asset_id: str, data: bytes) -> None: ...
    def delete(self, asset_id: str) -> None: ...
    def sweep(self, before: datetime) -> Iterator[str]:
        """Clear away the writes that were cut short, and list the blobs that are from before then."""

    def check(self) -> None:
        """Raise `Unavailable` unless they can be reached."""


def is_well_formed(asset_id: str) -> bool:
    return _ASSET_ID.fullmatch(asset_id) is not None


def digest_of(asset_id: str) -> str:
    if not is_well_formed(asset_id):
        raise missing(asset_id)
    return asset_id.removeprefix("sha256:")


def missing(asset_id: str) -> MissingFile:
    return MissingFile(f"there is no asset {asset_id[:100]!r}: upload it first")


class FileBlobs:
    """One file each, under a folder that is made at the first write."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def __contains__(self, asset_id: str) -> bool:
        with storing():
            return is_well_formed(asset_id) and self._path(asset_id).is_file()

    def get(self, asset_id: str) -> bytes:
        with storing():
            try:
                return self._path(asset_id).read_bytes()
            except FileNotFoundError:
                raise missing(asset_id) from None

    def put(self, asset_id: str, data: bytes) -> None:
        path = self._path(asset_id)
        partial = path.with_name(f"{os.urandom(8).hex()}.partial")
        with storing():
            make_folder(path.parent)
            try:
                with partial.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
            _sync(path.parent)

    def delete(self, asset_id: str) -> None:
        with storing():
            self._path(asset_id).unlink(missing_ok=True)

    def sweep(self, before: datetime) -> Iterator[str]:
        with storing():
            for path in self._root.glob("??/*"):
                with suppress(FileNotFoundError):
                    written, asset_id = path.stat().st_mtime, f"sha256:{path.name}"
                    if path.suffix == ".partial" and written < time.time() - _LONGEST_WRITE_SECONDS:
                        path.unlink()
                    elif is_well_formed(asset_id) and written < before.timestamp():
                        yield asset_id

    def check(self) -> None:
        with storing():
            self._root.parent.stat()

    def _path(self, asset_id: str) -> Path:
        digest = digest_of(asset_id)
        return self._root.joinpath(digest[:2], digest)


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
