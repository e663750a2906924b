"""Colour spaces that a file gives by number: a transfer function and primaries."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from compositor.assets.color import transfer
from compositor.assets.color.transfer import USUAL_PEAK_NITS, WHITE_NITS, Curve
from compositor.encode.profiles import SRGB_PRIMARIES
from compositor.scene.content import ColorSpaceName
from compositor.util.srgb import Floats, decode_srgb

D65, D50, _C, _DCI, _E = (0.3127, 0.329), (0.3457, 0.3585), (0.31, 0.316), (0.314, 0.351), (1 / 3, 1 / 3)
_ACES = 0.32168, 0.33767
_P3 = 0.68, 0.32, 0.265, 0.69, 0.15, 0.06
_SMPTE_C = 0.63, 0.34, 0.31, 0.595, 0.155, 0.07
# By their numbers in ITU-T H.273: x and y of red, green, blue and white.
PRIMARIES: dict[int, tuple[float, ...]] = {
    1: SRGB_PRIMARIES,
    4: (0.67, 0.33, 0.21, 0.71, 0.14, 0.08, *_C),
    5: (0.64, 0.33, 0.29, 0.6, 0.15, 0.06, *D65),
    6: (*_SMPTE_C, *D65),
    7: (*_SMPTE_C, *D65),
    8: (0.681, 0.319, 0.243, 0.692, 0.145, 0.049, *_C),
    9: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, *D65),
    10: (1, 0, 0, 1, 0, 0, *_E),
    11: (*_P3, *_DCI),
    12: (*_P3, *D65),
    22: (0.63, 0.34, 0.295, 0.605, 0.155, 0.077, *D65),
}
ADOBE_PRIMARIES = 0.64, 0.33, 0.21, 0.71, 0.15, 0.06, *D65
AP0_PRIMARIES = 0.7347, 0.2653, 0, 1, 0.0001, -0.077, *_ACES
AP1_PRIMARIES = 0.713, 0.293, 0.165, 0.83, 0.128, 0.044, *_ACES
SRGB_TRANSFER, PQ, HLG = 13, 16, 18
VIDEO_TRANSFERS = (1, 6, 11, 12, 14, 15)
TRANSFERS: dict[int, Curve] = {
    **dict.fromkeys(VIDEO_TRANSFERS, transfer.power(2.4)),  # As a display shows them, by BT.1886.
    4: transfer.power(2.2),
    5: transfer.power(2.8),
    7: transfer.decode_smpte_240,
    8: transfer.linear,
    9: transfer.logarithmic(2),
    10: transfer.logarithmic(2.5),
    SRGB_TRANSFER: decode_srgb,
    PQ: transfer.decode_pq,
    17: transfer.power(2.6, 52.37 / 48),
    HLG: transfer.decode_hlg,
}
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


class ColorSpace(NamedTuple):
    decode: Curve = decode_srgb
    matrix: Floats | None = None
    """From its linear light to sRGB's. None if they are the same."""
    display: Curve | None = None
    """A step on all three channels at once, after `decode`."""
    tone: Curve | None = None
    """Brings the brightest channel within 1."""

    @property
    def is_srgb(self) -> bool:
        return self.decode is decode_srgb and self.matrix is None


def space_of(decode: Curve, chromaticities: Sequence[float] | None = None) -> ColorSpace:
    """Chromaticities that make no sense are taken as sRGB's, as in browsers."""
    if (
        chromaticities is None
        or not all(abs(value) < 4 for value in chromaticities)
        or chromaticities[7] <= 0
    ):
        return ColorSpace(decode)
    try:
        matrix = xyz_to_srgb(chromaticities[6:]) @ _to_xyz(chromaticities)
        np.linalg.inv(matrix)
    except np.linalg.LinAlgError:
        return ColorSpace(decode)
    return ColorSpace(decode, unless_identity(matrix))


def numbered(primaries: int, transfer_number: int, peak_nits: float = 0) -> ColorSpace:
    """By the numbers of H.273, as in `cICP` and `nclx`. Where one is left open, sRGB's stands in."""
    return with_transfer(PRIMARIES.get(primaries), transfer_number, peak_nits)


def of_video(primaries: int, transfer_number: int, peak_nits: float = 0) -> ColorSpace:
    """Encoders give video's curve to pictures in sRGB, and browsers show them as such."""
    return numbered(
        primaries, SRGB_TRANSFER if transfer_number in VIDEO_TRANSFERS else transfer_number, peak_nits
    )


def with_transfer(chromaticities: Sequence[float] | None, number: int, peak_nits: float = 0) -> ColorSpace:
    space = space_of(TRANSFERS.get(number, decode_srgb), chromaticities)
    if number == HLG:
        space, peak_nits = space._replace(display=transfer.displayed_hlg), USUAL_PEAK_NITS
    peak = min(peak_nits or USUAL_PEAK_NITS, 10_000) / WHITE_NITS
    return space._replace(tone=transfer.making_headroom(peak)) if number in (PQ, HLG) and peak > 1 else space


def unless_identity(matrix: Floats) -> Floats | None:
    return None if np.abs(matrix - np.eye(3)).max() < 0.001 else matrix.astype(np.float32)


def xyz_to_srgb(white: Sequence[float]) -> Floats:
    """Under which that white becomes sRGB's."""
    gains = (_BRADFORD @ xyz_of(D65)) / (_BRADFORD @ xyz_of(white))
    return np.linalg.solve(_BRADFORD @ _to_xyz(SRGB_PRIMARIES), gains[:, None] * _BRADFORD)


def xyz_of(white: Sequence[float]) -> Floats:
    x, y = white
    return np.array([x / y, 1, (1 - x - y) / y])


def _to_xyz(chromaticities: Sequence[float]) -> Floats:
    x, y = np.reshape(chromaticities[:6], (3, 2)).T
    columns = np.array([x, y, 1 - x - y], float)
    return np.asarray(columns * np.linalg.solve(columns, xyz_of(chromaticities[6:])))


LINEAR = ColorSpace(transfer.linear)
ADOBE_RGB = space_of(transfer.power(563 / 256), ADOBE_PRIMARIES)
NAMED: dict[ColorSpaceName, ColorSpace] = {
    "srgb": ColorSpace(),
    "srgb-linear": LINEAR,
    "display-p3": numbered(12, SRGB_TRANSFER),
    "rec2020": numbered(9, 14),
    "acescg": space_of(transfer.linear, AP1_PRIMARIES),
}
