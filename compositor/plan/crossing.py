"""Layers whose depths cross, blended in the true order at every pixel.

The area is cut into tiles. Each layer is drawn unblended, with its depth, into a slot for every tile that it
touches. A second shader sorts a pixel's slots and blends the farthest eight, and is run again until none is
left. So there is no cap on layers, and the cost follows how many overlap in each tile.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from compositor.plan.blending import EXACTING, MODES, mode_bits
from compositor.plan.canvas import Canvas, Item
from compositor.plan.depth import varies
from compositor.plan.draws import draws_of
from compositor.plan.geometry import area_of, union
from compositor.plan.grid import Rows
from compositor.plan.nodes import Node
from compositor.plan.quads import Cut, blanks
from compositor.plan.sprite import Look, Paint, edgeless
from compositor.plan.stage import Stage
from compositor.plan.steps import Draw, Oversized, Pass, Program, Quads, Surface, covering

# Twins: TILE and MOST_BATCH in wgsl/interleave.wgsl.
TILE = 32
_BATCH = 8
_MOST_SLOTS = 8192
_SLOTS_ACROSS = 64


class Key(NamedTuple):
    """A place in the order: just before the sheet of this index, at this depth."""

    depth: float
    sheet: int


FIRST, LAST = Key(2, 0), Key(-0.5, 0)


def clusters(nodes: Sequence[Node]) -> Iterator[list[Node]]:
    """From far to near, each in list order. Only layers of one cluster can change places."""
    ranges = [node.layer.depth_range for node in nodes]
    members: list[int] = []
    nearest = 2.0
    for at in sorted(range(len(nodes)), key=lambda at: -ranges[at][1]):
        if members and ranges[at][1] < nearest:
            yield [nodes[member] for member in sorted(members)]
            members = []
        members.append(at)
        nearest = min(nearest, ranges[at][0])
    yield [nodes[member] for member in sorted(members)]


def cross(nodes: Sequence[Node]) -> bool:
    return len(nodes) > 1 and any(map(varies, nodes))


class Crossing:
    """`sheets` are in list order, each at its depth. With `behind`, only what lies behind that one is blended."""

    def __init__(self, stage: Stage, sheets: Sequence[Item], behind: int | None = None) -> None:
        self._stage, self._sheets, self._behind = stage, sheets, behind
        self._bounds = left, top, right, bottom = union(sheet.sprite.bounds for sheet in sheets)
        spans = (np.array([sheet.sprite.bounds for sheet in sheets]) - (left, top, left + 1, top + 1)) // TILE
        count = int((spans[:, 2:] - spans[:, :2] + 1).prod(1).sum())
        across = min(count, _SLOTS_ACROSS, stage.max_side // TILE)
        if count > _MOST_SLOTS and area_of(self._bounds) > TILE**2:
            raise Oversized
        columns = (right - left - 1) // TILE + 1
        tiles = [
            (np.arange(y0, y1 + 1)[:, None] * columns + np.arange(x0, x1 + 1)).ravel()
            for x0, y0, x1, y1 in spans
        ]
        owner, tile = np.repeat(np.arange(len(sheets)), list(map(len, tiles))), np.concatenate(tiles)

        # A tile's slots are consecutive and in list order, so a slot's number settles a tie in depth.
        order = np.argsort(tile, kind="stable")
        slot = np.empty(count, np.intp)
        slot[order] = np.arange(count)
        self._places = (tile * (len(sheets) + 1) + owner)[order]
        self._tiles, self._first, self._count = np.unique(tile[order], return_index=True, return_counts=True)
        corner = np.stack([self._tiles % columns, self._tiles // columns], 1) * TILE + (left, top)
        self._rects = np.hstack([corner, np.minimum(corner + TILE, (right, bottom))])

        self._slots = Surface((0, 0, across * TILE, -(-count // across) * TILE), "rgba32uint")
        in_slots = np.stack([slot % across, slot // across], 1) * TILE
        quads = blanks(stage, [sheet.sprite for sheet in sheets], self._bounds).take(owner)
        quads["corners"] = covering(np.hstack([in_slots, in_slots + TILE]), self._slots.rect)["corners"]
        quads["shift"] = corner[self._tiles.searchsorted(tile)] - in_slots
        self._store(Cut(quads, owner))
        stage.spend(TILE**2 * float((self._count * (3 + self._count / _BATCH)).sum()))

    def between(self, start: Key, end: Key) -> Item:
        sprite, roundings = edgeless(Paint.SOLID, self._bounds), -(-int(self._count.max()) // _BATCH)
        exacting = any(sheet.mode in EXACTING for sheet in self._sheets)
        return Item(sprite, paint=partial(self._blend, start, end), roundings=roundings, exacting=exacting)

    def _store(self, slots: Cut) -> None:
        sprites, draws = [sheet.sprite for sheet in self._sheets], []
        for at, sheet in enumerate(self._sheets):
            draws += draws_of(
                self._stage,
                sprites,
                slots.of(at, at + 1),
                Program("sheet"),
                Look({"MODE": MODES[sheet.mode]}),
            )
        self._slots.steps.append(Pass(self._slots, [*draws]))

    def _blend(self, start: Key, end: Key, canvas: Canvas) -> None:
        most = int(self._count.max())
        switches = {
            "BATCH": min(_BATCH, 1 << (most - 1).bit_length()),
            "BEHIND_ONE": self._behind is not None,
            "USED_MODES": mode_bits(sheet.mode for sheet in self._sheets),
        }
        inputs: dict[str, Surface] = {"data": self._slots}
        for done in range(0, most, _BATCH):
            switches["RESUMED"] = done > 0
            behind = canvas.reading(canvas.snapshot(self._bounds))
            program = Program("interleave", switches=(*switches.items(), *behind.switches.items()))
            canvas.add(
                [
                    Draw(
                        program,
                        self._quads(start, end, done, canvas.surface),
                        {**inputs, **behind.inputs},
                        self._params,
                    )
                ]
            )
            if done + _BATCH < most:
                frontier = Surface(self._bounds, "rg32uint")
                advance = Program("interleave", "advance", tuple(switches.items()))
                quads = self._quads(start, end, done + _BATCH, frontier)
                frontier.steps.append(Pass(frontier, [Draw(advance, quads, inputs, self._params)]))
                inputs = {**inputs, "frontier": frontier}

    @property
    def _params(self) -> dict[str, tuple[float, ...]]:
        return {"extra": (self._slots.rect[2] // TILE,)}

    def _quads(self, start: Key, end: Key, done: int, target: Surface) -> Quads:
        """One for each tile that has more than `done` slots."""
        quads = covering(self._rects, target.rect)
        quads["pivot"] = self._rects[:, :2]
        quads["bounds"][:, 0], quads["bounds"][:, 1] = self._first, self._count
        quads["bounds"][:, 2] = self._slots_of(self._behind or 0)
        for column, key in ((0, start), (2, end)):
            quads["to_texel"][:, column], quads["to_texel"][:, column + 1] = (
                key.depth,
                self._slots_of(key.sheet),
            )
        return quads[self._count > done]

    def _slots_of(self, sheet: int) -> Rows:
        """In each tile, the slot of that sheet or of the next one that it has."""
        slots: Rows = self._places.searchsorted(self._tiles * (len(self._sheets) + 1) + sheet)
        return slots
