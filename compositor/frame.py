"""A finished picture, id map or depth map."""

import os
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from PIL import Image

from compositor.encode import Format, encode, format_of, to_grey16
from compositor.errors import InvalidInput
from compositor.util.disk import write_whole

Profile = bytes | str | os.PathLike[str] | None


class Frame:
    """`array` is uint8 H×W×4 with straight alpha for colour, uint32 H×W for ids, or float32 H×W for depth."""

    def __init__(self, array: NDArray[Any], dpi: float | None = None) -> None:
        if (array.dtype.name, array.shape[2:]) not in {("uint8", (4,)), ("uint32", ()), ("float32", ())}:
            raise InvalidInput(f"a {array.dtype} array of shape {array.shape} is not a frame")
        self.array = array
        self.dpi = dpi
        """Pixels to an inch in print. The formats for stills record it, except npy."""

    @property
    def width(self) -> int:
        return int(self.array.shape[1])

    @property
    def height(self) -> int:
        return int(self.array.shape[0])

    @property
    def image(self) -> Image.Image:
        """A Pillow image: RGBA for colour, and 16-bit grey, as in their PNG, for ids and depth."""
        return Image.fromarray(self.array if self.array.ndim == 3 else to_grey16(self.array))

    def encode(self, format: Format = "png", quality: int | None = None, profile: Profile = None) -> bytes:
        """`profile` is an ICC file, RGB or CMYK, to convert to and embed."""
        if profile is not None and not isinstance(profile, bytes):
            profile = Path(profile).read_bytes()
        return encode(self.array, format, quality, self.dpi, profile)

    def save(self, path: str | os.PathLike[str], quality: int | None = None, profile: Profile = None) -> None:
        """Write the format that the suffix names. The file appears whole or not at all."""
        write_whole(Path(path).resolve(), [self.encode(format_of(path), quality, profile)])

    def _repr_png_(self) -> bytes:
        return self.encode()

    def __repr__(self) -> str:
        kind = {"uint8": "color", "uint32": "ids", "float32": "depth"}[self.array.dtype.name]
        return f"<Frame {self.width}×{self.height} {kind}>"
