"""Clears a plain background: what is near its colour, and joins the border.

The outline is then unmixed from the background. All the rest stays as it is, however like the background.
"""

import numpy as np
from PIL import Image
from PIL.ImageFilter import BoxBlur

from compositor.assets.cutouts.background import Background, background_of, border_of
from compositor.assets.cutouts.outline import unmix_outline
from compositor.assets.morphology import Mask, connected, grown
from compositor.errors import InvalidInput
from compositor.util.pixels import Pixels, as_image, is_opaque

# Beside a strong edge, JPEG leaves ripples: this far from it, up to this part of its contrast, and this high.
_RIPPLE_PIXELS, _RIPPLE_PART, _HIGHEST_RIPPLE = 12, 4, 32


def keyed(pixels: Pixels, color: tuple[int, int, int] | None, tolerance: float | None, holes: bool) -> Pixels:
    border = border_of(pixels.shape)
    if (background := background_of(pixels, color)) is None:
        if (pixels[*border, 3] < 128).any():  # It has been cut out already.
            return pixels
        raise InvalidInput(
            "the image's border is not of one colour, so its background is unknown; give key a color"
        )
    if tolerance is not None:
        background = background._replace(tolerance=round(255 * tolerance), is_exact=True)
    distances = background.distances(pixels)
    if not is_opaque(pixels):
        distances[pixels[..., 3] == 0] = 0

    like = ~_subject(pixels, background, distances)
    # It must not seep through a crack in the outline, into a part of the subject that has its colour.
    wide = ~grown(~like, 1)
    if not holes:
        seeds = np.zeros_like(like)
        seeds[border] = True
        wide = connected(wide, seeds)
    clear = like & grown(wide, 2)
    result = (pixels.view(np.uint32) * ~clear[..., None]).view(np.uint8)
    unmix_outline(pixels, background, clear, like, distances, result)
    return result


def _subject(pixels: Pixels, background: Background, distances: Pixels) -> Mask:
    """What stands out from the ripples, or is even enough not to be one, as a white product is on white."""
    contrast, tolerance = grown(distances, _RIPPLE_PIXELS), background.tolerance
    ripples = (contrast // _RIPPLE_PART).clip(0, _HIGHEST_RIPPLE)
    strong = (distances > ripples) & (distances > tolerance)

    def even(lightness: Image.Image) -> Mask:
        """All of the five pixels square around it are lighter than the background, or all are darker."""
        lighter, least = (
            np.subtract(np.asarray(lightness), background.lightness, dtype=np.int16),
            max(tolerance, 1),
        )
        return np.asarray(~(grown(lighter < least, 2) & grown(lighter > -least, 2)))

    lightness = as_image(pixels).convert("L")
    plain, rippled = (
        even(image) & (pixels[..., 3] > 0) for image in (lightness, lightness.filter(BoxBlur(2)))
    )
    sure = plain | ((distances > contrast // 2) & (distances > min(4 * tolerance, 128)))
    return connected(strong | grown(plain, 2) | rippled, sure)
