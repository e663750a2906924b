"""Clears a plain background: what is near its colour, and joins the border.

The outline is then unmixed from the background. All the rest stays as it is, however like the background.
"""

import numpy as np
from numpy.typing import NDArray

from compositor.assets.cutouts.background import Background, background_of, border_of
from compositor.assets.cutouts.doubt import Doubt, doubt_of
from compositor.assets.cutouts.outline import unmix_outline
from compositor.errors import InvalidInput
from compositor.util.morphology import Mask, connected, grown, window_of
from compositor.util.pixels import Pixels, is_opaque

# Beside a strong edge, JPEG leaves ripples: this far from it, up to this part of its contrast, and this high.
_RIPPLE_PIXELS, _RIPPLE_PART, _HIGHEST_RIPPLE = 12, 4, 32
_MORE_LIGHT = 6, 12
_MARGIN = 8  # Of background, left around the subject while it is worked on.


def keyed(pixels: Pixels, color: tuple[int, int, int] | None, tolerance: float | None, holes: bool) -> Pixels:
    if (background := background_of(pixels, color)) is None:
        if (pixels[*border_of(pixels.shape), 3] < 128).any():  # It has been cut out already.
            return pixels
        raise InvalidInput(
            "the image's border is not of one colour, so its background is unknown; give key a color"
        )
    if tolerance is not None:
        background = background._replace(tolerance=round(255 * tolerance), is_exact=True)
    distances, lighter = _contrast(pixels, background)
    result = _cleared(pixels, background, distances, lighter, holes)
    if background.is_exact or background.is_screen:
        return result
    doubt = doubt_of(pixels, background, distances, result, 0)
    # The border tells nothing of a bright spot behind the subject. More light may clear that, and no edge with it.
    for more in _MORE_LIGHT:
        if doubt is Doubt.UNEVEN:
            lit = background.lit(pixels, more)
            result = _cleared(pixels, lit, *_contrast(pixels, lit), holes)
            doubt = doubt_of(pixels, background, distances, result, more)
    if doubt:
        raise InvalidInput(
            f"{doubt.value}; give the layer a mask, or give key a tolerance, which is used unchecked"
        )
    return result


def _contrast(pixels: Pixels, background: Background) -> tuple[Pixels, NDArray[np.int32]]:
    distances, lighter = background.contrast(pixels)
    if not is_opaque(pixels):
        distances[pixels[..., 3] == 0] = 0
    return distances, lighter


def _cleared(
    pixels: Pixels, background: Background, distances: Pixels, lighter: NDArray[np.int32], holes: bool
) -> Pixels:
    result = np.zeros(pixels.shape, np.uint8)  # Unlike `zeros_like`, it need not touch the margin.
    if window := window_of(distances > background.tolerance, _MARGIN):
        part, distances = np.ascontiguousarray(pixels[window]), np.ascontiguousarray(distances[window])
        subject = _subject(distances, (lighter[window] >> 16).astype(np.int16), background.tolerance)
        result[window] = _cut_out(part, background.within(window), distances, subject, holes)
    return result


def _cut_out(pixels: Pixels, background: Background, distances: Pixels, subject: Mask, holes: bool) -> Pixels:
    # It must not seep through a crack in the outline, into a part of the subject that has its colour.
    wide, like = ~grown(subject, 1), ~subject
    if not holes:
        seeds = np.zeros_like(like)
        seeds[border_of(pixels.shape)] = True
        wide = connected(wide, seeds)
    clear = like & grown(wide, 2)
    result = (pixels.view(np.uint32) * ~clear[..., None]).view(np.uint8)
    unmix_outline(pixels, background, clear, like, distances, result)
    return result


def _subject(distances: Pixels, lighter: NDArray[np.int16], tolerance: int) -> Mask:
    """What stands out from the ripples, or is too even to be one, as a white product is on white."""
    contrast = grown(distances, _RIPPLE_PIXELS)
    strong = (distances > contrast // _RIPPLE_PART) | (distances > _HIGHEST_RIPPLE)
    strong &= distances > tolerance
    lighter *= distances > 0
    # All of the 5×5 pixels around it differ in lightness: each by itself, or once ripples are averaged out.
    least = max(tolerance, 1)
    even, even_on_average = ~grown(abs(lighter) < least, 2), ~grown(abs(_summed(lighter)) < 25 * least, 2)
    sure = even | ((distances > contrast // 2) & (distances > min(4 * tolerance, 128)))
    return connected(strong | grown(even, 2) | even_on_average, sure)


def _summed(values: NDArray[np.int16]) -> NDArray[np.int16]:
    """Over the 5×5 around each."""
    values = np.pad(values, 2, "edge")
    for _ in "down", "across":
        pairs = values[1:] + values[:-1]
        values = (pairs[:-3] + pairs[2:-1] + values[4:]).T
    return values
