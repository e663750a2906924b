"""Answers a pick from a pass over the pixels around it."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from math import floor, isfinite
from typing import NamedTuple

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Texels, Words
from compositor.messages.queries import Hit, Pick, PickQuery, View
from compositor.render.display_list.draws import copied
from compositor.render.display_list.lists import DisplayList
from compositor.render.execution.drawing import Drawing
from compositor.render.in_view import SceneInView
from compositor.render.layout.boxes import Boxes
from compositor.render.layout.flow.used import stands_for_group
from compositor.render.painting.hits import Rule, hit_map
from compositor.render.painting.painter import Painter
from compositor.util.rects import Rect, grown, of_blocks, overlap, size_of

_NUMBER_BITS = 0xFFFF
_STACK_WIDTH = 256
_TILE = 256


class HitMap(NamedTuple):
    """The nearest hit at each pixel of a part of the canvas."""

    in_view: SceneInView
    rect: Rect
    """On the canvas."""
    words: Words
    looks: Sequence[Hashable] = ()
    """Of the parts that reach its tile. It holds for as long as they are the same."""

    @property
    def nbytes(self) -> int:
        return self.words.nbytes + self.in_view.nbytes

    def covers(self, rect: Rect) -> bool:
        return overlap(self.rect, rect) == rect


def around(query: PickQuery, canvas: tuple[int, int]) -> Rect | None:
    """The pixels within its radius. None if the point is off the canvas."""
    if not (isfinite(query.x + query.y) and 0 <= query.x < canvas[0] and 0 <= query.y < canvas[1]):
        return None
    x, y = floor(query.x), floor(query.y)
    return overlap(grown((x, y, x + 1, y + 1), floor(query.radius)), (0, 0, *canvas))


def tile_of(query: PickQuery, canvas: tuple[int, int]) -> Rect:
    """Hits are cached a tile at a time. This is the point's, with a margin for its radius."""
    column, row = floor(query.x) // _TILE, floor(query.y) // _TILE
    tile = of_blocks((column, row, column + 1, row + 1), _TILE, _TILE)
    left, top, right, bottom = grown(tile, floor(query.radius))
    return max(left, 0), max(top, 0), min(right, canvas[0]), min(bottom, canvas[1])


def draw_hits(drawing: Drawing, boxes: Boxes, query: PickQuery, rect: Rect) -> HitMap:
    """`rect` lies in the query's tile. The view is always that tile, so that any rectangle rounds alike."""
    left, top, *_ = tile = tile_of(query, boxes.size)
    in_view = SceneInView(boxes, View(region=(left, top, *size_of(tile))))
    in_view.check(part := (rect[0] - left, rect[1] - top, rect[2] - left, rect[3] - top))
    return HitMap(in_view, rect, _hits(drawing, in_view, Rule(query.threshold), part))


def pick(drawing: Drawing, hits: HitMap | None, query: PickQuery) -> Pick:
    """Off the canvas there are no hits. It draws only if the query asks for `all`."""
    left, top = hits.rect[:2] if hits else (0, 0)
    found = hits and _closest(hits.words, floor(query.x) - left, floor(query.y) - top, query.radius)
    if not (hits and found):
        return Pick(hit=None, stack=[] if query.all else None)
    in_view, stack = hits.in_view, None
    if query.all:
        origin = in_view.content.placed.origin
        x, y = left + found[0] - origin[0], top + found[1] - origin[1]
        rule, pixel = Rule(query.threshold), (x, y, x + 1, y + 1)
        stack = [_read(in_view, each) for each in _stack(drawing, in_view, rule, pixel)]
    return Pick(hit=_read(in_view, hits.words[found[::-1]]), stack=stack)


