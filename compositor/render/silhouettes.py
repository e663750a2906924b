"""Each labelled object as it would show with nothing in front of it, and which of them owns each pixel."""

from functools import partial
from itertools import dropwhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.plan.canvas import Item
from compositor.plan.geometry import Rect, size_of, union
from compositor.plan.nodes import Node
from compositor.plan.painter import Painter
from compositor.plan.picking.answers import Words
from compositor.plan.picking.hits import Hits
from compositor.plan.picking.passes import Passes, Record, Rule
from compositor.plan.picking.solo import fits_a_sheet
from compositor.plan.slices import sliced
from compositor.plan.steps import Surface
from compositor.render.drawing import Drawing, part_of

Mask = tuple[Rect, NDArray[np.bool_]]


class Silhouette(NamedTuple):
    layer: str
    label: str
    numbers: range
    left: int
    top: int
    mask: NDArray[np.bool_]


class Silhouettes(NamedTuple):
    ids: Words
    """The id map under the rule for labels. What lies behind every labelled object may be left out."""
    whole: list[Silhouette]


def silhouettes_of(drawing: Drawing, painter: Painter, rule: Rule) -> Silhouettes:
    stage = painter.stage
    hits, passes = Hits(painter, rule), Passes(stage, rule, Record.NUMBER)
    labelled = [node for node in stage.tree.nodes if node.layer.label and _is_shown(node)]
    if fits_a_sheet(stage, stage.rect) and (items := hits.in_order(stage.rect)) is not None:
        ids, masks = _in_one_pass(drawing, hits, passes, items, labelled)
    else:
        ids = drawing.draw(stage, partial(hits.surface, Record.NUMBER))
        masks = [_alone(drawing, hits, passes, node) for node in labelled]
    left, top = stage.rect[:2]
    whole = [
        Silhouette(node.layer.name, node.layer.label or "", node.numbers, rect[0] - left, rect[1] - top, mask)
        for node, (rect, mask) in zip(labelled, masks, strict=True)
    ]
    return Silhouettes(ids, whole)


def _in_one_pass(
    drawing: Drawing, hits: Hits, passes: Passes, items: list[Item], labelled: list[Node]
) -> tuple[Words, list[Mask]]:
    """Where no hit bears on another, the id map is each one's own mask, laid down in order."""
    view = hits.stage.rect
    parts: dict[int, list[Mask]] = {number: [] for node in labelled for number in node.numbers}
    items = list(dropwhile(lambda item: item.sprite.number not in parts, items))
    ids = np.zeros(size_of(view)[::-1], np.uint32)
    for item, numbers in zip(items, drawing.apart(hits.stage, passes, items, view), strict=True):
        mask = numbers != 0
        np.copyto(part_of(ids, item.sprite.bounds, view), numbers, where=mask)
        parts.get(item.sprite.number, []).append((item.sprite.bounds, mask))
    return ids, [
        _joined([part for number in node.numbers for part in parts[number]], view) for node in labelled
    ]


def _joined(parts: list[Mask], view: Rect) -> Mask:
    if len(parts) == 1:
        return parts[0]
    bounds = union(rect for rect, _ in parts) if parts else (*view[:2], *view[:2])
    whole = np.zeros(size_of(bounds)[::-1], bool)
    for rect, mask in parts:
        part_of(whole, rect, bounds)[:] |= mask
    return bounds, whole


def _alone(drawing: Drawing, hits: Hits, passes: Passes, node: Node) -> Mask:
    stage, touched = hits.stage, list[Rect]()

    def survey(rect: Rect) -> Surface:
        touched.extend(item.sprite.bounds for item in hits.alone(node, rect))
        return Surface((0, 0, 1, 1))

    sliced(stage, stage.rect, survey)
    if not touched:
        return _joined([], stage.rect)
    bounds = union(touched)
    return bounds, drawing.draw(stage, lambda rect: passes.ranked(hits.alone(node, rect), rect), bounds) != 0


def _is_shown(node: Node) -> bool:
    return all(each.layer.visible and (each.base or each).layer.visible for each in (*node.groups, node))
