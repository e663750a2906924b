"""A layer's own depth at each pixel, where it varies."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.devices.protocol import OutOfRoom
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import WHITE, Entry
from compositor.render.display_list.lists import Bitmap, Offscreen, Ranged
from compositor.render.display_list.windows import windowed
from compositor.render.effects.displace import displacement_of, margin_of
from compositor.render.layout.geometry import Floats
from compositor.scene.depth import DepthMap
from compositor.util.rects import Rect, grown, parts_of, size_of

# How far reducing an image and then reading it bilinearly spread its edges.
_SOFT_EDGE_PX = 2

Depths = Callable[[Node, Rect], list[Entry]]


def depths_of(node: Node, rect: Rect) -> list[Entry]:
    """Of a depth that varies, before any camera. They need a draw that has the layer's quad."""
    depth = node.layer.depth
    if isinstance(depth, DepthMap):
        source, info = node.content.boxes.files.image(depth.map, node.layer, "depth.map")
        (to_texel,) = node.content.stretched([node.at], "depth", np.array([info[:2]], float))
        ends = node.content.depth_scales.ends(node.layer, depth)
        options = Ranged(*ends, depth.channel is not None, *_soft_edge(node, depth, to_texel))
        whole = Bitmap("depth", source.id, info[:2], options)
        bitmap, to_texel = windowed(node, whole, to_texel, grown(rect, margin_of(node) + 1))
        own = Entry(WGSL.DEPTH_MAP, (*to_texel, depth.near, depth.far, 0, 0), bitmap)
    else:
        assert isinstance(depth, tuple)
        own = Entry(WGSL.DEPTH_CORNERS, (*node.placed.to_box[node.at], *depth[:2], depth[3], depth[2]))
    return [own, *displacement_of(node, rect)]


def _soft_edge(node: Node, depth: DepthMap, to_texel: Floats) -> tuple[str | None, int]:
    """The image whose edges may reach into the map's sky, and how far: see `maps.depth_texels`."""
    layer, content = node.layer, node.content
    if layer.image is None or depth.over != "source" or not content.depth_scales.extent(layer, depth).has_sky:
        return None, 0
    texels_to_a_pixel = (abs(to_texel[:2]) / content.footprints.length[node.at]).max()
    reach = ceil(_SOFT_EDGE_PX * max(texels_to_a_pixel, 1))
    return content.boxes.files.image(layer.image, layer, "image").source.id, reach.bit_length()


def depth_plane(node: Node, rect: Rect, depths: Depths) -> Offscreen:
    """They go on beyond the layer. Unless they come from another offscreen, it is cached."""
    parts = _in_parts(node, rect, depths)
    draws = [node.edgeless(part, WGSL.PAINT_SOLID, color=WHITE, number=1, depths=own) for part, own in parts]
    plane = node.builder.offscreen_of(node.builder.hits(draws, rect, WGSL.RECORD_DEPTH))
    entries = [entry for _, own in parts for entry in own]
    if any(isinstance(entry.texture, Offscreen) for entry in entries):
        return plane
    return replace(plane, key=("depths", rect, node.content.footprints.to_unit[node.at].tobytes(), *entries))


def _in_parts(node: Node, rect: Rect, depths: Depths) -> list[tuple[Rect, list[Entry]]]:
    """A plane has margins however small a slice is, so a large map may need several windows."""
    try:
        return [(rect, depths(node, rect))]
    except OutOfRoom:
        if not (side := max(size_of(rect)) // (2 * WGSL.TILE) * WGSL.TILE):  # A prim fills whole tiles.
            raise
        return [each for part in parts_of(rect, side, side) for each in _in_parts(node, part, depths)]
