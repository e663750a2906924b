"""An image, a text or a fill as a draw, before any effect."""

from math import floor

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import OFFSCREEN_WORK, Node
from compositor.render.display_list.draws import BLANK, WHITE, Draw, Entry, premultiplied
from compositor.render.display_list.flatten import Flattener
from compositor.render.display_list.glyphs import lettered
from compositor.render.display_list.gradients import with_gradient
from compositor.render.display_list.lists import Bitmap, Offscreen, TextureSource
from compositor.render.display_list.shapes import inside_of, stroke_of, to_own_box
from compositor.render.display_list.windows import window_on, windowed
from compositor.render.layout.geometry import (
    HAIR,
    IDENTITY,
    Floats,
    extent_of,
    overlapping,
    pixels_under,
    turned,
)
from compositor.render.layout.warp import Mesh
from compositor.scene.paint import Paint, Pattern
from compositor.scene.values import LEAST, parse_color
from compositor.util.rects import Rect, overlap, size_of

_LARGEST_TEXT_BYTES = 2**26
_LARGEST_TILE = 8192


def content(node: Node, rect: Rect) -> Draw | None:
    if (fill := node.layer.fill) is not None:
        size, to_box = node.content.boxes.box[node.at, :2], to_own_box(node)
        paints = [fill, node.layer.stroke.color] if node.layer.stroke else [fill]
        parts = zip(_parts(node, rect), paints, strict=False)
        return _together(node, [filled(part, paint, node, size, to_box) for part, paint in parts])
    if (draw := shape(node, rect)) is None:
        return None
    if node.at in node.content.boxes.texts:
        return _text(node, draw)
    prim = draw.prims[0]
    bitmap = node.content.bitmaps[prim["texture"] - 1]
    if bitmap.nbytes <= node.builder.largest_bitmap:
        return draw
    to_texel = np.array([prim["to_s"][0], prim["to_t"][1], prim["to_s"][2], prim["to_t"][2]], float)
    if prim["paint"] == WGSL.PAINT_ALIGNED:
        to_texel[2:] += node.quad[:2, 2]
    return _reading(node, draw, *windowed(node, bitmap, to_texel, draw.bounds), prim["paint"])


def shape(node: Node, rect: Rect) -> Draw | None:
    """With a fill as if it were white."""
    return _together(node, _parts(node, rect))


def _parts(node: Node, rect: Rect) -> list[Draw]:
    """In white: its inside, and its stroke if it has one."""
    if (bounds := overlap(node.start.bounds, rect)) is None:
        return []
    draws = [whole := node.start.but(bounds=bounds, color=WHITE)]
    if node.layer.stroke or not isinstance(node.used.shape, str):
        draws = [whole.then(inside_of(node, bounds))]
    if node.layer.stroke:
        draws.append(whole.then(stroke_of(node, bounds)))
    mesh = node.content.footprints.meshes.get(node.at)
    return [bent for draw in draws if (bent := _triangles(draw, mesh))] if mesh else draws


def _together(node: Node, parts: list[Draw]) -> Draw | None:
    return parts[0] if len(parts) == 1 else node.group(parts, inlined=True)


def backdrop(node: Node, rect: Rect) -> Draw | None:
    """What an adjustment layer starts from."""
    if node.is_boundless:
        return node.edgeless(rect, WGSL.PAINT_BACKDROP)
    return (
        draw.but(clear_flags=WGSL.TO_LINEAR, paint=WGSL.PAINT_BACKDROP)
        if (draw := shape(node, rect))
        else None
    )


def is_opaque(fill: Paint) -> bool:
    if isinstance(fill, Pattern):
        return False
    colors = [fill] if isinstance(fill, str) else [color for _, color in fill.placed_stops]
    return all(parse_color(color)[3] == 1 for color in colors)


def filled(draw: Draw, paint: Paint, node: Node, size: Floats, to_box: Floats = IDENTITY) -> Draw:
    """`to_box` leads from the draw's unit square to that of a box of this size."""
    if isinstance(paint, str):
        return draw.but(color=premultiplied(paint))
    if isinstance(paint, Pattern):
        to_texel, step = _pattern(paint, node, size)
        to_s, to_t = to_texel @ to_box
        return draw.but(to_s=to_s, to_t=to_t, color=0).then(step)
    return with_gradient(draw.but(color=WHITE if is_opaque(paint) else 0), paint, size, to_box)


