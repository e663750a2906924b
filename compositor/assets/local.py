"""Files that a Python caller has at hand: paths, `data:` URLs, bytes, Pillow images and arrays."""

import base64
import os
import threading
import time
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from urllib.parse import unquote_to_bytes

import numpy as np
from cachetools import LRUCache
from PIL.Image import Image
from xxhash import xxh3_128_digest

from compositor.assets.source import Source, asset_id
from compositor.assets.stills import Stills, paths_of
from compositor.errors import Conflict, InvalidInput, MissingFile, TooLarge, UnreachableFile
from compositor.scene.values import FileLike
from compositor.util.ctime import ctime_ns
from compositor.util.numbered import numbered

_SECOND_NS = 10**9


def is_asset_id(file: object) -> bool:
    return isinstance(file, str) and file.startswith("sha256:")


def is_url(file: object) -> bool:
    """Of a file on the web."""
    return isinstance(file, str) and file[:8].lower().startswith(("http://", "https://"))


def is_data_url(file: object) -> bool:
    return isinstance(file, str) and file[:5].lower() == "data:"


def is_path(file: object) -> bool:
    if isinstance(file, str):
        return not (is_asset_id(file) or is_data_url(file) or "://" in file)
    return isinstance(file, os.PathLike)


def read_data_url(url: str, max_bytes: int) -> bytes:
    head, comma, body = url.partition(",")
    if not comma:
        raise InvalidInput("a data: URL needs a comma before its content")
    data = unquote_to_bytes(body.encode(errors="replace"))
    if head.rstrip().lower().endswith(";base64"):
        letters = b"".join(data.split()).rstrip(b"=")
        try:
            data = base64.b64decode(letters + b"=" * (-len(letters) % 4), b"-_", validate=True)
        except ValueError as error:
            raise InvalidInput(f"the data: URL is not base64: {error}") from None
    if len(data) > max_bytes:
        raise TooLarge(f"the data: URL holds more than the limit of {max_bytes:,} bytes")
    return data


def read_file(path: str | Path, max_bytes: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # A pipe has none.
            data = b"" if size > max_bytes else file.read((size or max_bytes) + 1)
    except (OSError, ValueError) as error:
        raise _unopened(path, error) from None
    if max(size, len(data)) > max_bytes:
        raise TooLarge(f"{os.fspath(path)!r} is larger than the limit of {max_bytes:,} bytes")
    return data


class LocalFiles:
    """A `Resolver` that remembers ids under a cheap fingerprint, so an unchanged file is hashed once.

    `compact` compresses large images, for sending.
    """

    def __init__(self, max_bytes: int, compact: bool = False) -> None:
        self._compact = compact
        self._max_bytes = max_bytes
        self._ids: LRUCache[Hashable, str] = LRUCache(65_536)
        self._lock = threading.Lock()

    def __call__(self, file: FileLike) -> Source:
        if is_data_url(file):
            file = read_data_url(str(file), self._max_bytes)
        if isinstance(file, str | Path):
            if (pattern := numbered(file)) and not os.path.lexists(file):
                return self._stills(os.fspath(file), paths_of(pattern))
            return self._source(_stamp(file), lambda: read_file(file, self._max_bytes))
        if isinstance(file, bytes):
            return self._source(xxh3_128_digest(file), lambda: file)
        if not isinstance(file, Image | np.ndarray):
            raise InvalidInput(f"give a path, bytes, a Pillow image or an array, not {type(file).__name__}")

        from compositor.assets.memory import to_file  # It loads the codecs.

        # Arrays and images can change in place, so their pixels are read every time.
        if isinstance(file, Image) or file.dtype.kind not in "buf":
            return self(to_file(file, self._compact))
        fingerprint = file.shape, file.dtype.str, xxh3_128_digest(np.ascontiguousarray(file).data)
        return self._source(fingerprint, lambda: to_file(file, self._compact))

    def _stills(self, name: str, paths: list[Path]) -> Source:
        """Their id goes by their stamps, since to hash them would take as long as to draw them."""
        stamps = [_stamp(path) or self(path).id for path in paths]
        files = [partial(read_file, path, self._max_bytes) for path in paths]
        return Source(asset_id(repr(stamps).encode()), Stills(name, files))

    def _source(self, fingerprint: Hashable | None, read: Callable[[], bytes]) -> Source:
        with self._lock:
            known = self._ids.get(fingerprint)
        if known is not None:
            return Source(known, lambda: _unchanged(read(), known))
        source = Source.of(read())
        if fingerprint is not None:
            with self._lock:
                self._ids[fingerprint] = source.id
        return source


def _stamp(path: str | Path) -> Hashable | None:
    """What changes when the file does; None while a write could still fall in the same tick of its clock."""
    try:
        status = os.stat(path)  # noqa: PTH116 (making a Path would take longer than the call)
        if not status.st_size:
            return None
        ctime = ctime_ns(path, status)
    except (OSError, ValueError) as error:
        raise _unopened(path, error) from None
    changed = max(status.st_mtime_ns, ctime)
    tick = _SECOND_NS // 50 if changed % _SECOND_NS else 2 * _SECOND_NS
    if abs(time.time_ns() - changed) < tick:
        return None
    return path, status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, ctime


def _unchanged(data: bytes, expected_id: str) -> bytes:
    if asset_id(data) != expected_id:
        raise Conflict("the file changed while it was in use")
    return data


def _unopened(path: str | Path, error: OSError | ValueError) -> MissingFile:
    name = os.fspath(path)
    reason = (
        "download it first: only images, maps and fonts are fetched, over http or https"
        if "://" in name
        else getattr(error, "strerror", error)
    )
    is_absent = isinstance(error, FileNotFoundError) and Path(path).resolve().parent.is_dir()
    return (MissingFile if is_absent else UnreachableFile)(f"cannot open {name[:500]!r}: {reason}")
