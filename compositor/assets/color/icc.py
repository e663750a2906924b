"""ICC profiles, by Little CMS. As in browsers, one that is broken or is for other channels counts for nothing."""

import io
import struct
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from compositor.assets.color import spaces, transfer
from compositor.assets.color.spaces import ColorSpace
from compositor.encode.profiles import linear_profile
from compositor.util.pixels import as_image
from compositor.util.srgb import Floats, encode_srgb

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

# SWOP printing, from Compact ICC Profiles (github.com/saucecontrol/Compact-ICC-Profiles), under CC0.
_PRESS = Path(__file__).with_name("CGATS001Compat-v2-micro.icc")
_LEVELS = np.array([0, 4, 16, 48, 96, 160, 224, 255], np.uint8)
_PROBE = np.stack(np.meshgrid(_LEVELS, _LEVELS, _LEVELS, _LEVELS[-1:]), axis=-1).reshape(1, -1, 4)
_CURVE_POINTS = 4096
_TAG_TABLE, _TAG_BYTES = 132, 12


def is_for_rgb(profile: bytes) -> bool:
    return profile[16:20] == b"RGB "


def press_profile(profile: bytes | None) -> bytes:
    """Inks with no profile are taken to be for a common press; plain arithmetic would make them garish."""
    return profile if profile and eight_bit_transform(profile, "CMYK") else _PRESS.read_bytes()


@lru_cache(maxsize=16)
def eight_bit_transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    """From RGBA or CMYK. None where there is nothing to do."""
    from PIL import ImageCms

    try:
        # Without its one-pixel cache, a transform can serve many threads at once.
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGBA",
            flags=ImageCms.Flags.NOCACHE,
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    return None if mode == "RGBA" and _changes_nothing(transform) else transform


def hdr_space(profile: bytes) -> ColorSpace | None:
    """A profile of PQ or HLG says so in its `cicp` tag. Its curves are only a stand-in."""
    table = profile[_TAG_TABLE:][: _TAG_BYTES * int.from_bytes(profile[_TAG_TABLE - 4 : _TAG_TABLE])]
    for name, start, _ in struct.iter_unpack(">4sII", table[: len(table) - len(table) % _TAG_BYTES]):
        if name == b"cicp" and len(numbers := profile[start + 8 : start + 10]) == 2:
            return spaces.numbered(*numbers) if numbers[1] in (spaces.PQ, spaces.HLG) else None
    return None


@lru_cache(maxsize=16)
def space_in(profile: bytes) -> ColorSpace | None:
    """For grey, and for more than eight bits, at which Little CMS is either slow or coarse in the shadows.

    Nearly every profile is one curve and a matrix. They are measured here, and held against a grid of colours.
    """
    rgb = is_for_rgb(profile)
    if rgb and eight_bit_transform(profile, "RGBA") is None:
        return None

    def light_of(values: Floats) -> Floats:
        return convert(values, profile, "rgb" if rgb else "gray", linear_profile(), np.float32)

    ramp = np.linspace(0, 1, _CURVE_POINTS, dtype=np.float32)
    try:
        greys = light_of(np.dstack([ramp] * 3) if rgb else ramp[None])[0, :, 1]
    except imagecodecs.CmsError:
        return None
    space = ColorSpace(
        lambda values: np.where((values < 0) | (values > 1), values, np.interp(values, ramp, greys))
    )
    if not rgb:
        return space
    matrix, probe = light_of(np.eye(3, dtype=np.float32)[None])[0].T, _PROBE[..., :3] / np.float32(255)
    guessed, true = (encode_srgb(light) for light in (space.decode(probe) @ matrix.T, light_of(probe)))
    if np.abs(guessed.clip(0, 1) - true.clip(0, 1)).max() < 0.5 / 255:
        return space._replace(matrix=spaces.unless_identity(matrix))
    return ColorSpace(transfer.linear, display=light_of)


def convert(samples: NDArray[Any], profile: bytes, channels: str, target: bytes, dtype: type) -> NDArray[Any]:
    return np.asarray(
        imagecodecs.cms_transform(
            samples, profile, target, colorspace=channels, planar=False, outcolorspace="rgb", outdtype=dtype
        )
    )


def _changes_nothing(transform: "ImageCmsTransform") -> bool:
    """Tells the many profiles that mean sRGB by what they do, since their names prove nothing."""
    moved = np.asarray(transform.apply(as_image(_PROBE))).astype(int) - _PROBE
    return bool(np.abs(moved[..., :3]).max() <= 1)
