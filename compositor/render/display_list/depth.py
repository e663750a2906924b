"""Gives a draw its layer's depth, for the passes that need more than its place in the list."""

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Draw, Entry
from compositor.render.display_list.lists import Bitmap
from compositor.render.display_list.windows import windowed
from compositor.scene.depth import DepthMap


def at_depth(node: Node, draw: Draw) -> Draw:
    """Where the depth varies, the draw must have the layer's frame."""
    depth = node.layer.depth
    if isinstance(depth, DepthMap):
        source, info = node.content.boxes.files.image(depth.map, node.layer, "depth.map")
        (to_texel,) = node.content.stretched([node.at], "depth", np.array([info[:2]], float))
        bitmap, to_texel = windowed(
            node, Bitmap("depth", source.id, info[:2], (depth.white == "near",)), to_texel, draw.bounds
        )
        return draw.but(depths=[Entry(WGSL.DEPTH_MAP, (*to_texel, depth.near, depth.far, 0, 0), bitmap)])
    if isinstance(depth, tuple):
        top_left, top_right, bottom_right, bottom_left = depth
        values = *node.placed.to_box[node.at], top_left, top_right, bottom_left, bottom_right
        return draw.but(depths=[Entry(WGSL.DEPTH_CORNERS, values)])
    return draw.but(depth=depth, depths=())
