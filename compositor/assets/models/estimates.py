"""Runs a model once for a file. The result is a PNG, kept in the user's cache folder by the hashes of both."""

import io
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from platformdirs import user_cache_path

from compositor.assets.derived import Size
from compositor.assets.models.weights import Weights, weights_of
from compositor.assets.source import Source, asset_id
from compositor.errors import Unavailable, needing
from compositor.scene.content import EstimateKind
from compositor.settings import Settings
from compositor.util.cache import ByteCache
from compositor.util.disk import write_whole
from compositor.util.pixels import Pixels
from compositor.util.turns import off_turn
from compositor.util.watch import checkpoint, stage

_FOLDER = "estimates-1"  # The number goes up when a photo is prepared in another way.
# Each holds its share of the budget, so that making room means listing only one.
_SUBFOLDERS = 256
_POLL_SECONDS = 0.05
_running = threading.Lock()


class _Estimate(NamedTuple):
    id: str
    data: bytes
    nbytes: int


class Estimates:
    """Thread-safe."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def of(
        self,
        kind: EstimateKind,
        photo: Source,
        size: Size,
        pixels_at: Callable[[Size], Pixels],
        cache: ByteCache,
    ) -> Source:
        """It may give up its turn, so call it holding no lock and from no cache's `make`."""
        (found,) = cache.found([key := ("estimate", kind, photo.id)])
        if not found:
            data = self._from_disk(kind, photo) or self._made(kind, photo, size, pixels_at)
            cache.put(key, found := _Estimate(asset_id(data), data, len(data)))
        return Source(found.id, lambda: found.data, photo.cache)

    def _from_disk(self, kind: EstimateKind, photo: Source) -> bytes | None:
        """None also if the weights are still to be fetched, or a crash has left the file damaged."""
        with suppress(Unavailable, OSError, SyntaxError):
            path = _path(kind, photo, weights_of(kind, self._settings, download=False))
            Image.open(io.BytesIO(data := path.read_bytes()), formats=["PNG"]).verify()
            with suppress(OSError):
                path.touch()
            return data
        return None

    def _made(
        self, kind: EstimateKind, photo: Source, size: Size, pixels_at: Callable[[Size], Pixels]
    ) -> bytes:
        from compositor.assets.models.network import network_of

        with stage("model"), off_turn(), _alone():
            if data := self._from_disk(kind, photo):
                return data
            path = _path(kind, photo, weights := weights_of(kind, self._settings))
            values = network_of(weights).estimate(kind, size, pixels_at)
            Image.fromarray(values).save(file := io.BytesIO(), "PNG", compress_level=1)
            with suppress(OSError):
                path.parent.mkdir(exist_ok=True)
                _make_room(path.parent, self._settings.estimate_cache_bytes // _SUBFOLDERS - file.tell())
                write_whole(path, [file.getvalue()])
            return file.getvalue()


def _folder() -> Path:
    return user_cache_path("compositor", appauthor=False) / _FOLDER


def _path(kind: EstimateKind, photo: Source, weights: Weights) -> Path:
    name = sha256(f"{photo.id} {kind} {weights.digest}".encode()).hexdigest()
    return _folder() / name[:2] / f"{name}.png"


@contextmanager
def _alone() -> Iterator[None]:
    """A run takes every core and gigabytes of memory, so all of a user's processes take turns."""
    with needing("models"):
        from filelock import FileLock, Timeout

    with ExitStack() as held:
        while not _running.acquire(timeout=_POLL_SECONDS):
            checkpoint()
        held.callback(_running.release)
        with suppress(OSError):  # With no cache folder, each process is on its own.
            _folder().mkdir(0o700, parents=True, exist_ok=True)
            lock = FileLock(_folder() / "running.lock", timeout=_POLL_SECONDS)
            while not lock.is_locked:
                checkpoint()
                with suppress(Timeout):
                    held.enter_context(lock)
        yield


def _make_room(folder: Path, budget: int) -> None:
    """Deletes the files that were least recently used."""
    statuses = {path: path.stat() for path in folder.iterdir()}
    for path in sorted(statuses, key=lambda path: -statuses[path].st_mtime_ns):
        if (budget := budget - statuses[path].st_size) < 0:
            path.unlink()
