"""How the engine reaches a file: by its content's hash, with the bytes fetched only on a cache miss."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

from compositor.scene.content import ColorSpaceName
from compositor.scene.values import FileLike
from compositor.util.cache import ByteCache

ID_PATTERN = r"sha256:[0-9a-f]{64}"


def asset_id(data: bytes) -> str:
    return id_of(hashlib.sha256(data))


def id_of(sha256: "hashlib._Hash") -> str:
    return f"sha256:{sha256.hexdigest()}"


class Reading(NamedTuple):
    """What a layer says of its file."""

    color_space: ColorSpaceName | None = None
    render_pass: str | None = None
    is_added: bool = False
    """The pass is light for a picture that has its alpha already."""


@dataclass(frozen=True, slots=True)
class Source:
    id: str
    read: Callable[[], bytes]
    cache: ByteCache | None = None
    """Takes all that is made from the file, in the place of the shared caches. It is for a file that one row names."""
    reading: Reading | None = None

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(asset_id(data), lambda: data)

    def read_as(self, reading: Reading) -> "Source":
        return Source(f"{self.id}#{tuple(reading)}", self.read, self.cache, reading)


# Finds the file that a scene names, or raises. This alone decides what a scene can reach.
Resolver = Callable[[FileLike], Source]
