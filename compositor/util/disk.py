"""Files that appear whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

PARTIAL_FILES = ".compositor-*.partial"
"""What a process that is killed while it writes leaves behind."""


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """A symbolic link at `path` is replaced, not followed."""
    partial = path.with_name(PARTIAL_FILES.replace("*", os.urandom(8).hex()))
    try:
        with partial.open("xb") as file:
            file.writelines(chunks)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def sized_name(name: str, size: tuple[int, int] | None, sizes: int) -> str:
    """`lamp-1080x1350.png`, if it is one of several sizes."""
    stem, suffix = os.path.splitext(name)  # noqa: PTH122 (it may begin with a folder, which stays as it is)
    return f"{stem}-{size[0]}x{size[1]}{suffix}" if size and sizes > 1 else name
