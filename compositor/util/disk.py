"""Files that appear whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PARTIAL_FILES = ".compositor-*.partial"
"""What a process that is killed while it writes leaves behind."""


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """A symbolic link at `path` is replaced, not followed."""
    move_into_place(write_partial(path, chunks), path)


def write_partial(path: Path, chunks: Iterable[bytes]) -> Path:
    """Into a new hidden file beside `path`."""
    partial = path.with_name(PARTIAL_FILES.replace("*", os.urandom(8).hex()))
    with _standing_for(partial, path), partial.open("xb") as file:
        file.writelines(chunks)
    return partial


def move_into_place(partial: Path, path: Path) -> None:
    with _standing_for(partial, path):
        partial.replace(path)


@contextmanager
def _standing_for(partial: Path, path: Path) -> Iterator[None]:
    """A failure deletes the one, and names the other."""
    try:
        yield
    except BaseException as error:
        with suppress(OSError):
            partial.unlink()
        if isinstance(error, OSError):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise


def sized_name(name: str, size: str | None, sizes: int) -> str:
    """`lamp-1080x1350.png`, if it is one of several sizes."""
    stem, suffix = os.path.splitext(name)  # noqa: PTH122 (it may begin with a folder, which stays as it is)
    return f"{stem}-{size}{suffix}" if size and sizes > 1 else name
