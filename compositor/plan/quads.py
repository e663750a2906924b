"""Cuts sprites into quads: opaque ones that need no blending, mixed ones that do, and none where they are clear."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.plan.geometry import Rect, corners_of, size_of
from compositor.plan.shapes import Floats, Shapes
from compositor.plan.sprite import Sprite
from compositor.plan.steps import QUAD, Quads, to_clip_space

Rows = NDArray[np.intp]

_ENDLESS = 1e30
# An opaque cell's edges and those of its part inside `inner`, as (x0, y0, x1, y1, … y3), and the strips between.
_STRIPS = [[0, 1, 6, 3], [0, 5, 6, 7], [0, 3, 2, 5], [4, 3, 6, 5]]


class Cut(NamedTuple):
    """Quads in the order of their sprites."""

    quads: Quads
    owner: Rows

    def of(self, first: int, end: int) -> "Cut":
        """Those of a run of sprites."""
        start, stop = self.owner.searchsorted((first, end)).tolist()
        return Cut(self.quads[start:stop], self.owner[start:stop])


def blanks(sprites: Sequence[Sprite], rect: Rect) -> Quads:
    """A quad for each sprite, with all but its corners. Its z is its rank."""
    table = np.array(
        [(*s.frame, *s.bounds[:2], *s.to_texel, *s.color, s.opacity, s.number, s.depth) for s in sprites],
        np.float64,
    )
    frames, pivots = table[:, :9].reshape(-1, 3, 3), table[:, 9:11]
    frames[:, :2] -= pivots[..., None] * frames[:, 2:]
    to_unit = np.linalg.inv(frames)
    quads = np.zeros(len(sprites), QUAD)
    quads["to_unit"][..., :3] = to_unit
    quads["to_unit"][:, :2, 3] = 1 / np.maximum(np.hypot(to_unit[:, :2, 0], to_unit[:, :2, 1]), 1e-30)
    quads["to_unit"][:, 2, 3] = table[:, 19]
    quads["pivot"], quads["shift"] = pivots, rect[:2]
    quads["to_texel"], quads["color"] = table[:, 11:15], table[:, 15:19]
    quads["cell"] = -_ENDLESS, -_ENDLESS, _ENDLESS, _ENDLESS
    quads["z"] = np.arange(len(sprites), 0, -1) / (len(sprites) + 1)
    quads["number"], quads["depth"][:, 0] = table[:, 20], table[:, 21]
    return quads


def cut(shapes: Shapes, rect: Rect) -> tuple[Cut, Cut]:
    """The opaque quads and the mixed ones."""
    owner, cells, opaque = _cells(shapes)
    # Both sides of an inner edge reach a hair across it, and the shader gives each pixel to one of them.
    at_edge, reach = cells == (0, 0, 1, 1), np.tile(shapes.overlap, 2).take(owner, 0)
    drawn = cells + (reach + at_edge * np.tile(shapes.rim, 2).take(owner, 0)) * (-1, -1, 1, 1)
    view = _view_of(shapes, rect).take(owner, 0)
    drawn = drawn.clip(view[:, [0, 1, 0, 1]], view[:, [2, 3, 2, 3]])
    wanted = (
        (drawn[:, 0] < drawn[:, 2])
        & (drawn[:, 1] < drawn[:, 3])
        & (cells[:, 0] < cells[:, 2])
        & (cells[:, 1] < cells[:, 3])
    )
    meshed = [at for at, sprite in enumerate(shapes.sprites) if sprite.mesh]
    if meshed:
        wanted &= ~np.isin(owner, meshed)
    rows = np.flatnonzero(wanted)
    rows = rows[np.argsort(owner[rows] - opaque[rows] * len(shapes.sprites), kind="stable")]
    owner, count = owner[rows], int(np.count_nonzero(opaque[rows]))

    heads = blanks(shapes.sprites, rect)
    quads = heads.take(owner)
    quads["cell"] = np.where(at_edge, (-_ENDLESS, -_ENDLESS, _ENDLESS, _ENDLESS), cells).take(rows, 0)
    quads["corners"] = _corners(shapes.matrix, owner, drawn.take(rows, 0), rect)
    mixed = Cut(quads[count:], owner[count:])
    return Cut(quads[:count], owner[:count]), _with_meshes(
        mixed, shapes.sprites, meshed, heads, rect
    ) if meshed else mixed


def _cells(shapes: Shapes) -> tuple[Rows, Floats, NDArray[np.bool_]]:
    """In the unit square. Where an opaque cell meets a soft edge, a strip of it is mixed."""
    owner = np.repeat(np.arange(len(shapes.cells)), [len(cells.rects) for cells in shapes.cells])
    rects = np.concatenate([cells.rects for cells in shapes.cells])
    span = np.tile(shapes.from_cells, 2).take(owner, 0)
    ends = (rects[:, :4] * span[:, 0] + span[:, 1]).clip(0, 1)
    low, high = np.minimum(ends[:, :2], ends[:, 2:]), np.maximum(ends[:, :2], ends[:, 2:])
    cells, opaque = np.hstack([low, high]), (rects[:, 4] > 0) & shapes.solid.take(owner)

    rows = np.flatnonzero(opaque)
    low, high, inner = low.take(rows, 0), high.take(rows, 0), shapes.inner.take(owner[rows], 0)
    start = inner[:, 0].clip(low, high)
    edges = np.hstack([low, start, inner[:, 1].clip(start, high), high])
    rimmed = (edges[:, 2:6] != cells[rows]).any(1)
    cells[rows] = edges[:, 2:6]
    strips = edges[rimmed][:, _STRIPS].reshape(-1, 4)
    owner = np.concatenate([owner, owner[rows[rimmed]].repeat(len(_STRIPS))])
    return owner, np.vstack([cells, strips]), np.concatenate([opaque, np.zeros(len(strips), bool)])


def _view_of(shapes: Shapes, rect: Rect) -> Floats:
    """The target's bounds in each unit square. Cut to them, even a huge sprite has corners that f32 can hold."""
    left, top, right, bottom = rect
    points = (
        shapes.inverse
        @ np.array([(*corner, 1) for corner in corners_of((left - 1, top - 1, right + 1, bottom + 1))]).T
    )
    in_front = points[:, 2].min(1, keepdims=True) > 1e-12
    unit = points[:, :2] / np.maximum(points[:, 2:], 1e-12)
    return np.where(
        in_front, np.hstack([unit.min(2), unit.max(2)]), (-_ENDLESS, -_ENDLESS, _ENDLESS, _ENDLESS)
    )


