"""From a file's own samples to straight RGBA8 in sRGB. They are converted at their own precision, and rounded last."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from compositor.assets.color import icc, spaces
from compositor.assets.color.spaces import ColorSpace
from compositor.assets.color.transfer import Floats, decode_srgb, encode_srgb, rolling_off
from compositor.encode.profiles import srgb_profile, transformed
from compositor.errors import InvalidInput
from compositor.util.bands import bands, in_parallel
from compositor.util.pixels import Pixels

__all__ = ["Profile", "cmyk_to_srgb", "decode_srgb", "encode_srgb", "lab_to_srgb", "straight", "to_srgb"]

Profile = bytes | ColorSpace | None
"""What a file says of its colour: an ICC profile, numbers, or nothing, which means sRGB."""

_BAND_PIXELS = 1 << 16
_LIGHT_STEPS = 65_535
_BRIGHTEST = 65_504


def to_srgb(samples: NDArray[Any], profile: Profile) -> Pixels:
    """H×W×C samples of grey or RGB, with or without alpha."""
    if isinstance(profile, bytes):
        if hdr := icc.hdr_space(profile):
            profile = hdr
        elif not icc.is_for_rgb(profile):
            profile = icc.space_in(profile) if samples.shape[2] < 3 else None
        elif samples.dtype != np.uint8:
            profile = icc.space_in(profile)
        else:
            transform, pixels = icc.eight_bit_transform(profile, "RGBA"), _four_channels(samples)
            return transformed(transform, pixels) if transform else pixels
    if profile is None or (profile.decode is decode_srgb and profile.matrix is None):
        return _four_channels(_eight_bits(samples))
    return _through_light(samples, profile)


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
    return _through_light(lab, ColorSpace(xyz_of, matrix.astype(np.float32)), may_be_hdr=False)


def straight(premultiplied: NDArray[Any]) -> NDArray[Any]:
    """Of the same type. Alpha is the last channel."""
    result = premultiplied.copy()
    full = None if result.dtype.kind == "f" else np.iinfo(result.dtype).max
    for rows in _bands_of(result):
        color, alpha = result[rows, :, :-1], result[rows, :, -1:] / np.float32(full or 1)
        with np.errstate(over="ignore", invalid="ignore"):
            divided = color / np.where(alpha > 0, alpha, 1)
        color[:] = np.minimum(divided + 0.5, full) if full else divided
    return result


def _through_light(samples: NDArray[Any], space: ColorSpace, may_be_hdr: bool = True) -> Pixels:
    channels = 1 if samples.shape[2] < 3 else 3
    result, table, tone = np.empty((*samples.shape[:2], 4), np.uint8), None, space.tone
    if samples.dtype.kind == "u":
        table = space.decode(np.linspace(0, 1, np.iinfo(samples.dtype).max + 1)).astype(np.float32)

    def light_of(part: NDArray[Any]) -> Floats:
        if table is None:
            light = space.decode(np.nan_to_num(part[..., :channels]).clip(-_BRIGHTEST, _BRIGHTEST))
        else:
            light = table.take(part[..., :channels])
        light = np.broadcast_to(light.astype(np.float32, copy=False), (*part.shape[:2], 3))
        return space.display(light) if space.display else light

    if table is None and may_be_hdr and not tone:
        # A few bright specks, of which renders have many, should not dim all the rest.
        step = 1 + max(samples.shape[:2]) // 512
        peak = float(np.quantile(light_of(samples[::step, ::step]).max(2), 0.999, method="higher"))
        tone = rolling_off(peak) if peak > 1 else None
    is_lookup = space.matrix is None and not space.display and not tone
    levels = _levels(table) if table is not None and is_lookup else None

    def convert(rows: slice) -> None:
        part = samples[rows]
        if levels is not None:
            result[rows, :, :3] = levels.take(part[..., :channels])
        else:
            light = light_of(part)
            if tone:  # All channels are dimmed alike, which keeps the hue.
                brightest = np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2].clip(1e-9))
                light = light * (tone(brightest) / brightest)[..., None]
            result[rows, :, :3] = _levels(light if space.matrix is None else light @ space.matrix.T)
        result[rows, :, 3] = _rounded(part[..., -1]) if part.shape[2] > channels else 255

    in_parallel(convert, _bands_of(samples))
    return result


def _levels(light: Floats) -> Pixels:
    return np.asarray(_level_table().take((light.clip(0, 1) * _LIGHT_STEPS + 0.5).astype(np.uint16)))


@cache
def _level_table() -> Pixels:
    return _rounded(encode_srgb(np.linspace(0, 1, _LIGHT_STEPS + 1)))


def _bands_of(samples: NDArray[Any]) -> list[slice]:
    return bands(len(samples), samples.shape[0] * samples.shape[1] // _BAND_PIXELS)


def _eight_bits(samples: NDArray[Any]) -> Pixels:
    if samples.dtype.kind == "f" and not -0.001 <= samples.min() <= samples.max() <= 1.001:
        raise InvalidInput("a picture's float samples must lie from 0 to 1; give it as uint8 or uint16")
    return _rounded(samples)


def _rounded(samples: NDArray[Any]) -> Pixels:
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype == np.uint16:
        return np.asarray((samples + np.uint32(128)) // 257, np.uint8)
    return np.asarray(np.nan_to_num(samples).clip(0, 1) * 255 + 0.5).astype(np.uint8)


def _four_channels(samples: Pixels) -> Pixels:
    if samples.shape[2] == 4:
        return np.ascontiguousarray(samples)
    return np.asarray(Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples).convert("RGBA"))
