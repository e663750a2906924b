"""Keeps what the compiler makes in a folder that is the user's alone, since it is loaded as code."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from compositor.util.disk import write_whole

_DIGEST_BYTES = 32


@cache
def _compiler() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.*")))


def _private_folder() -> Path:
    folder = user_cache_path("compositor", appauthor=False)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if os.name == "posix" and ((status := folder.stat()).st_uid != os.geteuid() or status.st_mode & 0o022):
        raise PermissionError(f"others can write to {folder}")
    return folder


def cached(name: str, key: object, make: Callable[[], bytes]) -> bytes:
    """The `repr` of `key` says all that the result depends on, beside the compiler."""
    name += "-" + hashlib.sha256(_compiler() + repr(key).encode()).hexdigest()[:32]
    with suppress(OSError):
        kept = (_private_folder() / name).read_bytes()
        if hashlib.sha256(kept[_DIGEST_BYTES:]).digest() == kept[:_DIGEST_BYTES]:
            return kept[_DIGEST_BYTES:]
    made = make()
    with suppress(OSError):
        write_whole(_private_folder() / name, [hashlib.sha256(made).digest(), made])
    return made
