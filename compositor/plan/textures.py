"""Chooses the texels that a layer is drawn from: which reduced size, and which part if that is too large.

Sizes are half an octave apart along each axis, so one bilinear read neither aliases nor blurs, and a layer
that is being resized needs a new one only now and then.
"""

from collections.abc import Callable, Hashable
from math import ceil, floor, log2

from compositor.assets import maps
from compositor.assets.bitmap import Bitmap
from compositor.assets.resize import resize
from compositor.plan.files import Asset
from compositor.plan.footprint import Footprint
from compositor.plan.geometry import Point, Rect, Span, chained, nearest_whole, size_of
from compositor.plan.stage import Stage
from compositor.plan.steps import Oversized
from compositor.scene.paint import DepthMap, Stretched
from compositor.util.pixels import Pixels

Size = tuple[int, int]
# A bitmap, and the way from the content's unit square to its texels.
Texture = tuple[Bitmap, Span]

_LARGEST_VECTOR = 8192
# A window reaches this far past what is seen, for the filter, and lies on a grid so that it serves again.
_WINDOW_MARGIN = 10
_WINDOW_GRID = 16


def image_texture(stage: Stage, footprint: Footprint, rect: Rect) -> Texture:
    node, library = footprint.node, stage.library
    assert node.image
    source, info = node.image
    full, to_source, (left, top, width, height) = (info.width, info.height), node.to_source, node.crop
    if info.vector:
        full = _vector_size(full, to_source, footprint.length)
        across, down = full[0] / info.width, full[1] / info.height
        to_source = chained(to_source, (across, down, 0, 0))
        left, top, width, height = left * across, top * down, width * across, height * down
    size, hull = full, None
    if node.layer.crop:
        hull = _hull(left, top, left + width, top + height, full)
        size = size_of(hull)
        to_source = chained(to_source, (1, 1, -hull[0], -hull[1]))
    level = size
    if node.layer.sampling == "smooth" and not info.vector:
        level = _level(size, to_source, footprint.length)
    key = "image", source.id, full, hull, level

    def make() -> Pixels:
        if hull is None:
            return library.picture(source, level)
        rows, columns = slice(hull[1], hull[3]), slice(hull[0], hull[2])
        return library.cache.get(key, lambda: resize(library.picture(source, full)[rows, columns], level))

    bitmap = stage.bitmaps.get(key) or _bitmap(stage, footprint, "image", key, level, make)
    bitmap.surely_opaque = info.media_type == "image/jpeg"
    to_texel = (
        to_source if level == size else chained(to_source, (level[0] / size[0], level[1] / size[1], 0, 0))
    )
    return _fitted(stage, footprint, rect, bitmap, to_texel)


def text_texture(stage: Stage, footprint: Footprint, rect: Rect) -> Texture:
    """Text is drawn at the very size that it is shown."""
    block, (width, height, x, y) = footprint.node.text, footprint.node.to_source
    assert block
    size = max(1, nearest_whole(footprint.length[0])), max(1, nearest_whole(footprint.length[1]))
    scale = round(footprint.length[0] / width, 9), round(footprint.length[1] / height, 9)
    left, top = nearest_whole(x * scale[0]), nearest_whole(y * scale[1])
    to_texel = (*footprint.length, round(x * scale[0] - left, 4), round(y * scale[1] - top, 4))
    part = _window(stage, footprint, rect, size, to_texel)
    window = left + part[0], top + part[1], left + part[2], top + part[3]
    key = block.key, scale, window

    def make() -> Pixels:
        return stage.library.passing.get(key, lambda: block.draw(scale, window))

    bitmap = _bitmap(stage, footprint, "text", key, size_of(window), make)
    bitmap.passing = True
    return bitmap, chained(to_texel, (1, 1, -part[0], -part[1]))


def mask_texture(stage: Stage, footprint: Footprint, rect: Rect) -> Texture:
    asset, mask, library = footprint.node.mask, footprint.node.layer.mask, stage.library
    assert asset and mask
    size, to_full = _stretched(footprint, asset, mask)
    level = (_vector_size if asset.info.vector else _level)(size, to_full, footprint.length)
    key = "mask", asset.source.id, mask.channel, mask.invert

    def make() -> Pixels:
        if asset.info.vector:
            return library.cache.get(
                (key, level), lambda: maps.mask_texels(library.picture(asset.source, level), *key[2:])
            )
        full = library.cache.get(key, lambda: maps.mask_texels(library.samples(asset.source), *key[2:]))
        return full if level == size else library.cache.get((key, level), lambda: resize(full, level))

    bitmap = _bitmap(stage, footprint, "mask.image", (key, level), level, make)
    return _fitted(
        stage, footprint, rect, bitmap, chained(to_full, (level[0] / size[0], level[1] / size[1], 0, 0))
    )


