"""The box of what lies within a clear or plain margin."""

import numpy as np

from compositor.assets.cutouts.background import background_of, border_of
from compositor.util.pixels import Pixels
from compositor.util.rects import Rect

_FAINT = 2  # Erasers leave alpha of a level or two behind.
_RINGING = 16  # A JPEG's edges echo into the margin by less than this part of their contrast.
_ECHO_PIXELS = 16


def content_box(pixels: Pixels) -> Rect | None:
    """None if there is nothing but margin."""
    if (pixels[*border_of(pixels.shape), 3] <= _FAINT).any():
        strength, least = pixels[..., 3], _FAINT
    elif background := background_of(pixels):
        strength, least = background.distances(pixels), background.tolerance
    else:
        return 0, 0, pixels.shape[1], pixels.shape[0]
    if strength.max() <= least:
        return None
    exact = least == _FAINT
    (top, bottom), (left, right) = (_span(strength.max(axis), least, exact) for axis in (1, 0))
    return left, top, right, bottom


def _span(strengths: Pixels, least: int, exact: bool) -> tuple[int, int]:
    """From the first line that holds something to the last."""
    nearby = np.lib.stride_tricks.sliding_window_view(
        np.pad(strengths, _ECHO_PIXELS), 2 * _ECHO_PIXELS + 1
    ).max(1)
    held = np.flatnonzero(strengths > (least if exact else np.maximum(least, nearby // _RINGING * 2)))
    return int(held[0]), int(held[-1]) + 1
