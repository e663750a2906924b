"""The ICC profiles of output: sRGB's own, and those that a picture is converted to."""

import io
import struct
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from compositor.errors import InvalidInput
from compositor.util.bands import bands, in_parallel
from compositor.util.pixels import SAMPLE_TYPES, Pixels, as_image, fractions, is_opaque, quantised
from compositor.util.srgb import decode_srgb

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

SRGB_PRIMARIES = 0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329
"""The x and y of red, green, blue and white."""
_BLACK_INK = np.array([0, 0, 0, 1], np.float32)
_MODES = {b"RGB ": "RGBA", b"CMYK": "CMYK"}
_BAND_PIXELS = 1 << 18


@cache
def srgb_profile() -> bytes:
    from PIL import ImageCms

    return _undated(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())


@cache
def linear_profile() -> bytes:
    """With sRGB's primaries."""
    from imagecodecs import cms_profile

    return _undated(
        bytes(cms_profile("rgb", whitepoint=SRGB_PRIMARIES[6:], primaries=SRGB_PRIMARIES[:6], gamma=1.0))
    )


def _undated(profile: bytes) -> bytes:
    """It is dated as it is made, and equal pictures should give equal files."""
    return profile[:24] + struct.pack(">6H", 2000, 1, 1, 0, 0, 0) + profile[36:]


def is_profile(data: bytes) -> bool:
    return data[36:40] == b"acsp"


def is_cmyk(profile: bytes | None) -> bool:
    return profile is not None and profile[16:20] == b"CMYK"


def check_profile(data: bytes) -> str:
    """Its media type, if pictures can be converted to it."""
    _from_srgb(data)
    return "application/vnd.iccprofile"


def converted(pixels: NDArray[Any], profile: bytes, bits: int, black: Pixels | None = None) -> NDArray[Any]:
    """RGBA, or CMYK as if printed on white paper. `black` is the share of each pixel that gets black ink alone."""
    if not is_cmyk(profile):
        return _in_profile(pixels, profile, bits)
    if black is None:
        return _in_profile(on_white(pixels), profile, bits)
    inked, flat = np.nonzero(black), on_white(pixels).copy()
    share = fractions(black[inked])[:, None]
    beside = fractions(flat[inked]) / np.maximum(1 - share, 1e-3)
    flat[inked] = beside if flat.dtype.kind == "f" else quantised(beside, 8 * flat.itemsize)
    inks = _in_profile(flat, profile, bits)
    inks[inked] = quantised(fractions(inks[inked]) * (1 - share) + share * _BLACK_INK, bits)
    return inks


def _in_profile(pixels: NDArray[Any], profile: bytes, bits: int) -> NDArray[Any]:
    """In floats, Little CMS clips nothing before it has to."""
    if pixels.dtype == np.uint8:
        return transformed(_from_srgb(profile), pixels)
    from imagecodecs import CMS, cms_transform

    result, (kind, full) = (
        np.empty(pixels.shape, SAMPLE_TYPES[bits]),
        ("cmyk", 100) if is_cmyk(profile) else ("rgb", 1),
    )
    options: dict[str, Any] = {
        "colorspace": "rgb",
        "outcolorspace": kind,
        "flags": CMS.FLAGS.BLACKPOINTCOMPENSATION,
    }

    def convert(rows: slice) -> None:
        light = decode_srgb(fractions(pixels[rows, :, :3]))
        values = cms_transform(light, linear_profile(), profile, planar=False, **options)
        result[rows, :, 3] = quantised(pixels[rows, :, 3], bits)
        result[rows, :, : values.shape[2]] = quantised(values / full, bits)

    in_parallel(convert, bands(len(pixels), pixels.size // 4 // _BAND_PIXELS))
    return result


def transformed(transform: "ImageCmsTransform", source: Pixels) -> Pixels:
    """Between four-channel modes. RGBA keeps its alpha, and is opaque if it comes from CMYK."""
    result = np.empty_like(source)

    def convert(rows: slice) -> None:
        result[rows] = np.asarray(transform.apply(as_image(source[rows], transform.input_mode)))
        if transform.output_mode == "RGBA":
            result[rows, :, 3] = source[rows, :, 3] if transform.input_mode == "RGBA" else 255

    in_parallel(convert, bands(len(source), source.size // 4 // _BAND_PIXELS))
    return result


def on_white(pixels: NDArray[Any]) -> NDArray[Any]:
    """The fourth channel of the result means nothing."""
    if is_opaque(pixels):
        return pixels
    if pixels.dtype != np.uint8:
        return 1 + ((values := fractions(pixels)) - 1) * values[..., 3:]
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
