"""From a file's own samples to straight RGBA8 in sRGB. They are converted at their own precision, and rounded last."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from compositor.assets.color import icc, spaces
from compositor.assets.color.spaces import ColorSpace
from compositor.encode.profiles import srgb_profile, transformed
from compositor.errors import InvalidInput
from compositor.util.bands import in_parallel
from compositor.util.pixels import Pixels, bands_of, quantised
from compositor.util.srgb import Floats, encode_srgb

Profile = bytes | ColorSpace | None
"""What a file says of its colour: an ICC profile, numbers, or nothing, which means sRGB."""

BRIGHTEST = 65_504
_LIGHT_STEPS = 65_535


class Colors(NamedTuple):
    """A picture as its file holds it: H×W×C samples of grey or RGB, with or without alpha."""

    samples: NDArray[Any]
    profile: Profile = None
    is_premultiplied: bool = False

    @property
    def nbytes(self) -> int:
        return self.samples.nbytes

    def pixels(self) -> Pixels:
        return to_srgb(straight(self.samples) if self.is_premultiplied else self.samples, self.profile)


def to_srgb(samples: NDArray[Any], profile: Profile) -> Pixels:
    """Of straight samples. What lies beyond sRGB is clipped."""
    if (
        isinstance(profile, bytes)
        and samples.dtype == np.uint8
        and icc.is_for_rgb(profile)
        and not icc.hdr_space(profile)
    ):
        transform, pixels = icc.eight_bit_transform(profile, "RGBA"), _four_channels(samples)
        return transformed(transform, pixels) if transform else pixels
    space = space_for(samples, profile)
    return _four_channels(quantised(samples, 8)) if space.is_srgb else _through_light(samples, space)


def space_for(samples: NDArray[Any], profile: Profile) -> ColorSpace:
    if (
        profile is None
        and samples.dtype.kind == "f"
        and not -0.001 <= samples.min() <= samples.max() <= 1.001
    ):
        raise InvalidInput(
            "a picture's float samples must lie from 0 to 1, unless its layer has a color_space"
        )
    if isinstance(profile, bytes):
        suits = icc.is_for_rgb(profile) or samples.shape[2] < 3
        profile = icc.hdr_space(profile) or (icc.space_in(profile) if suits else None)
    return profile or ColorSpace()


def is_srgb(profile: Profile) -> bool:
    if isinstance(profile, bytes):
        return not (icc.is_for_rgb(profile) and icc.eight_bit_transform(profile, "RGBA"))
    return profile is None or profile.is_srgb


def to_light(space: ColorSpace, dtype: np.dtype[Any]) -> Callable[[NDArray[Any]], Floats]:
    """From straight samples of one or three colours, on their last axis, to the linear light of sRGB."""
    table = _table(space, dtype) if dtype.kind == "u" else None

    def light_of(samples: NDArray[Any]) -> Floats:
        light = space.decode(samples) if table is None else table.take(samples)
        light = np.broadcast_to(light.astype(np.float32, copy=False), (*samples.shape[:2], 3))
        light = space.display(light) if space.display else light
        if space.tone:  # All channels are dimmed alike, which keeps the hue.
            brightest = np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2].clip(1e-9))
            light = light * (space.tone(brightest) / brightest)[..., None]
        return light if space.matrix is None else light @ space.matrix.T

    return light_of


def finite(samples: NDArray[Any]) -> Floats:
    """Renderers leave the odd pixel infinite, or no number at all."""
    values = samples.astype(np.float32).clip(-BRIGHTEST, BRIGHTEST)
    values[np.isnan(values)] = 0
    return values


def cmyk_to_srgb(inks: NDArray[Any], profile: bytes | None) -> Pixels:
    """Of 8 or 16 bits."""
    profile = icc.press_profile(profile)
    if inks.dtype != np.uint8:
        return _four_channels(icc.convert(inks, profile, "cmyk", srgb_profile(), np.uint8))
    transform = icc.eight_bit_transform(profile, "CMYK")
    assert transform
    return transformed(transform, np.ascontiguousarray(inks))


def lab_to_srgb(lab: Floats) -> Pixels:
    """L* from 0 to 100, with a* and b*, under D50."""

    def xyz_of(values: Floats) -> Floats:
        roots = (values[..., :1] + 16) / 116 + values[..., [1, 0, 2]] * np.array([1 / 500, 0, -1 / 200], "f4")
        return np.asarray(np.where(roots > 6 / 29, roots**3, (roots - 4 / 29) * (108 / 841)))

    matrix = spaces.xyz_to_srgb(spaces.D50) * spaces.xyz_of(spaces.D50)
    return _through_light(lab, ColorSpace(xyz_of, matrix.astype(np.float32)))


def straight(premultiplied: NDArray[Any]) -> NDArray[Any]:
    """Of the same type, or float32 for any floats. Alpha is the last channel."""
    result = premultiplied.astype(np.float32 if premultiplied.dtype.kind == "f" else premultiplied.dtype)
    full = None if result.dtype.kind == "f" else np.iinfo(result.dtype).max
    for rows in bands_of(result):
        color, alpha = result[rows, :, :-1], result[rows, :, -1:] / np.float32(full or 1)
        with np.errstate(over="ignore", invalid="ignore"):
            divided = color / np.where(alpha > 0, alpha, 1)
        color[:] = np.minimum(divided + 0.5, full) if full else divided
    return result


def _through_light(samples: NDArray[Any], space: ColorSpace) -> Pixels:
    channels, is_float = 1 if samples.shape[2] < 3 else 3, samples.dtype.kind == "f"
    is_lookup = not (is_float or space.display or space.tone) and space.matrix is None
    levels = _levels(_table(space, samples.dtype)) if is_lookup else None
    result, light_of = np.empty((*samples.shape[:2], 4), np.uint8), to_light(space, samples.dtype)

    def convert(rows: slice) -> None:
        part: NDArray[Any] = finite(samples[rows]) if is_float else samples[rows]
        colors = part[..., :channels]
        result[rows, :, :3] = _levels(light_of(colors)) if levels is None else levels.take(colors)
        result[rows, :, 3] = quantised(part[..., -1], 8) if part.shape[2] > channels else 255

    in_parallel(convert, bands_of(samples))
    return result


def _table(space: ColorSpace, dtype: np.dtype[Any]) -> Floats:
    return space.decode(np.linspace(0, 1, np.iinfo(dtype).max + 1)).astype(np.float32)


def _levels(light: Floats) -> Pixels:
    return np.asarray(_level_table().take((light.clip(0, 1) * _LIGHT_STEPS + 0.5).astype(np.uint16)))


@cache
def _level_table() -> Pixels:
    return quantised(encode_srgb(np.linspace(0, 1, _LIGHT_STEPS + 1)), 8)


def _four_channels(samples: Pixels) -> Pixels:
    if samples.shape[2] == 4:
        return np.ascontiguousarray(samples)
    return np.asarray(Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples).convert("RGBA"))
