"""The box of what lies within a clear or plain margin."""

import numpy as np

from compositor.assets.cutouts.background import background_of, border_of
from compositor.util.morphology import window_of
from compositor.util.pixels import Pixels
from compositor.util.rects import Rect

_FAINT = 2  # Erasers leave alpha of a level or two behind.
_RINGING = 16  # A JPEG's edges echo into the margin by less than this part of their contrast.
_ECHO_PIXELS = 16


def content_box(pixels: Pixels) -> Rect | None:
    """None if there is nothing but margin."""
    if (pixels[*border_of(pixels.shape), 3] <= _FAINT).any():
        window = window_of(pixels.view("<u4")[..., 0] >= (_FAINT + 1) << 24)
        return window and (window[1].start, window[0].start, window[1].stop, window[0].stop)
    if (background := background_of(pixels)) is None:
        return 0, 0, pixels.shape[1], pixels.shape[0]
    distances, _ = background.contrast(pixels)
    if distances.max() <= background.tolerance:
        return None
    (top, bottom), (left, right) = (_span(distances.max(axis), background.tolerance) for axis in (1, 0))
    return left, top, right, bottom


def _span(strengths: Pixels, least: int) -> tuple[int, int]:
    """From the first line that holds something to the last."""
    nearby = np.lib.stride_tricks.sliding_window_view(
        np.pad(strengths, _ECHO_PIXELS), 2 * _ECHO_PIXELS + 1
    ).max(1)
    held = np.flatnonzero(strengths > np.maximum(least, nearby // _RINGING * 2))
    return int(held[0]), int(held[-1]) + 1
