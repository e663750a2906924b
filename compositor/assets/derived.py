"""Images that are made from another: keyed, or one frame of an animation."""

from collections.abc import Callable
from dataclasses import dataclass

from compositor.assets.source import Source
from compositor.encode.png import encode_png
from compositor.util.pixels import Pixels

Size = tuple[int, int]


@dataclass(frozen=True)
class Derived:
    """Stands as a source's `read`. The library takes its pixels directly; anyone else gets a PNG."""

    origin: Source
    label: str
    size: Size
    paint: Callable[[Source, Size], Pixels]
    """From the origin. The size is its own, unless the origin is a vector image."""
    is_frame: bool = False
    """It is, or comes from, a later frame of an animation."""

    def __call__(self) -> bytes:
        return encode_png(self.paint(self.origin, self.size))

    @property
    def source(self) -> Source:
        return Source(f"{self.origin.id}#{self.label}", self, self.origin.cache)


def is_frame(source: Source) -> bool:
    return isinstance(source.read, Derived) and source.read.is_frame
