"""Chooses the texels that layers are drawn from, and makes them once a tile wants them.

Reduced sizes are half an octave apart along each axis, so one bilinear read neither aliases nor blurs, and a layer
that is being resized needs a new one only now and then.
"""

import numpy as np

from compositor.assets import maps
from compositor.assets.cells import Cells, alpha_words, classify, ranges_of
from compositor.assets.color.planes import Planes, Working, to_planes
from compositor.assets.resize import resize
from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Texels
from compositor.render.display_list.lists import Bitmap, Cropped, Masked, Ranged
from compositor.render.layout.files import SceneFiles
from compositor.render.layout.geometry import Floats, nearest_whole
from compositor.render.layout.masks import mask_pixels
from compositor.util.pixels import Pixels
from compositor.util.rects import window

UNLOADED_FLAGS = {"image": WGSL.HAS_CELLS, "mask": WGSL.HAS_CELLS, "photo": WGSL.ALL_OPAQUE}
"""What a survey knows of each kind."""
_LARGEST_VECTOR = 8192


def reduced(size: Floats, to_texel: Floats, length: Floats) -> Floats:
    """The size for bitmaps whose unit square spans `to_texel` at full size, and `length` pixels of the output."""
    level = np.maximum(np.rint(2 * np.log2(abs(to_texel[:, :2]) / length)), 0)
    return np.asarray(np.maximum(np.rint(size * np.exp2(-0.5 * level)), 1))


def drawn_anew(size: Floats, to_texel: Floats, length: Floats) -> Floats:
    """The same for vector images."""
    return nearest_whole(size * length / abs(to_texel[:, :2])).clip(1, _LARGEST_VECTOR)


def texels_of(bitmap: Bitmap, files: SceneFiles) -> Texels:
    part = window(bitmap.window or (0, 0, *bitmap.size), (0, 0, 0, 0))
    if bitmap.floats:
        planes = np.ascontiguousarray(_planes(bitmap, bitmap.floats, files)[:, *part])
        words, alphas = planes.view(np.uint32), alpha_words(planes[3])
    else:
        pixels = np.ascontiguousarray(_pixels(bitmap, files)[part])
        alphas = pixels.view("<u4")[..., 0]
        words = (_quads(pixels[..., 3]) if bitmap.kind == "mask" else alphas)[None]
    height, width = alphas.shape
    if min(width, height) < 2:
        words = np.pad(words, ((0, 0), (0, 1), (0, 1)), "edge")
    rect, flags = (0, 0, width, height), WGSL.LOADED
    cells: Cells | None
    if bitmap.kind == "depth":
        cells = ranges_of(words[0].view(np.float32))
    elif bitmap.kind == "displacement":
        return Texels(rect, words, key=bitmap)
    elif bitmap.kind == "photo" or (cells := classify(alphas)) is None:
        return Texels(rect, words, key=bitmap, flags=flags | WGSL.ALL_OPAQUE)
    else:
        flags |= WGSL.HAS_CELLS
    table = {"cell_side": cells.side, "cell_stride": cells.words.shape[1]}
    return Texels(rect, words, cells.words, bitmap, flags=flags, **table)


def _planes(bitmap: Bitmap, working: Working, files: SceneFiles) -> Planes:
    extent = bitmap.options.part if isinstance(bitmap.options, Cropped) else None
    return to_planes(
        files.library.colors(files.sources[bitmap.source], working), working, bitmap.size, extent
    )


def _pixels(bitmap: Bitmap, files: SceneFiles) -> Pixels:
    library, source = files.library, files.sources[bitmap.source]
    match bitmap.options:
        case Ranged(near, far, by_brightness, image, doublings):
            picture = library.pixels(files.sources[image], bitmap.size) if image else None
            samples = library.depth_map(source, by_brightness)
            return maps.depth_texels(samples, near, far, picture, doublings)
        case None if bitmap.kind == "displacement":
            return maps.displacement_texels(
                library.depth(source) if library.has_depth(source) else library.samples(source)
            )
        case Masked(channel, invert):
            return mask_pixels(library, source, bitmap.size, channel, invert)
        case Cropped(whole, part):
            return resize(library.pixels(source, whole), bitmap.size, part)
    return library.pixels(source, bitmap.size)


def _quads(alpha: Pixels) -> np.ndarray:
    """Each word holds a texel, the one to its right, and the two below them."""
    alpha = np.pad(alpha, (0, 1), "edge")
    return np.dstack([alpha[:-1, :-1], alpha[:-1, 1:], alpha[1:, :-1], alpha[1:, 1:]]).view(np.uint32)[..., 0]
