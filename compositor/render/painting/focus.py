"""The depth that a lens is focused on, where that takes a look at the scene."""

from collections.abc import Callable
from math import floor

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Words
from compositor.messages.queries import View
from compositor.render.display_list.lists import DisplayList
from compositor.render.effects.depth import depth_plane
from compositor.render.effects.parallax import depths_seen
from compositor.render.layout.geometry import Floats, moved
from compositor.render.painting.hits import Hits, Rule
from compositor.render.painting.painter import Painter
from compositor.util.rects import Rect


def focus_of(group: int, painter: Painter, draw: Callable[[DisplayList], Words]) -> float:
    """Of a layer it is the depth at its middle, as its group has it."""
    tree, placed, lens = painter.tree, painter.content.placed, painter.tree.fields_of(group).lens
    assert lens
    if isinstance(lens.focus, tuple):
        pixel = _pixel(placed.space_of(group), lens.focus)
        return _depth(draw(Hits(painter, Rule(View().threshold)).map(WGSL.RECORD_DEPTH, pixel, group)))
    if not isinstance(lens.focus, str):
        return lens.focus
    at = tree.by_id[lens.focus]
    at = next(each for each in (*tree.groups_of(at), at) if each in tree.children[group])
    node = painter.builder.node(tree.bases.get(at, at))
    if not node.varies:
        return node.layer.depth_range[0]
    pixel = _pixel(placed.matrix[node.at], (0.5, 0.5))
    recipe = depth_plane(node, pixel, depths_seen).recipe
    assert isinstance(recipe, DisplayList)
    return _depth(draw(recipe))


def _depth(pixel: Words) -> float:
    return float(pixel.view("f4").item())


def _pixel(to_output: Floats, point: tuple[float, float]) -> Rect:
    x, y = (floor(each) for each in moved(to_output, np.c_[[*point, 1]]).clip(-1e8, 1e8).flat)
    return x, y, x + 1, y + 1
