"""Each labelled object as it would show with nothing in front of it, and which of them owns each pixel."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Texels, Words
from compositor.render.layout.geometry import as_rect
from compositor.render.picking.atlas import side_by_side
from compositor.render.picking.hits import Hits, Rule, hit_map
from compositor.render.tiles.drawing import Drawing, SceneInView
from compositor.util.rects import EVERYWHERE, Rect, area_of, overlap, union, window

Mask = tuple[Rect, NDArray[np.bool_]]

# Objects are drawn together until they have this many pixels, so memory does not grow with their number.
_PIXELS_AT_ONCE = 1 << 21
_NO_MASK: Mask = (0, 0, 0, 0), np.zeros((0, 0), bool)


class Silhouette(NamedTuple):
    layer: str
    label: str
    numbers: range
    left: int
    top: int
    mask: NDArray[np.bool_]


class Silhouettes(NamedTuple):
    ids: Words
    """The id map under the rule for labels."""
    whole: Iterator[Silhouette]
    """They are drawn as they are asked for."""


def silhouettes_of(drawing: Drawing, in_view: SceneInView, threshold: float) -> Silhouettes:
    rule = Rule(threshold, labels=True)
    ids = drawing.draw(in_view, partial(hit_map, rule, WGSL.RECORD_NUMBER), Texels.empty(in_view.rect))
    return Silhouettes(ids.words[0], _whole(drawing, in_view, rule))


def _whole(drawing: Drawing, in_view: SceneInView, rule: Rule) -> Iterator[Silhouette]:
    tree, together, pixels = in_view.boxes.tree, dict[int, Rect | None](), 0
    numbers = tree.leaf_numbers
    labelled = [at for at in tree.inside() if tree.layers[at].label and _is_shown(in_view, at)]
    for at in labelled:
        reach = EVERYWHERE if in_view.content.placed.motions else as_rect(in_view.reaches.bounds[at])
        together[at] = bounds = overlap(reach, in_view.rect)
        pixels += area_of(bounds) if bounds else 0
        if pixels < _PIXELS_AT_ONCE and at != labelled[-1]:
            continue
        for each, (rect, mask) in zip(together, _masks(drawing, in_view, rule, together), strict=True):
            leaves = tree.inside(each) if each in tree.children else [each]
            layer, own = tree.layers[each], [numbers[leaf] for leaf in leaves if leaf in numbers]
            span = range(own[0], own[-1] + 1) if own else range(0)
            yield Silhouette(layer.name, layer.label or "", span, rect[0], rect[1], mask)
        together, pixels = {}, 0


def _masks(
    drawing: Drawing, in_view: SceneInView, rule: Rule, layers: dict[int, Rect | None]
) -> Iterator[Mask]:
    painter = in_view.painter(drawing.largest_bitmap)
    hits = Hits(painter, rule)
    parts = {
        at: draws
        for at, rect in layers.items()
        if rect and (draws := hits.alone(painter.builder.node(at), rect))
    }
    places: dict[int, Rect] = {}
    if parts:
        atlas, rects = side_by_side(list(parts.values()))
        out = Texels.empty(atlas.rect)
        drawing.run(in_view, hits.listed(atlas.draws, atlas.rect, WGSL.RECORD_NUMBER, by_depth=True), out)
        places = dict(zip(parts, rects, strict=True))
    for at in layers:
        if at in parts:
            yield union(draw.bounds for draw in parts[at]), out.words[0][window(places[at], out.rect)] != 0
        else:
            yield _NO_MASK


def _is_shown(in_view: SceneInView, at: int) -> bool:
    tree = in_view.boxes.tree
    return all(
        tree.layers[each].visible and tree.layers[tree.bases.get(each, each)].visible
        for each in (*tree.groups_of(at), at)
    )
