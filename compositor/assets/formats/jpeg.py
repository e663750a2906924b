"""JPEG, straight into RGBA by libjpeg-turbo, with Pillow for the header and for unusual files."""

import re
from typing import Any

import numpy as np
import simplejpeg
from numpy.typing import NDArray

from compositor.assets.color import to_srgb
from compositor.assets.formats.pillow import PillowReader
from compositor.settings import Settings
from compositor.util.pixels import Pixels

# libjpeg's warnings that mean lost pixels. Pillow would paint these grey and say nothing.
_LOST_DATA = re.compile("premature end|bad huffman|bad arithmetic|instead of RST", re.IGNORECASE)


class Jpeg(PillowReader):
    name, media_type, plugin = "JPEG", "image/jpeg", "PIL.JpegImagePlugin.JpegImageFile"

    def __init__(self, data: bytes, settings: Settings) -> None:
        super().__init__(data, settings)
        self.data = data

    def samples(self) -> NDArray[Any]:
        return self._decoded(self.size, "RGB")

    def picture(self, size: tuple[int, int]) -> Pixels:
        """Also at exactly a half, a quarter or an eighth of the size, for less work."""
        if self.image.mode == "CMYK":
            self.image.draft(None, size)
            return super().picture(size)
        return to_srgb(self._decoded(size, "RGBA"), self.profile)

    def _decoded(self, size: tuple[int, int], channels: str) -> NDArray[Any]:
        if space := {"L": "GRAY", "RGB": channels}.get(self.image.mode):
            try:
                return np.asarray(
                    simplejpeg.decode_jpeg(self.data, space, min_width=size[0], min_height=size[1])
                )
            except ValueError as error:
                if _LOST_DATA.search(str(error)):
                    raise
        self.image.draft(None, size)
        return super().samples()
