"""A finished picture, id map or depth map."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from compositor.encode.bands import Bands
from compositor.encode.formats import Format, encode, format_named, format_of, most_bits, to_grey16
from compositor.errors import InvalidInput
from compositor.messages.findings import Finding
from compositor.util.disk import write_whole
from compositor.util.pixels import SAMPLE_TYPES, quantised

Profile = bytes | str | os.PathLike[str] | None

Origin = Callable[["Frame", Format, int | None, bytes | None], bytes | None]
"""Makes a frame's file from its scene, unless one of the two has changed."""

_KINDS: dict[tuple[Any, tuple[int, ...]], str] = {
    **{(np.dtype(each), (4,)): "color" for each in SAMPLE_TYPES.values()},
    (np.dtype(np.uint32), ()): "ids",
    (np.dtype(np.float32), ()): "depth",
}


class Frame:
    """`array` is H×W×4 sRGB with straight alpha for colour, uint32 H×W for ids, or float32 H×W for depth.

    Colours are uint8, or by the picture's `bits` uint16 or float32.
    """

    def __init__(self, array: NDArray[Any], dpi: float | None = None, *, bands: Bands | None = None) -> None:
        if (array.dtype, array.shape[2:]) not in _KINDS:
            raise InvalidInput(f"a {array.dtype} array of shape {array.shape} is not a frame")
        self._array, self._bands = array, bands
        self.dpi = dpi
        """Pixels to an inch in print. The formats for stills record it, except npy."""
        self.findings: list[Finding] = []
        """Those that need only the layout, if they were asked for."""
        self.origin: Origin | None = None

    @property
    def array(self) -> NDArray[Any]:
        self._bands = None  # Whoever takes it may change it.
        return self._array

    @array.setter
    def array(self, array: NDArray[Any]) -> None:
        self._array, self._bands = array, None

    @property
    def width(self) -> int:
        return int(self._array.shape[1])

    @property
    def height(self) -> int:
        return int(self._array.shape[0])

    @property
    def image(self) -> Image.Image:
        """A Pillow image: 8-bit RGBA for colour, and 16-bit grey, as in their PNG, for ids and depth."""
        shown = (quantised(self.array, 8) if self.array.ndim == 3 else to_grey16(self.array)).view()
        shown.flags.writeable = False  # So Pillow shares the memory only until the image is changed.
        return Image.fromarray(shown)

    def encode(self, format: Format = "png", quality: int | None = None, profile: Profile = None) -> bytes:
        """`profile` is an ICC file, RGB or CMYK, to convert to and embed."""
        if profile is not None and not isinstance(profile, bytes):
            profile = Path(profile).read_bytes()
        format, is_float = format_named(format), self._array.dtype.kind == "f"
        needs_more = profile is not None or format == "exr" or (is_float and most_bits(format, None) < 32)
        if needs_more and self.origin and (data := self.origin(self, format, quality, profile)):
            return data
        return encode(self._array, format, quality, self.dpi, profile, self._bands)

    def save(self, path: str | os.PathLike[str], quality: int | None = None, profile: Profile = None) -> None:
        """Write the format that the suffix names. The file appears whole or not at all."""
        write_whole(Path(path).resolve(), [self.encode(format_of(path), quality, profile)])

    def __reduce__(self) -> tuple[type["Frame"], tuple[NDArray[Any], float | None], dict[str, Any]]:
        """A copy shares no bands, since either may then be changed."""
        return Frame, (self.array, self.dpi), {"findings": self.findings}

    def _repr_png_(self) -> bytes:
        return self.encode()

    def __repr__(self) -> str:
        kind = _KINDS[self._array.dtype, self._array.shape[2:]]
        return f"<Frame {self.width}×{self.height} {kind}>"
