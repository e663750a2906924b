"""Cuts a photo out along a matte: see wgsl/filters/matting.wgsl."""

from math import ceil

import numpy as np
from PIL import Image
from PIL.ImageFilter import GaussianBlur

from compositor.devices.cpu.filters import as_texels, run_filter
from compositor.devices.protocol import Texels
from compositor.util.pixels import Pixels
from compositor.util.rects import size_of

# Along the longer side. A model's outline is off by about a 400th of that.
_ROUGH_PIXELS, _CELLS, _DOUBTFUL_SHARE = 1024, 128, 1 / 400
_SUM_PLANES, _SIDE_PLANES = 20, 9
_SOFTNESS = [4 * level * (255 - level) // 255 for level in range(256)]


def matted(photo: Pixels, matte: Pixels, is_exact: bool) -> Pixels:
    """The matte is H×W, of any size. An exact one has the photo's, and becomes the alpha as it is."""
    picture, rough = as_texels(photo), as_texels(_rough(photo, matte, is_exact))
    cells = 0, 0, *_reduced(photo, _CELLS)
    run_filter("matting_sums", cells, sums := Texels.empty(cells, _SUM_PLANES), picture, rough)
    run_filter("matting_sides", cells, sides := Texels.empty(cells, _SIDE_PLANES), _spread(sums))
    result = np.empty(photo.shape, np.uint8)
    run_filter("matting_cut", picture.rect, as_texels(result), picture, rough, sides, params=(is_exact,))
    return result


def _reduced(photo: Pixels, longest: int) -> tuple[int, int]:
    """A bilinear read needs two texels each way."""
    height, width = (max(round(side * min(longest / max(photo.shape[:2]), 1)), 2) for side in photo.shape[:2])
    return width, height


def _rough(photo: Pixels, matte: Pixels, is_exact: bool) -> Pixels:
    size = _reduced(photo, max(matte.shape) if is_exact else min(max(matte.shape), _ROUGH_PIXELS))
    own = Image.fromarray(matte).resize(size, Image.Resampling.BILINEAR)
    sigma = 0 if is_exact else max(_DOUBTFUL_SHARE * max(size), 1)
    blurred, soft = own.filter(GaussianBlur(sigma)), own.point(_SOFTNESS).filter(GaussianBlur(2 * sigma))
    return np.asarray(Image.merge("RGBA", (own, blurred, soft, own)))


def _spread(sums: Texels) -> Texels:
    if max(size_of(sums.rect)) <= 2:
        return sums
    width, height = (max(ceil(side / 2), 2) for side in size_of(sums.rect))
    coarse, result = Texels.empty((0, 0, width, height), _SUM_PLANES), Texels.empty(sums.rect, _SUM_PLANES)
    run_filter("shrink", coarse.rect, coarse, sums, params=(2, 2))
    run_filter("matting_spread", sums.rect, result, sums, _spread(coarse))
    return result