def _hits(
    drawing: Drawing, in_view: SceneInView, rule: Rule, rect: Rect, left_out: tuple[int, ...] = ()
) -> Words:
    plan = partial(hit_map, rule, WGSL.RECORD_HIT, left_out=left_out)
    return drawing.draw(in_view, plan, Texels.empty(rect, 1, 4)).words.reshape(*size_of(rect)[::-1], 4)


def _stack(drawing: Drawing, in_view: SceneInView, rule: Rule, pixel: Rect) -> list[Words]:
    """Every hit at a pixel, nearest first: in one pass if none bears on another, else peeled off one by one."""
    found: dict[int, Words] = {}
    if (hits := drawing.at_a_pixel(in_view, partial(_in_one_pass, rule, pixel))) is None:
        while _number(words := _hits(drawing, in_view, rule, pixel, tuple(found))[0, 0]):
            found[_number(words)] = words
    else:
        for words in hits:
            found.setdefault(_number(words), words)
    return [words for number, words in found.items() if number]


def _in_one_pass(
    rule: Rule, pixel: Rect, painter: Painter, draw: Callable[[DisplayList], Words]
) -> Words | None:
    made = hit_map(rule, WGSL.RECORD_HIT, painter, pixel)
    if (made.prims["mode"] != WGSL.NORMAL).any() or (made.prims["paint"] == WGSL.PAINT_HITS).any():
        return None
    hits = draw(_apart(made)).reshape(-1, 4)[len(made.prims) - 1 :: -1]
    if made.config["flags"] & WGSL.BY_DEPTH:
        hits = hits[hits[:, 1].view(np.float32).argsort(kind="stable")]
    return hits


def _number(words: Words) -> int:
    return int(words[0]) & _NUMBER_BITS


def _apart(made: DisplayList) -> DisplayList:
    """Each prim of a list for one pixel is moved to a pixel of its own."""
    prims = copied(made.prims)
    places = np.c_[np.divmod(np.arange(len(prims)), _STACK_WIDTH)[::-1]]
    prims["shift"] = places - made.rect[:2]
    prims["bounds"] += np.tile(prims["shift"], 2)
    rect = 0, 0, min(len(prims), _STACK_WIDTH), int(places[-1, 1]) + 1
    return made._replace(
        rect=rect, prims=prims, config={**made.config, "flags": made.config["flags"] | WGSL.LISTS_HIDDEN}
    )


def _closest(words: Words, x: int, y: int, radius: float) -> tuple[int, int] | None:
    """The column and row of the pixel with a hit that is closest to one pixel."""
    if words[y, x, 0]:
        return x, y
    left, top, right, bottom = (max(edge, 0) for edge in grown((x, y, x + 1, y + 1), floor(radius)))
    rows, columns = np.nonzero(words[top:bottom, left:right, 0])
    rows, columns = rows + top, columns + left
    distances = np.hypot(columns - x, rows - y)
    if not len(distances) or distances.min() > radius:
        return None
    return int(columns[distances.argmin()]), int(rows[distances.argmin()])


def _read(in_view: SceneInView, words: Words) -> Hit:
    """See RECORD_HIT in wgsl/lib/types.wgsl."""
    boxes, tree = in_view.boxes, in_view.boxes.tree
    at, (_, depth, *unit) = tree.leaves[_number(words) - 1], words.view(np.float32).tolist()
    layer, to_source = tree.layers[at], in_view.content.placed.to_source[at].tolist()
    size = boxes.box[at, :2].tolist()
    if layer.image is not None:
        size = boxes.files.image(layer.image, layer, "image").info[:2]
    u, v = (min(max(unit[axis] * to_source[axis] + to_source[2 + axis], 0), size[axis]) for axis in (0, 1))
    *groups, name = tree.of(tree.groups_of(at) + [at] * (not stands_for_group(layer)), "id")
    return Hit(
        layer=name,
        groups=groups,
        depth=round(depth, 6),
        alpha=round((int(words[0]) >> 16) / 0xFFFF, 4),
        u=round(u, 3),
        v=round(v, 3),
    )
