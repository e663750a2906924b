"""The formats whose header Pillow reads, and Pillow's images as samples.

Each plugin's class is called directly. `Image.open` would try other plugins, and apply Pillow's process-wide pixel
limit in place of ours.
"""

import io
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile

from compositor.assets.formats.exif import orientation_of
from compositor.assets.formats.reader import Reader, whole_numbers
from compositor.settings import Settings


def samples_of(image: Image.Image) -> NDArray[Any]:
    """H×W×C for an image of any mode, at its full depth."""
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        grey = np.asarray(image)
        samples = (grey if image.mode == "F" else whole_numbers(grey))[..., None]
        if samples.dtype == np.uint16 and (key := image.info.get("transparency")) is not None:
            return np.dstack([samples, (grey != key) * np.uint16(65535)])
        return samples
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    mode += "A" if image.has_transparency_data else ""
    return np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode)))


class PillowReader(Reader):
    plugin: ClassVar[type[ImageFile.ImageFile]]

    def __init__(self, data: bytes, settings: Settings) -> None:
        self.image = self.plugin(io.BytesIO(data))
        self.size = self.image.size
        self.profile = self.image.info.get("icc_profile") or None
        self.orientation = orientation_of(self.image)

    def samples(self) -> NDArray[Any]:
        return samples_of(self.image)