def _corners(matrices: Floats, owner: Rows, rects: Floats, target: Rect) -> Floats:
    width, height = size_of(target)
    x, y = to_clip_space(np.zeros(2), target)
    to_clip = np.array([[2 / width, 0, x], [0, -2 / height, y], [0, 0, 1]]) @ matrices
    # With the quads along the last axis, NumPy's inner loops are long.
    a, b, c = to_clip.transpose(2, 1, 0).take(owner, 2)[:, :, None]
    u, v = np.ascontiguousarray(rects.T)[[[0, 2, 0, 2], [1, 1, 3, 3]]]
    points = a * u + b * v + c
    corners: Floats = (points[:2] / points[2]).T
    return corners


def _with_meshes(mixed: Cut, sprites: Sequence[Sprite], meshed: list[int], heads: Quads, rect: Rect) -> Cut:
    """A triangle is a quad with its last corner twice."""
    parts = [mixed]
    for at in meshed:
        mesh = sprites[at].mesh
        assert mesh
        owner = np.full(len(mesh.px), at)
        quads = heads.take(owner)
        quads["corners"] = to_clip_space(mesh.px[:, [0, 1, 2, 2]], rect)
        quads["to_unit"][..., :2] = mesh.to_unit[..., :2]
        quads["to_unit"][..., 2] = mesh.to_unit @ (*sprites[at].bounds[:2], 1)
        parts.append(Cut(quads, owner))
    quads, owner = (
        np.concatenate([part.quads for part in parts]),
        np.concatenate([part.owner for part in parts]),
    )
    order = np.argsort(owner, kind="stable")
    return Cut(quads[order], owner[order])
