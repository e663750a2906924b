"""Images that are made from another: keyed, cut out, a map of it, or one frame of an animation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from compositor.assets.formats.reader import Shown
from compositor.assets.source import Source
from compositor.encode.png import encode_png

Size = tuple[int, int]


@dataclass(frozen=True)
class Derived:
    """Stands as a source's `read`. The library takes its pixels directly; anyone else gets a PNG."""

    origin: Source
    label: str
    size: Size
    paint: Callable[[Source, Size], NDArray[Any]]
    """From the origin. The size is its own, unless the origin is a vector image."""
    is_frame: bool = False
    """It is, or comes from, a later frame of an animation."""
    is_map: bool = False
    """It paints H×W×1 samples, and serves only as a map."""
    doubt: str = ""
    """Why it may have come out wrong."""
    colors: Shown | None = None
    """Of a frame."""

    def __call__(self) -> bytes:
        return encode_png(self.paint(self.origin, self.size))

    @property
    def source(self) -> Source:
        return Source(f"{self.origin.id}#{self.label}", self, self.origin.cache)


def doubt_of(file: object) -> str:
    """About a derived source, or any that it comes from."""
    if isinstance(file, Source) and isinstance(file.read, Derived):
        return file.read.doubt or doubt_of(file.read.origin)
    return ""


def is_frame(source: Source) -> bool:
    return isinstance(source.read, Derived) and source.read.is_frame
