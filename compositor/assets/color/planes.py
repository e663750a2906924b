"""From a file's own samples to four planes of premultiplied floats, for what eight bits of sRGB cannot hold.

They are resized as they are stored, so only the texels that are drawn have their colours converted.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.assets.color import Colors, finite, space_for, to_light, transfer
from compositor.assets.resize import Extent, resize_plane
from compositor.devices.declarations import WGSL
from compositor.util.bands import in_parallel
from compositor.util.pixels import bands_of, fractions, quantised
from compositor.util.srgb import Floats, encode_srgb

Planes = NDArray[np.float32]

_OPAQUE = 1 - 1e-6  # What resizing leaves of an alpha of 1.


class Working(NamedTuple):
    """What the planes hold. Their primaries are always sRGB's."""

    is_linear: bool = False
    is_unclipped: bool = False
    keeps_hdr: bool = False
    """PQ and HLG are not tone-mapped."""


def to_planes(
    colors: Colors, working: Working, size: tuple[int, int], extent: Extent | None = None
) -> Planes:
    space, is_float = space_for(colors.samples, colors.profile), colors.samples.dtype.kind == "f"
    space = space._replace(tone=None) if working.keeps_hdr else space
    is_as_stored = space.matrix is None and (
        space.decode is transfer.linear if working.is_linear else space.is_srgb
    )
    light_of = to_light(space, np.dtype(np.float32 if is_float else np.uint16))
    planes = _resized(colors, size, extent)

    def convert(rows: slice) -> None:
        rgb, alpha = planes[:3, rows], planes[3, rows]
        alpha[alpha > _OPAQUE] = 1
        if (is_clear := alpha < WGSL.GLOW_ALPHA).any():
            glow = abs(rgb).max(0) * colors.is_premultiplied
            # Only linear light adds up. In sRGB, a glow hides as much as its brightness calls for.
            least = WGSL.GLOW_ALPHA * (glow > 0) if working.is_linear else np.minimum(glow, 1)
            np.copyto(alpha, least, where=is_clear)
        values: Floats = rgb / np.maximum(alpha, 1e-12)
        values = values if is_float else values.clip(0, 1)
        if space.display or not is_as_stored:
            stored = np.moveaxis(values if is_float else quantised(values, 16), 0, 2)
            light = np.moveaxis(light_of(stored), 2, 0)
            values = light if working.is_linear else encode_srgb(light)
        np.multiply(values if working.is_unclipped else values.clip(0, 1), alpha, out=rgb)

    in_parallel(convert, bands_of(planes[3]))
    return planes


def _resized(colors: Colors, size: tuple[int, int], extent: Extent | None) -> Planes:
    samples, planes = colors.samples, np.empty((4, size[1], size[0]), np.float32)
    is_float, count = samples.dtype.kind == "f", 1 if samples.shape[2] < 3 else 3

    def channel(at: int) -> Planes:
        return np.asarray((finite if is_float else fractions)(samples[..., at]), np.float32)

    alpha = channel(-1).clip(0, 1) if samples.shape[2] > count else None
    if alpha is not None and alpha.min() == 1:
        alpha = None

    def fill(at: int) -> None:
        values = alpha if at == 3 else channel(at)
        if alpha is not None and at < 3 and not colors.is_premultiplied:
            values = alpha * values
        # Around light with no bounds, a sharp filter would leave a black ring.
        planes[at] = 1 if values is None else resize_plane(values, size, extent, is_sharp=not is_float)

    in_parallel(fill, [*range(count), 3])
    planes[count:3] = planes[0]
    return planes
