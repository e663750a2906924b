"""The light and the folds of the photo that a layer is `printed_on`."""

from math import sqrt

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list import paints
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Entry
from compositor.render.display_list.lists import Filter, Offscreen, filtered
from compositor.render.display_list.miniatures import MEAN_SIDE, mean_color, miniature, once, rect_of_content
from compositor.render.effects.blur import blur, needed_for
from compositor.util.rects import Rect, grown

# As shares of the photo's side: how far the deepest fold moves the ink, and how fine a detail is still a fold.
_DEEPEST, _FINEST = 0.025, 0.005


def light_of(node: Node, rect: Rect) -> Offscreen | None:
    """How much lighter each pixel is than the cloth under the layer is on average. The photo's effects do not count."""

    def mean() -> Offscreen | None:
        small = miniature(node, MEAN_SIDE)
        return mean_color(small, paints.content(_photo(small), rect_of_content(small)))

    if not ((level := once(node, "cloth", mean)) and (draw := paints.content(_photo(node), rect))):
        return None
    cloth = node.builder.offscreen([draw])
    return filtered([cloth, level], [Filter("cloth_light", cloth.rect, 1, (node.builder.linear, 0, 0, 0))])


def folds_of(node: Node, rect: Rect) -> list[Entry]:
    """A displacement: ink sinks with what is in shade."""
    sigma, rect = (_FINEST * _side(node),) * 2, grown(rect, 1)
    if not (light := light_of(node, needed_for(rect, sigma))):
        return []
    smooth, to_output = blur(light, sigma, rect, 1)
    shrunk, push = 1 if to_output is None else 1 / to_output[0, 0], reach_of(node)
    return [Entry(WGSL.FOLDS, (0.6 * push, 0.8 * push, shrunk, 0), smooth)]


def reach_of(node: Node) -> float:
    return _DEEPEST * _side(node)


def _photo(node: Node) -> Node:
    return node.builder.node(node.builder.tree.bases[node.at])


def _side(node: Node) -> float:
    return sqrt(np.prod(node.content.footprints.length[_photo(node).at]))
