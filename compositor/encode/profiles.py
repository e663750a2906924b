"""The ICC profiles of output: sRGB's own, and those that a picture is converted to."""

import io
import struct
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from compositor.errors import InvalidInput
from compositor.util.bands import bands, in_parallel
from compositor.util.pixels import Pixels, as_image, is_opaque

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_MODES = {b"RGB ": "RGBA", b"CMYK": "CMYK"}
_BAND_PIXELS = 1 << 18


@cache
def srgb_profile() -> bytes:
    from PIL import ImageCms

    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # It is dated as it is made, and equal pictures should give equal files.
    return profile[:24] + struct.pack(">6H", 2000, 1, 1, 0, 0, 0) + profile[36:]


def is_profile(data: bytes) -> bool:
    return data[36:40] == b"acsp"


def is_cmyk(profile: bytes | None) -> bool:
    return profile is not None and profile[16:20] == b"CMYK"


def check_profile(data: bytes) -> str:
    """Its media type, if pictures can be converted to it."""
    _from_srgb(data)
    return "application/vnd.iccprofile"


def converted(pixels: Pixels, profile: bytes) -> Pixels:
    """RGBA, or CMYK as if printed on white paper."""
    if is_cmyk(profile):
        return transformed(_from_srgb(profile), on_white(pixels))
    return transformed(_from_srgb(profile), pixels)


def transformed(transform: "ImageCmsTransform", source: Pixels) -> Pixels:
    """Between four-channel modes. RGBA keeps its alpha, and is opaque if it comes from CMYK."""
    result = np.empty_like(source)

    def convert(rows: slice) -> None:
        result[rows] = np.asarray(transform.apply(as_image(source[rows], transform.input_mode)))
        if transform.output_mode == "RGBA":
            result[rows, :, 3] = source[rows, :, 3] if transform.input_mode == "RGBA" else 255

    in_parallel(convert, bands(len(source), source.size // 4 // _BAND_PIXELS))
    return result


def on_white(pixels: Pixels) -> Pixels:
    """The fourth channel of the result means nothing."""
    if is_opaque(pixels):
        return pixels
    image = as_image(pixels)
    flat = Image.new("RGBA", image.size, "white")
    flat.paste(image, mask=image)
    return np.asarray(flat)


@lru_cache(maxsize=4)
def _from_srgb(profile: bytes) -> "ImageCmsTransform":
    from PIL import ImageCms

    if not is_profile(profile):
        raise InvalidInput("the file is not an ICC profile", field="profile")
    if (mode := _MODES.get(profile[16:20])) is None:
        raise InvalidInput("the ICC profile is neither RGB nor CMYK", field="profile")
    try:
        # Without its one-pixel cache, a transform can serve many threads at once.
        return ImageCms.buildTransform(
            ImageCms.createProfile("sRGB"),
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            "RGBA",
            mode,
            flags=ImageCms.Flags.NOCACHE | ImageCms.Flags.BLACKPOINTCOMPENSATION,
        )
    except (OSError, ImageCms.PyCMSError):
        cause = "the ICC profile is damaged, or serves only to read colours and not to write them"
        raise InvalidInput(cause, field="profile") from None