def depth_texture(stage: Stage, footprint: Footprint, rect: Rect) -> Texture:
    asset, depth = footprint.node.depth_map, footprint.node.layer.depth
    assert asset and isinstance(depth, DepthMap)
    near = depth.white == "near"
    return _map(
        stage, footprint, rect, asset, depth, ("depth.map", near), lambda s: maps.depth_texels(s, near)
    )


def displacement_texture(stage: Stage, footprint: Footprint, rect: Rect) -> Texture:
    asset, displace = footprint.node.displacement, footprint.node.layer.displace
    assert asset and displace
    return _map(stage, footprint, rect, asset, displace, ("displace.map", False), maps.displacement_texels)


def _map(
    stage: Stage,
    footprint: Footprint,
    rect: Rect,
    asset: Asset,
    given: Stretched,
    kind: tuple[str, bool],
    convert: Callable[[maps.Samples], Pixels],
) -> Texture:
    library, key = stage.library, (kind, asset.source.id)
    size, to_texel = _stretched(footprint, asset, given)

    def make() -> Pixels:
        return library.cache.get(key, lambda: convert(library.samples(asset.source)))

    return _fitted(stage, footprint, rect, _bitmap(stage, footprint, kind[0], key, size, make), to_texel)


def _stretched(footprint: Footprint, asset: Asset, given: Stretched) -> tuple[Size, Span]:
    node, width, height = footprint.node, asset.info.width, asset.info.height
    if node.image and given.over == "source":
        image = node.image.info
        return (width, height), chained(node.to_source, (width / image.width, height / image.height, 0, 0))
    return (width, height), chained(node.to_box, (width, height, 0, 0))


def _level(size: Size, to_full: Span, length: Point) -> Size:
    across = max(0, round(2 * log2(abs(to_full[0]) / length[0])))
    down = max(0, round(2 * log2(abs(to_full[1]) / length[1])))
    return max(1, round(size[0] / 2 ** (across / 2))), max(1, round(size[1] / 2 ** (down / 2)))


def _vector_size(natural: Size, to_natural: Span, length: Point) -> Size:
    width, height = (nearest_whole(natural[axis] * length[axis] / abs(to_natural[axis])) for axis in (0, 1))
    return max(1, min(width, _LARGEST_VECTOR)), max(1, min(height, _LARGEST_VECTOR))


def _hull(left: float, top: float, right: float, bottom: float, size: Size) -> Rect:
    """The whole texels under a rectangle: at least one, and none outside the image."""
    x, y = min(max(floor(left), 0), size[0] - 1), min(max(floor(top), 0), size[1] - 1)
    return x, y, min(max(ceil(right), x + 1), size[0]), min(max(ceil(bottom), y + 1), size[1])


def _bitmap(
    stage: Stage, footprint: Footprint, field: str, key: Hashable, size: Size, make: Callable[[], Pixels]
) -> Bitmap:
    bitmap = Bitmap(key, size, make, stage.library.cache, (footprint.node.layer.name, field))
    return stage.bitmaps.setdefault(key, bitmap)


def _fitted(stage: Stage, footprint: Footprint, rect: Rect, whole: Bitmap, to_texel: Span) -> Texture:
    if max(whole.size) <= stage.max_side:
        return whole, to_texel
    left, top, right, bottom = window = _window(stage, footprint, rect, whole.size, to_texel)
    key, field = (whole.key, window), whole.wanted_by[1]
    part = _bitmap(
        stage, footprint, field, key, size_of(window), lambda: whole.make()[top:bottom, left:right]
    )
    part.surely_opaque = whole.surely_opaque
    return part, chained(to_texel, (1, 1, -left, -top))


def _window(stage: Stage, footprint: Footprint, rect: Rect, size: Size, to_texel: Span) -> Rect:
    if max(size) <= stage.max_side:
        return 0, 0, *size
    seen = footprint.under(rect)
    (left, right), (top, bottom) = (
        sorted(unit * to_texel[axis] + to_texel[2 + axis] for unit in seen[axis::2]) for axis in (0, 1)
    )
    low = [(edge - _WINDOW_MARGIN) // _WINDOW_GRID * _WINDOW_GRID for edge in (left, top)]
    high = [(edge + _WINDOW_MARGIN) // _WINDOW_GRID * _WINDOW_GRID + _WINDOW_GRID for edge in (right, bottom)]
    window = _hull(low[0], low[1], high[0], high[1], size)
    if max(size_of(window)) > stage.max_side:
        raise Oversized
    return window
