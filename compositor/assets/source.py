"""How the engine reaches a file: by its content's hash, with the bytes fetched only on a cache miss."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from compositor.scene.values import FileLike


def asset_id(data: bytes) -> str:
    return id_of(hashlib.sha256(data))


def id_of(sha256: "hashlib._Hash") -> str:
    return f"sha256:{sha256.hexdigest()}"


@dataclass(frozen=True, slots=True)
class Source:
    id: str
    read: Callable[[], bytes]

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(asset_id(data), lambda: data)


# Finds the file that a scene names, or raises. This alone decides what a scene can reach.
Resolver = Callable[[FileLike], Source]
