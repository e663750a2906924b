"""Each labelled object as it would show with nothing in front of it, and which of them owns each pixel."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Texels, Words
from compositor.render.display_list.draws import Draw
from compositor.render.display_list.lists import DisplayList
from compositor.render.display_list.packing import carried, shelved, shifted
from compositor.render.effects import parallax
from compositor.render.execution.drawing import Drawing
from compositor.render.in_view import SceneInView
from compositor.render.layout.geometry import as_rect
from compositor.render.layout.tree import ROOT
from compositor.render.painting.hits import Hits, Rule, hit_map
from compositor.render.painting.painter import Painter
from compositor.util.rects import Rect, area_of, grown, overlap, union, window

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
    depth: Callable[[], NDArray[np.float32]]
    """Makes the depths of the layers in that map."""
    whole: Iterator[Silhouette]
    """They are drawn as they are asked for."""


def silhouettes_of(drawing: Drawing, in_view: SceneInView, threshold: float) -> Silhouettes:
    rule = Rule(threshold, labels=True)

    def drawn(record: int) -> Words:
        words: Words = drawing.draw(
            in_view, partial(hit_map, rule, record), Texels.empty(in_view.rect)
        ).words[0]
        return words

    ids, whole, tree = drawn(WGSL.RECORD_NUMBER), _whole(drawing, in_view, rule), in_view.boxes.tree
    if any(at in tree.children[ROOT] for at in in_view.content.varying):
        return Silhouettes(ids, drawn(WGSL.RECORD_DEPTH).view(np.float32).copy, whole)
    # Each layer has one depth, which spares a pass: that of its outermost group, or of that one's base.
    depths = in_view.content.depth.copy()
    depths[list(tree.bases)] = depths[list(tree.bases.values())]
    for level in tree.levels[1:]:
        depths[level] = depths[tree.parents[level]]
    return Silhouettes(
        ids, partial(np.take, np.append(1, depths[tree.leaves]).astype(np.float32), ids), whole
    )


def _whole(drawing: Drawing, in_view: SceneInView, rule: Rule) -> Iterator[Silhouette]:
    tree, together, pixels = in_view.boxes.tree, dict[int, Rect | None](), 0
    numbers = tree.leaf_numbers
    labelled = [at for at in tree.inside() if tree.layers[at].label and _is_shown(in_view, at)]
    for at in labelled:
        together[at] = bounds = overlap(_reach(in_view, at), in_view.rect)
        pixels += area_of(bounds) if bounds else 0
        if pixels < _PIXELS_AT_ONCE and at != labelled[-1]:
            continue
        for each, (rect, mask) in zip(together, _masks(drawing, in_view, rule, together), strict=True):
            leaves = tree.inside(each) if each in tree.children else [each]
            layer, own = tree.layers[each], [numbers[leaf] for leaf in leaves if leaf in numbers]
            span = range(own[0], own[-1] + 1) if own else range(0)
            yield Silhouette(layer.name, layer.label or "", span, rect[0], rect[1], mask)
        together, pixels = {}, 0


def _reach(in_view: SceneInView, at: int) -> Rect:
    """A camera may move it with a group around it, or with its base."""
    tree, placed, reach = in_view.boxes.tree, in_view.content.placed, as_rect(in_view.reaches.bounds[at])
    for each in (*tree.groups_of(at), at) if placed.motions else ():
        if motion := placed.motions.get(tree.bases.get(each, each)):
            reach = grown(reach, parallax.reach_of(motion, placed.canvas))
    return reach


def _masks(
    drawing: Drawing, in_view: SceneInView, rule: Rule, layers: dict[int, Rect | None]
) -> Iterator[Mask]:
    rects = {at: rect for at, rect in layers.items() if rect}
    if not rects:
        return iter([_NO_MASK] * len(layers))
    places = dict(zip(rects, shelved(list(rects.values())), strict=True))

    def plan(painter: Painter, part: Rect) -> DisplayList:
        hits, draws = Hits(painter, rule), list[Draw]()
        for at, place in places.items():
            if shown := overlap(place, part):
                own = hits.alone(painter.builder.node(at), carried(shown, place, rects[at]))
                draws += (shifted(draw, rects[at], place).cut_to(shown) for draw in own)
        made = hits.listed(draws, part, WGSL.RECORD_NUMBER)
        return made._replace(config={**made.config, "flags": made.config["flags"] | WGSL.LISTS_HIDDEN})

    atlas = drawing.draw(in_view, plan, Texels.empty(union(places.values())))
    return (
        (rects[at], atlas.words[0][window(places[at], atlas.rect)] != 0) if at in rects else _NO_MASK
        for at in layers
    )


def _is_shown(in_view: SceneInView, at: int) -> bool:
    tree = in_view.boxes.tree
    return all(
        tree.used[each].visible and tree.used[tree.bases.get(each, each)].visible
        for each in (*tree.groups_of(at), at)
    )
