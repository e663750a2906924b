"""Keeps what the compiler makes in folders that no other user can write to, since it is loaded as code."""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from compositor.util.disk import write_whole

INSTALLED = Path(sys.prefix, "share", "compositor", "kernels")
"""For all users. It exists only after precompile.py has run."""
_DIGEST_BYTES = 32


@cache
def _compiler() -> bytes:
    folders = (Path(__file__).parent / name for name in ("frontend", "cpu/compiler"))
    return b"".join(path.read_bytes() for folder in folders for path in sorted(folder.glob("*.*")))


def is_safe(folder: Path) -> bool:
    """Whether it exists, and only this user and root can write there."""
    try:
        status = folder.stat()
    except OSError:
        return False
    return os.name != "posix" or (status.st_uid in (0, os.geteuid()) and not status.st_mode & 0o022)


def cached(name: str, key: object, make: Callable[[], bytes]) -> bytes:
    """The `repr` of `key` says all that the result depends on, beside the compiler."""
    name += "-" + hashlib.sha256(_compiler() + repr(key).encode()).hexdigest()[:32]

    def from_the_users_cache() -> bytes:
        folder = user_cache_path("compositor", appauthor=False)
        with suppress(OSError):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        return _kept(folder / name, make)

    return _kept(INSTALLED / name, from_the_users_cache)


def _kept(path: Path, make: Callable[[], bytes]) -> bytes:
    if not is_safe(path.parent):
        return make()
    with suppress(OSError):
        kept = path.read_bytes()
        if hashlib.sha256(kept[_DIGEST_BYTES:]).digest() == kept[:_DIGEST_BYTES]:
            return kept[_DIGEST_BYTES:]
    made = make()
    with suppress(OSError):
        write_whole(path, [hashlib.sha256(made).digest(), made])
    return made
