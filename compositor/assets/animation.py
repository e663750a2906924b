"""The timing of animated files, and the way that GIF, PNG and WebP all build a frame on the last."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Literal, NamedTuple, Self

import numpy as np
from PIL import Image

from compositor.util.pixels import Pixels, as_image, is_opaque

Disposal = Literal["keep", "clear", "restore"]

# Browsers take a delay this short for none at all, and files count on that.
_TOO_SHORT, _IN_ITS_PLACE = 0.0105, 0.1
_HAIR = 1e-6  # So that a time summed in floats still falls on the frame that it was meant for.
_ROUNDING = 0.0015  # A video may have its times in milliseconds, and no frame may be doubled for that.


class Timing(NamedTuple):
    ends: tuple[float, ...]
    """The second at which each frame gives way to the next."""
    plays: int
    """0 is for ever. After the last play, the last frame stays."""
    keys: tuple[int, ...] = (0,)
    """The frames at which decoding can begin."""
    kind: Literal["animation", "video", "stills"] = "animation"
    """Numbered stills have no rate of their own, so theirs are a second apart."""

    @classmethod
    def of(cls, cels: "Iterable[Cel]", plays: int) -> Self:
        return cls(
            tuple(accumulate(_IN_ITS_PLACE if c.seconds < _TOO_SHORT else c.seconds for c in cels)), plays
        )

    @property
    def duration(self) -> float:
        """Of one play."""
        return self.ends[-1]

    @property
    def nbytes(self) -> int:
        return 32 * len(self.ends)

    def key_before(self, index: int) -> int:
        return self.keys[bisect_right(self.keys, index) - 1]

    def index_at(self, seconds: float) -> int:
        hair = _ROUNDING if self.kind == "video" else _HAIR
        played, within = divmod(max(seconds, 0) + hair, self.duration)
        return len(self.ends) - 1 if self.plays and played >= self.plays else bisect_right(self.ends, within)


class Cel(NamedTuple):
    """What one frame paints on the canvas."""

    left: int
    top: int
    size: tuple[int, int]
    decode: Callable[[], Pixels]
    seconds: float
    blend: Literal["over", "replace", "stencil"]
    """`stencil` is `over` for a cel whose pixels are each clear or opaque."""
    afterwards: Disposal


def composed(cels: Iterable[Cel], size: tuple[int, int]) -> Iterator[Pixels]:
    """Each frame whole, in an array of its own."""
    canvas = np.zeros((size[1], size[0], 4), np.uint8)
    for cel in cels:
        window = np.s_[cel.top : cel.top + cel.size[1], cel.left : cel.left + cel.size[0]]
        frame = canvas.copy()
        if (part := frame[window]).size:
            _paint(part, np.ascontiguousarray(cel.decode()[: part.shape[0], : part.shape[1]]), cel.blend)
        yield frame
        if cel.afterwards == "keep":
            canvas = frame
        elif cel.afterwards == "clear":
            canvas[window] = 0


def _paint(part: Pixels, pixels: Pixels, blend: str) -> None:
    if blend == "replace" or is_opaque(pixels):
        part[:] = pixels
    elif blend == "stencil":
        below, above = part.view("<i4"), pixels.view("<i4")
        below ^= (below ^ above) & (above >> 31)  # Alpha's top bit chooses, with no branch to mispredict.
    else:
        part[:] = np.asarray(Image.alpha_composite(as_image(np.ascontiguousarray(part)), as_image(pixels)))
