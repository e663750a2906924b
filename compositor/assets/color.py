"""From a file's own samples to straight RGBA8 in sRGB."""

import io
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from compositor.errors import InvalidInput
from compositor.util.bands import bands, in_parallel
from compositor.util.pixels import Pixels, as_image

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_BAND_PIXELS = 1 << 18
# SWOP printing, from Compact ICC Profiles (github.com/saucecontrol/Compact-ICC-Profiles), under CC0.
_PRESS = Path(__file__).with_name("CGATS001Compat-v2-micro.icc")


def to_srgb(samples: NDArray[Any], profile: bytes | None) -> Pixels:
    """H×W×C samples of grey or RGB, with or without alpha."""
    samples = _eight_bits(samples)
    grey = samples.shape[2] < 3
    if grey and profile and (transform := _transform(profile, "L")):
        tones = np.asarray(transform.apply(Image.fromarray(np.arange(256, dtype=np.uint8)[None])))[0, :, 1]
        samples = np.dstack([tones[samples[..., 0]], samples[..., 1:]])
    pixels = _four_channels(samples)
    if not profile or not (transform := _transform(profile, "RGBA")):
        return pixels
    return _apply(transform, pixels, "RGBA")


def cmyk_to_srgb(inks: Pixels, profile: bytes | None) -> Pixels:
    """Inks with no profile are taken to be for a common press; plain arithmetic would make them garish."""
    transform = (profile and _transform(profile, "CMYK")) or _transform(_PRESS.read_bytes(), "CMYK")
    assert transform
    return _apply(transform, inks, "CMYK")


def _eight_bits(samples: NDArray[Any]) -> Pixels:
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype == np.uint16:
        return np.asarray((samples + np.uint32(128)) // 257, np.uint8)
    if not -0.001 <= samples.min() <= samples.max() <= 1.001:
        raise InvalidInput("a picture's float samples must lie from 0 to 1; give it as uint8 or uint16")
    return np.asarray(samples * 255 + 0.5).astype(np.uint8)


def _four_channels(samples: Pixels) -> Pixels:
    if samples.shape[2] == 4:
        return np.ascontiguousarray(samples)
    return np.asarray(Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples).convert("RGBA"))


def _apply(transform: "ImageCmsTransform", source: Pixels, mode: str) -> Pixels:
    result = np.empty_like(source)

    def convert(rows: slice) -> None:
        result[rows] = np.asarray(transform.apply(as_image(source[rows], mode)))
        result[rows, :, 3] = source[rows, :, 3] if mode == "RGBA" else 255

    in_parallel(convert, bands(len(source), source.size // 4 // _BAND_PIXELS))
    return result


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    """None where there is nothing to do. As in browsers, that includes a broken or mismatched profile."""
    from PIL import ImageCms

    # Without its one-pixel cache, a transform can serve many threads at once.
    flags = ImageCms.Flags.NOCACHE
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGBA",
            flags=flags | ImageCms.Flags.NOOPTIMIZE if mode == "L" else flags,
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    return None if mode == "RGBA" and _changes_nothing(transform) else transform


def _changes_nothing(transform: "ImageCmsTransform") -> bool:
    """Tells the many profiles that mean sRGB by what they do, since their names prove nothing."""
    levels = np.array([0, 4, 16, 48, 96, 160, 224, 255], np.uint8)
    probe = np.stack(np.meshgrid(levels, levels, levels, levels[-1:]), axis=-1).reshape(1, -1, 4)
    moved = np.asarray(transform.apply(as_image(probe))).astype(int) - probe
    return bool(np.abs(moved[..., :3]).max() <= 1)
