"""Each labelled object as it would show with nothing in front of it, and the pixels that it owns.

One list gives both: the scene's hits, of which an object's own say so. An object that is not simply one of those
hits, such as a group, is in the list a second time, alone. Where all layers are plain prims, their hits are also what
the picture is blended from, so one dispatch draws it all. See wgsl/tiles/masks.wgsl.
"""

from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Texels
from compositor.render.display_list.draws import WHITE, Draw
from compositor.render.display_list.lists import DisplayList
from compositor.render.layout.tree import ROOT, Tree
from compositor.render.painting.hits import Hits
from compositor.render.painting.painter import Painter
from compositor.render.picking.excerpt import Excerpt
from compositor.render.picking.subjects import NO_RECT, Subject
from compositor.scene.values import OPERATORS
from compositor.util.rects import Rect, overlap, union
from compositor.util.runs import Integers, Runs, runs_of_bits

# The picture is cut into upright strips whose masks have so many words, so memory does not grow with their number.
_WORDS_AT_ONCE = 1 << 21
_NO_PICTURE = Texels.empty(NO_RECT)


class Silhouettes(NamedTuple):
    visible: Runs
    whole: Runs
    """They go on outside the picture."""


def is_one_pass(excerpt: Excerpt) -> bool:
    """Whether the picture can be drawn with its masks."""
    content = excerpt.in_view.content
    scene = content.tree.scene
    return not (
        content.special
        or content.tree.having("blend")
        or scene.blend_space == "linear"
        or scene.antialias == "msaa"
    )


def silhouettes_of(excerpt: Excerpt, subjects: list[Subject], picture: Texels | None = None) -> Silhouettes:
    """It also draws the picture if one is given, which needs `is_one_pass`."""
    rects = [each.rect for each in subjects if each.rect != NO_RECT]
    rect = union([*rects, picture.rect] if picture else rects or [NO_RECT])
    table = np.array(
        [(*each.rect, 0, 0, each.numbers.start, len(each.numbers)) for each in subjects], np.int64
    )
    table = table.reshape(-1, 8)
    # Each column ends in a clear bit, so that no run goes on into the next.
    table[:, 5] = table[:, 3] // WGSL.TILE - table[:, 1] // WGSL.TILE + 1
    strips = [_drawn(excerpt, subjects, table.copy(), each, picture) for each in _strips(table, rect)]
    return Silhouettes(*map(Runs.side_by_side, zip(*strips, strict=True)))


def _strips(table: Integers, rect: Rect) -> list[Rect]:
    (left, top, right, bottom), (starts, _, ends, _, _, heights, *_) = rect, table.T
    if (total := (ends - starts) @ heights) <= _WORDS_AT_ONCE:
        return [rect]
    come, go = (
        np.bincount(edges.clip(left, right) - left, heights, right - left + 1) for edges in (starts, ends)
    )
    cuts = (come - go).cumsum().cumsum().searchsorted(range(_WORDS_AT_ONCE, total, _WORDS_AT_ONCE)) + left
    return [(start, top, end, bottom) for start, end in pairwise(sorted({left, *cuts.tolist(), right}))]


def _drawn(
    excerpt: Excerpt, subjects: list[Subject], table: Integers, strip: Rect, picture: Texels | None
) -> Silhouettes:
    edges = table[:, 0:3:2]
    np.minimum(np.maximum(edges, strip[0]), strip[2], out=edges)
    left, _, right, _, starts, heights, *_ = table.T
    widths = (-(-right // WGSL.TILE) - left // WGSL.TILE) * (right > left)
    starts[1:] = (widths * heights).cumsum()[:-1]
    count = WGSL.TILE * max(int(widths @ heights), 1)
    masks = Texels((0, 0, count, 1), np.zeros((1, 1, count), np.uint32))

    def plan(painter: Painter, rect: Rect) -> DisplayList:
        made = _listed(excerpt, subjects, painter, rect, picture is not None)
        finds_owners = made.config["flags"] & WGSL.BY_DEPTH or made.prims["labelled"].min() < 0
        config = {
            **made.config,
            "flags": made.config["flags"] | WGSL.LISTS_HIDDEN | WGSL.OPACITY_COUNTS,
            "threshold": excerpt.rule.threshold,
            "params": (len(made.table) - 2, *excerpt.in_view.rect[2:], finds_owners),
        }
        entries = np.concatenate([made.table, table.reshape(-1, 4)], dtype=np.float32)
        return made._replace(config=config, table=entries, masks=masks)

    if strip != NO_RECT:
        excerpt.draw(plan, picture or _NO_PICTURE, [strip])
    whole, visible = runs_of_bits(masks.words[0, 0], heights, widths, table[:, :2] & -WGSL.TILE)
    return Silhouettes(visible, whole)


def _listed(
    excerpt: Excerpt, subjects: list[Subject], painter: Painter, rect: Rect, blends: bool
) -> DisplayList:
    objects = {each.at: n for n, each in enumerate(subjects, 1)}
    hits = Hits(painter, excerpt.rule, objects=objects if _hits_are_as_alone(painter.tree) else {})
    draws = hits.of_scene(rect)
    if blends:
        return painter.picture_of(draws, rect)
    listed = set(chain.from_iterable(draw.prims["labelled"].tolist() for draw in draws))
    for n, each in enumerate(subjects, 1):
        if n not in listed and (part := overlap(each.rect, rect)):
            draws += (draw.but(labelled=-n).cut_to(part) for draw in _alone(hits, painter, each.at, part))
    return hits.listed(draws, rect, WGSL.RECORD_NUMBER, painter.crosses(ROOT))._replace(kernel="masks")


def _alone(hits: Hits, painter: Painter, at: int, rect: Rect) -> list[Draw]:
    """The first is never hit. It has the kernel ask who owns its pixels."""
    node = painter.builder.node(at)
    return [
        painter.builder.solid(rect, WHITE, flags=0),
        *(hits.alone(node, rect) if node.layer.label else ()),
    ]


def _hits_are_as_alone(tree: Tree) -> bool:
    """Whether no layer's own hits depend on its siblings, and none has a part in its group's outline."""
    has_operators = not set(tree.of(tree.having("blend"), "blend")).isdisjoint(OPERATORS)
    return not (
        has_operators or tree.having("state") or any(at in tree.children for at in tree.having("outline"))
    )
