"""The parts of recent files. Rows that an edit or the next picture of a template leaves alone are not encoded anew."""

import secrets
import threading
from collections.abc import Callable, Hashable, Sized
from typing import Any, TypeVar

from cachetools import LRUCache
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

Part = TypeVar("Part", bound=Sized)

_BYTES = 16 << 20
_KEY_BYTES = 500
_SEED = secrets.randbits(64)  # So that nobody can make two bands with one digest.

_parts: LRUCache[Hashable, Any] = LRUCache(_BYTES, lambda part: len(part) + _KEY_BYTES)
_lock = threading.Lock()


def encoded(encode: Callable[..., Part], rows: NDArray[Any], *settings: Hashable) -> Part:
    """`encode(rows, *settings)`, for contiguous rows."""
    # Most pictures never recur, so all of the rows are hashed only once the middle one has been seen.
    sample = xxh3_128_digest(rows[len(rows) // 2].data, _SEED)
    with _lock:
        is_new, _parts[sample] = sample not in _parts, b""
    if is_new:
        return encode(rows, *settings)
    key = encode, xxh3_128_digest(rows.data, _SEED), rows.shape, settings
    with _lock:
        part: Part | None = _parts.get(key)
    if part is None:
        part = encode(rows, *settings)
        if len(part) < _BYTES // 8:
            with _lock:
                _parts[key] = part
    return part
