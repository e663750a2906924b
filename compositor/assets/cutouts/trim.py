"""The box of what lies within a clear or plain margin."""

import numpy as np
from numpy.typing import NDArray

from compositor.assets.cutouts.background import background_of, border_of
from compositor.util.morphology import grown, window_of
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
    distances, words = background.contrast(pixels)
    if distances.max() <= background.tolerance:
        return None
    (top, bottom), (left, right) = (
        _span(lines, signed, background.tolerance)
        for lines, signed in ((distances, words), (distances.T, words.T))
    )
    return left, top, right, bottom


def _span(distances: Pixels, words: NDArray[np.int32], least: int) -> tuple[int, int]:
    """From the first row that holds something to the last."""
    strengths = distances.max(1)
    before, after = (_margin(distances[::way], words[::way], strengths[::way], least) for way in (1, -1))
    return before, len(distances) - after


def _margin(distances: Pixels, words: NDArray[np.int32], strengths: Pixels, least: int) -> int:
    """How many rows hold nothing, or only the echo of an edge. A pale body around a dark part is as faint as that."""
    nearby = grown(strengths[None], _ECHO_PIXELS)[0]
    faint, strong = (
        int(np.argmax(strengths > bar)) for bar in (least, np.maximum(least, nearby // _RINGING * 2))
    )
    doubtful = distances[max(strong - _ECHO_PIXELS, 0) : strong]
    # An echo has every strength, and most of it is slight. It also swings, where a body is even.
    if np.count_nonzero(doubtful) <= 1.25 * np.count_nonzero(doubtful > least):
        return faint
    start = max(faint - 1, 0)
    even = np.flatnonzero(grown(~grown(abs(words[start : strong + 5] >> 16) < least, 2), 2).any(1)) + start
    return max(faint, int(even.min(initial=strong)))
