"""Answers picks: from a pass over the pixels asked about, or from the kept hits of a whole revision."""

from collections.abc import Callable, Hashable
from functools import partial
from math import floor, isfinite
from typing import NamedTuple

from compositor.errors import LimitExceeded
from compositor.plan.geometry import Rect, grown, overlap, size_of
from compositor.plan.nodes import Tree
from compositor.plan.painter import Painter
from compositor.plan.picking.answers import Words, closest_hit, number_in, read_hit
from compositor.plan.picking.hits import Hits
from compositor.plan.picking.passes import Passes, Record, Rule
from compositor.render.drawing import Drawing, part_of
from compositor.render.kept import NODE_BYTES, Kept
from compositor.sdk.queries import Pick, PickQuery, View

# All of a revision's hits cost about as much as this many picks, so they are drawn after that many.
_PICKS_BEFORE_MAP = 4
_DETAILS_BYTES = 16


class _Asked(NamedTuple):
    """What is known of a revision under one threshold."""

    times: int
    tree: Tree | None = None
    details: Words | None = None

    @property
    def nbytes(self) -> int:
        return (
            NODE_BYTES
            if self.details is None or not self.tree
            else self.details.nbytes + NODE_BYTES * len(self.tree.nodes)
        )


class Picks:
    def __init__(self, drawing: Drawing, painter_of: Callable[[Tree, View], Painter], budget: int) -> None:
        self._drawing, self._painter_of, self._kept = drawing, painter_of, Kept[_Asked](budget)

    def _known(self, query: PickQuery, revision: Hashable) -> Pick | None:
        _, tree, details = self._kept.get((revision, query.threshold)) or _Asked(0)
        if tree is None or details is None or query.all:
            return None
        if (rect := _around(query, tree)) is None:
            return Pick(hit=None)
        around = part_of(details, rect, (0, 0, *tree.size))
        found = closest_hit(around, floor(query.x) - rect[0], floor(query.y) - rect[1], query.radius)
        return Pick(hit=found and read_hit(tree, around[found[::-1]]))

    def pick(self, measure: Callable[[], Tree], query: PickQuery, revision: Hashable) -> Pick:
        if pick := self._known(query, revision):
            return pick
        tree = measure()
        if revision is not None and not query.all:
            self._count(tree, revision, query.threshold)
        return self._known(query, revision) or self._drawn(tree, query)

    def _count(self, tree: Tree, revision: Hashable, threshold: float) -> None:
        asked = _Asked((self._kept.get((revision, threshold)) or _Asked(0)).times + 1)
        self._kept.put((revision, threshold), asked)
        room = self._kept.budget - NODE_BYTES * len(tree.nodes)
        if asked.times == _PICKS_BEFORE_MAP and _DETAILS_BYTES * tree.size[0] * tree.size[1] <= room:
            try:
                details = self._details(Hits(self._painter_of(tree, View()), Rule(threshold)))
            except LimitExceeded:  # One pixel of it may still be within the limits.
                return
            self._kept.put((revision, threshold), _Asked(asked.times, tree, details))

    def _drawn(self, tree: Tree, query: PickQuery) -> Pick:
        nothing = Pick(hit=None, stack=[] if query.all else None)
        if (rect := _around(query, tree)) is None:
            return nothing
        painter, rule = (
            self._painter_of(tree, View(region=(*rect[:2], *size_of(rect)))),
            Rule(query.threshold),
        )
        around = self._details(Hits(painter, rule))
        if (
            found := closest_hit(around, floor(query.x) - rect[0], floor(query.y) - rect[1], query.radius)
        ) is None:
            return nothing
        hit = read_hit(tree, around[found[::-1]])
        if not query.all:
            return Pick(hit=hit)
        x, y = painter.stage.rect[0] + found[0], painter.stage.rect[1] + found[1]
        return Pick(
            hit=hit, stack=[read_hit(tree, each) for each in self._stack(painter, rule, (x, y, x + 1, y + 1))]
        )

    def _details(self, hits: Hits, rect: Rect | None = None) -> Words:
        return self._drawing.draw(hits.stage, partial(hits.surface, Record.DETAILS), rect)

    def _stack(self, painter: Painter, rule: Rule, pixel: Rect) -> list[Words]:
        """Every hit at a pixel, nearest first: in one pass if their order is known, else peeled off one by one."""
        stage, found = painter.stage, dict[int, Words]()
        if (items := Hits(painter, rule).in_order(pixel)) is not None:
            for slot in self._drawing.apart(stage, Passes(stage, rule, Record.DETAILS), items[::-1], pixel):
                found.setdefault(number_in(slot[0, 0]), slot[0, 0])
            return [details for number, details in found.items() if number]
        while number := number_in(details := self._details(Hits(painter, rule, found), pixel)[0, 0]):
            found[number] = details
        return list(found.values())


def _around(query: PickQuery, tree: Tree) -> Rect | None:
    """The pixels within its radius. None if the point is off the canvas."""
    if not (isfinite(query.x + query.y) and 0 <= query.x < tree.size[0] and 0 <= query.y < tree.size[1]):
        return None
    x, y = floor(query.x), floor(query.y)
    return overlap(grown((x, y, x + 1, y + 1), floor(query.radius)), (0, 0, *tree.size))
