"""Whether a cut that was made by colour follows the picture's edges.

One that does not has gone through the subject, or has left some of the background. A shadow or a reflection fades out
too, and may stay: a shadow has no edge of its own, and a reflection lies beneath a body that has one all round.
"""

import math
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from compositor.assets.cutouts.background import Background
from compositor.assets.maps import LUMINANCE
from compositor.util.morphology import Mask, connected, grown
from compositor.util.pixels import Pixels, as_image

Levels = NDArray[np.floating]

_SIDE = 256  # The picture is reduced to this or less, which averages out its noise and keeps its edges.
_LEAST_EDGE, _EDGE_OVER_NOISE = 2.6, 2  # JPEG breaks a smooth background into steps of up to two levels.
_RIPPLE_PIXELS = 12
_PALE, _PLAIN = 10, 16  # Levels beyond the tolerance: those of a pale subject, and of an edge in any channel.
# Lengths that count, as parts of the outline's.
_SHORT, _MIDDLING, _LONG = 0.03, 0.1, 0.15
_LIGHT = 160


class Doubt(Enum):
    LIKE = "the subject is in part too like its background to be cut out by colour"
    UNEVEN = "the background is too uneven to be told from the subject by colour"


def doubt_of(
    pixels: Pixels, background: Background, distances: Pixels, cut: Pixels, more: int
) -> Doubt | None:
    """`more` is the light, in levels, that was added to the background for this cut."""
    factor, tolerance = math.ceil(max(pixels.shape[:2]) / _SIDE), background.tolerance + more
    light = np.asarray(as_image(np.ascontiguousarray(pixels), "RGBX").reduce(factor))[..., :3] @ LUMINANCE
    behind = background.colors[::factor, ::factor, :3] @ LUMINANCE
    kept = cut[::factor, ::factor, 3] > 0
    if not (bare := ~grown(kept | (pixels[::factor, ::factor, 3] < 255), 3 + _RIPPLE_PIXELS // factor)).any():
        return None
    steps = _steps(light)
    edges = steps > max(_LEAST_EDGE, _EDGE_OVER_NOISE * float(np.quantile(steps[bare][::7], 0.9)))
    outline = kept & grown(~kept, 1)
    length = max(np.count_nonzero(outline), 2 * max(kept.shape))
    distances = distances[::factor, ::factor]
    edgeless = outline & ~grown(edges | (distances > tolerance + _PLAIN), 1)
    lost = edges & bare  # An edge in what was cleared was the subject's.
    fades_out = np.count_nonzero(edgeless) > _SHORT * length
    if not fades_out and np.count_nonzero(lost) <= _MIDDLING * length:
        return None

    faded = connected(kept & ~edges, edgeless)
    explained = grown(_with_reflection(grown(~grown(faded | ~kept, 2), 2)), 3)

    def share(pixels: Mask) -> float:
        return float(np.count_nonzero(pixels & ~explained) / length)

    lost &= ~_from_the_sides(lost)
    if fades_out:  # A faint edge around what fades out goes on unseen.
        lost |= outline & ~edgeless & grown(faded, 3) & (grown(distances, 5) <= tolerance + _PALE)
    if share(lost) > _MIDDLING:
        return Doubt.LIKE
    if more and share(edgeless) > _LONG:  # The light may have cleared the subject's own highlights.
        return Doubt.UNEVEN
    # On an even, dark background, what is lighter is the subject's own glow.
    is_glow = len(behind) == 1 and behind.max() < _LIGHT
    bright = edgeless & (light > behind + tolerance / 2)
    return Doubt.UNEVEN if np.count_nonzero(bright) > _SHORT * length and not is_glow else None


def _with_reflection(body: Mask) -> Mask:
    """The body, and its mirror image in the line that it stands on."""
    foot = int(np.flatnonzero(body.any(1)).max(initial=0))
    mirrored = body[foot::-1][: len(body) - foot]
    both = body.copy()
    both[foot : foot + len(mirrored)] |= mirrored
    return both


def _from_the_sides(edges: Mask) -> Mask:
    """Those that come in from the top, left or right are the room's, as a table's is."""
    sides = np.ones_like(edges)
    sides[1:, 1:-1] = False
    return connected(grown(edges, 1), sides)


def _steps(light: Levels) -> Levels:
    """How much it changes across each pixel, less what a steady slope would explain."""
    smooth: Levels = np.pad(light, 7, "edge")
    for _ in "down", "across":
        smooth = ((smooth[2:] + smooth[1:-1] + smooth[:-2]) / 3).T

    def down(values: Levels) -> Levels:
        near, far = values[8:-4, 6:-6] - values[4:-8, 6:-6], values[12:, 6:-6] - values[:-12, 6:-6]
        return np.asarray(np.minimum(abs(near), abs(1.5 * near - 0.5 * far)))

    return np.hypot(down(smooth), down(smooth.T).T)
