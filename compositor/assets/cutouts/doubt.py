"""Whether a cut that was made by colour follows the picture's edges.

One that does not has gone through the subject, or has left some of the background. A shadow has no edge either, but it
is darker than the background and soon deepens, so it may stay.
"""

from enum import Enum

import numpy as np
from numpy.typing import NDArray

from compositor.assets.cutouts.background import Background
from compositor.assets.maps import LUMINANCE
from compositor.util.morphology import Mask, grown
from compositor.util.pixels import Pixels, as_image

Levels = NDArray[np.floating]

_SIDE = 256  # The picture is reduced to about this, which averages out its noise and keeps its edges.
_LEAST_EDGE, _EDGE_OVER_NOISE = 1.8, 4  # A smooth background has steps of one level.
_RIPPLE_PIXELS = 12
_PALE, _PLAIN = 6, 16  # Levels beyond the tolerance: those of a pale subject, and of an edge in any channel.
# Lengths that count, as parts of the outline's.
_SHORT, _MIDDLING, _LONG = 0.03, 0.08, 0.3
_LIGHT = 160


class Doubt(Enum):
    LIKE = "the subject is in part too like its background to be cut out by colour"
    UNEVEN = "the background is too uneven to be told from the subject by colour"


def doubt_of(pixels: Pixels, background: Background, distances: Pixels, cut: Pixels) -> Doubt | None:
    factor = max(1, round(max(pixels.shape[:2]) / _SIDE))
    light = np.asarray(as_image(np.ascontiguousarray(pixels), "RGBX").reduce(factor))[..., :3] @ LUMINANCE
    behind = background.colors[::factor, ::factor, :3] @ LUMINANCE
    kept = cut[::factor, ::factor, 3] > 0
    if not (bare := ~grown(kept | (pixels[::factor, ::factor, 3] < 255), 3 + _RIPPLE_PIXELS // factor)).any():
        return None
    steps = _steps(light)
    edges = steps > max(_LEAST_EDGE, _EDGE_OVER_NOISE * float(np.median(steps[bare])))
    outline = kept & grown(~kept, 1)
    length = max(np.count_nonzero(outline), 2 * max(kept.shape))
    distances = distances[::factor, ::factor]
    edgeless = outline & ~grown(edges | (distances > background.tolerance + _PLAIN), 1)
    pale = outline & (grown(distances, 5) <= background.tolerance + _PALE)
    darker = light <= behind

    def share(pixels: Mask) -> float:
        return float(np.count_nonzero(pixels) / length)

    # An edge in what was cleared was the subject's. A faint edge may also go on unseen, where the outline has none.
    cleared = share(edges & bare)
    fades_out = share(edgeless) > _SHORT and cleared + share(pale & ~edgeless) > _MIDDLING
    if cleared > _MIDDLING or fades_out or share(edgeless & darker & pale) > _LONG:
        return Doubt.LIKE
    # On an even, dark background, what is lighter is the subject's own glow.
    is_glow = len(behind) == 1 and behind.max() < _LIGHT
    return Doubt.UNEVEN if share(edgeless & ~darker) > _SHORT and not is_glow else None


def _steps(light: Levels) -> Levels:
    """How much it changes across each pixel, less what a steady slope would explain."""
    smooth: Levels = np.pad(light, 7, "edge")
    for _ in "down", "across":
        smooth = ((smooth[2:] + smooth[1:-1] + smooth[:-2]) / 3).T

    def down(values: Levels) -> Levels:
        near, far = values[8:-4, 6:-6] - values[4:-8, 6:-6], values[12:, 6:-6] - values[:-12, 6:-6]
        return np.asarray(np.minimum(abs(near), abs(1.5 * near - 0.5 * far)))

    return np.hypot(down(smooth), down(smooth.T).T)