def _pattern(given: Pattern, node: Node, size: Floats) -> tuple[Floats, Entry]:
    source, info = node.content.boxes.files.image(given.pattern, node.layer, "pattern")
    zoom = given.scale * max(node.zoom)
    texels = np.rint(np.multiply(info[:2], zoom if info.vector else min(zoom, 1))).clip(1, _LARGEST_TILE)
    node.builder.spend(OFFSCREEN_WORK + texels.prod())
    turn = turned(given.rotation)
    axes = (
        np.array([[turn.real, turn.imag], [-turn.imag, turn.real]])
        * (texels / info[:2] / max(given.scale, LEAST))[:, None]
    )
    bitmap = Bitmap("image", source.id, (int(texels[0]), int(texels[1])))
    return np.c_[axes * size, -axes @ (given.x, given.y)], Entry(WGSL.STEP_PATTERN, (), bitmap)


def _text(node: Node, draw: Draw) -> Draw | None:
    """Text is drawn at the very size that it is shown: straight onto the picture, or else into a texture."""
    block, footprints, layer = node.content.boxes.texts[node.at], node.content.footprints, node.layer
    if not any(block.ink):
        return None
    (width, height), (across, down, x, y) = (
        footprints.length[node.at].tolist(),
        node.placed.to_source[node.at].tolist(),
    )
    scale = round(width / across, 9), round(height / down, 9)
    left, top = floor(x * scale[0] + 0.5 + HAIR), floor(y * scale[1] + 0.5 + HAIR)
    to_texel = np.array([width, height, round(x * scale[0] - left, 4), round(y * scale[1] - top, 4)])
    (a, _, x), (_, e, y), _ = node.quad.tolist()
    paint = WGSL.PAINT_FOOTPRINT if footprints.uneven[node.at] else WGSL.PAINT_BILINEAR
    if node.placed.on_pixels[node.at] and not (to_texel[2] or to_texel[3] or layer.displace):
        paint = WGSL.PAINT_ALIGNED if min(a, e) > 0 else WGSL.PAINT_NEAREST
    # A cached shadow and pipeline state need one prim, and a text's own colours always meet in sRGB.
    if paint == WGSL.PAINT_ALIGNED and not (layer.shadow or layer.state or node.builder.linear):
        fills = lettered(node, draw, scale, (left - round(x), top - round(y)), (width, height, left, top))
        return fills[0] if len(fills) == 1 and fills[0].push is None else node.group(fills, inlined=True)

    size = floor(width + 0.5 + HAIR), floor(height + 0.5 + HAIR)
    largest = min(_LARGEST_TEXT_BYTES, node.builder.largest_bitmap)
    window, to_texel = window_on(node, size, to_texel, draw.bounds, largest)
    if window:
        left, top, size = left + window[0], top + window[1], size_of(window)
    rect = 0, 0, max(size[0], 2), max(size[1], 2)
    fills = lettered(node, Draw(BLANK, rect), scale, (left, top), (1, 1, left, top))
    made = Flattener([]).flatten(fills, rect, "blend", {"record": WGSL.RECORD_BYTES, "flags": 0})
    key = block.key, scale, node.placed.to_output[0, 0], left, top, rect
    return _reading(node, draw, Offscreen(rect, 1, made, key), to_texel, paint)


def _reading(node: Node, draw: Draw, bitmap: TextureSource, to_texel: Floats, paint: int) -> Draw:
    x, y = np.rint(to_texel[2:] - node.quad[:2, 2]) if paint == WGSL.PAINT_ALIGNED else to_texel[2:]
    return draw.but(texture=bitmap, paint=paint, to_s=(to_texel[0], 0, x), to_t=(0, to_texel[1], y))


def _triangles(draw: Draw, mesh: Mesh) -> Draw | None:
    bounds = pixels_under(extent_of(mesh.px.swapaxes(1, 2)), 0.01)
    if not (shown := overlapping(bounds, draw.bounds)).any():
        return None
    px = mesh.px[shown]
    corners = np.take_along_axis(px, px[..., 1:].argsort(1), 1)
    prims = draw.but(set_flags=WGSL.TRIANGLE, clear_flags=WGSL.PROJECTIVE).prims.repeat(len(px))
    prims["to_u"], prims["to_v"], prims["to_w"] = mesh.to_unit[shown].swapaxes(0, 1)
    prims["corners_x"][:, :3], prims["corners_y"][:, :3] = corners[..., 0], corners[..., 1]
    prims["bounds"] = bounds[shown]
    return Draw(prims, draw.bounds, draw.links)
