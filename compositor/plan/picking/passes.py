"""Draws hits into integer surfaces. An item whose mode is not normal is an operator that wipes hits out."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

import numpy as np

from compositor.plan.blending import MODES
from compositor.plan.canvas import Canvas, Item
from compositor.plan.draws import draws_of
from compositor.plan.geometry import Rect, size_of
from compositor.plan.listed import begin_turn, fragments_of
from compositor.plan.nodes import Node
from compositor.plan.patches import patches_of
from compositor.plan.quads import Cut, cut, cut_whole
from compositor.plan.sprite import Look
from compositor.plan.stage import Stage
from compositor.plan.steps import Draw, Program, StencilFace, Surface, Tests, to_clip_space


class Record(IntEnum):
    """What a pixel holds. Twin: RECORD in wgsl/pick.wgsl."""

    NUMBER = 0
    DEPTH_BITS = 1
    DETAILS = 2


class Rule(NamedTuple):
    threshold: float
    labels: bool = False
    """The rule for labels: opacity counts, `pickable` does not, and only normal blending owns a pixel."""


class Passes:
    def __init__(self, stage: Stage, rule: Rule, record: Record) -> None:
        self._stage, self._rule, self._record = stage, rule, record

    def ranked(self, items: Sequence[Item], rect: Rect) -> Surface:
        """The items are from far to near."""
        canvas = self._canvas(rect)
        canvas.add(self._in_order(items, rect))
        return canvas.surface

    def by_depth(self, items: Sequence[Item], rect: Rect) -> Surface:
        """The items are in list order, and each has its depth."""
        canvas = self._canvas(rect)
        canvas.use_depth("depth32float")
        if items:
            program = Program("pick", "with_depth", tests=Tests("less-equal", depth_write=True))
            canvas.add(self._draws(items, self._cut(items, rect), program))
        return canvas.surface

    def listed(self, layers: Sequence[tuple[Node, list[Item], list[Item]]], rect: Rect) -> Surface:
        """Each layer has its hits, which are only tested, and then its fragments, which change the buffers."""
        canvas = self._canvas(rect)
        canvas.use_depth("depth24plus-stencil8")
        for node, hits, fragments in layers:
            turn = begin_turn(canvas, node)
            if hits and turn.state.color_write:
                tested = turn.tests._replace(
                    depth_write=False, stencil=StencilFace(turn.tests.stencil.compare)
                )
                program = Program("pick", "with_depth", tests=tested)
                canvas.add(
                    turn.applied(self._draws(hits, self._cut(hits, rect), program, max(turn.cutoff, 0)))
                )
            for item in fragments:
                sprite = fragments_of(item, turn).sprite.but(number=1)
                program = Program("pick", "with_depth", tests=turn.tests, color_write=False)
                look = Look({}, params={"cutoffs": (turn.cutoff, 0, 0)})
                canvas.add(
                    turn.applied(
                        draws_of(self._stage, [sprite], self._cut([Item(sprite)], rect), program, look)
                    )
                )
        return canvas.surface

    def side_by_side(self, slots: Sequence[tuple[Item, tuple[int, int]]], view: Rect, sheet: Rect) -> Surface:
        """Each item by itself, with its bounds moved to a corner on the sheet."""
        canvas = self._canvas(sheet)
        items = [item for item, _ in slots]
        shifts = np.subtract([item.sprite.bounds[:2] for item in items], [corner for _, corner in slots])

        def moved(part: Cut, shown: list[int]) -> Cut:
            px = (part.quads["corners"] * (0.5, -0.5) + 0.5) * size_of(view) + view[:2]
            part.quads["shift"] = shift = shifts[shown][part.owner]
            part.quads["corners"] = to_clip_space(px - shift[:, None], sheet)
            return part

        canvas.add(self._in_order(items, view, moved))
        return canvas.surface

    def _in_order(
        self, items: Sequence[Item], rect: Rect, moved: Callable[[Cut, list[int]], Cut] | None = None
    ) -> list[Draw]:
        """Opaque tiles first, which need no test. Items that are `moved` apart do not hide each other."""
        stage, may_hide = self._stage, [item.is_plain for item in items]
        patches = patches_of(stage, [item.sprite for item in items], may_hide, stage.grid(rect), bool(moved))
        shown, patches = patches.compacted()
        if not shown:
            return []
        items = [items[at] for at in shown]
        sprites = [item.sprite for item in items]
        opaque, mixed = (
            cut(stage, sprites, patches.only(kind)) for kind in (patches.opaque, ~patches.opaque)
        )
        if moved:
            opaque, mixed = moved(opaque, shown), moved(mixed, shown)
        sure = draws_of(stage, sprites, opaque, Program("pick"), self._look().plus(OPAQUE=True))
        return sure + self._draws(items, mixed, Program("pick"))

    def _canvas(self, rect: Rect) -> Canvas:
        return Canvas(
            self._stage, Surface(rect, "rgba32uint" if self._record == Record.DETAILS else "r32uint")
        )

    def _look(self, cutoff: float = 0) -> Look:
        return Look(
            {"RECORD": self._record}, params={"cutoffs": (cutoff, self._rule.threshold, self._rule.labels)}
        )

    def _cut(self, items: Sequence[Item], rect: Rect) -> Cut:
        return cut_whole(self._stage, [item.sprite for item in items], rect)

    def _draws(self, items: Sequence[Item], part: Cut, program: Program, cutoff: float = 0) -> list[Draw]:
        if not len(part.owner):
            return []
        first, draws = int(part.owner[0]), []
        items = items[first : int(part.owner[-1]) + 1]
        part, sprites = Cut(part.quads, part.owner - first), [item.sprite for item in items]
        for mode, run in groupby(range(len(items)), lambda at: items[at].mode):
            rows, look = list(run), self._look(cutoff)
            look = look if mode == "normal" else look.plus(ERASES=True, MODE=MODES[mode])
            draws += draws_of(self._stage, sprites, part.of(rows[0], rows[-1] + 1), program, look)
        return draws
