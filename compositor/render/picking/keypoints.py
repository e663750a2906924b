"""Where a layer's keypoints land in the picture, and whether they can be seen there."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Texels, Words
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import WHITE, Draw
from compositor.render.display_list.lists import DisplayList
from compositor.render.effects import displace, parallax
from compositor.render.layout.geometry import Flags, Floats, as_rect, extent_of, moved, pixels_under
from compositor.render.layout.warp import Mesh
from compositor.render.painting.painter import Painter
from compositor.render.picking.excerpt import Excerpt
from compositor.util.rects import Rect, area_of, grown, overlap, size_of, window
from compositor.util.runs import touch

# In pixels: how far a point may be from the nearest that a map leaves, or from its object's mask.
_NEAR = 2
_ON_THE_EDGE = 1e-6
_Move = Callable[[Node, Draw, Rect], Draw | None]
_Runs = NDArray[np.int32]


class Landed(NamedTuple):
    points: dict[str, tuple[float, float, bool]]
    """Those that are in the picture, each with whether it is hidden."""
    is_mirrored: bool


class Keypoints:
    def __init__(self, excerpt: Excerpt) -> None:
        self._excerpt, self._in_view = excerpt, (in_view := excerpt.in_view)
        self._tree, self._builder = in_view.boxes.tree, in_view.painter().builder

    def of(self, at: int, visible: _Runs, whole: _Runs) -> Landed:
        """With the runs of its masks."""
        node, (width, height) = self._builder.node(at), self._in_view.rect[2:]
        given, to_source = node.layer.keypoints or {}, node.placed.to_source[at]
        unit = (np.reshape(list(given.values()), (-1, 2)) - to_source[2:]) / to_source[:2]
        homogeneous = np.vstack([unit.T, np.ones(len(unit))])
        kept = node.quad[2] @ homogeneous > 1e-9  # Beyond the horizon, a point is nowhere.
        if node.layer.image is not None:
            kept &= (abs(unit - 0.5) <= 0.5 + _ON_THE_EDGE).all(1)
        points, turn = np.zeros(unit.shape), np.linalg.det(node.quad)
        points[kept] = moved(node.quad, homogeneous[:, kept]).T
        if mesh := node.content.footprints.meshes.get(at):
            points, turn = _warped(mesh, unit), (1 / np.linalg.det(mesh.to_unit)).sum()
        lost = np.zeros(len(points), bool)
        for mover, move, margin in self._moves(node):
            lost |= self._follow(mover, move, margin, points)
        points = points.round(3) + 0.0
        (inside,) = (kept & (points >= 0).all(1) & (points <= (width, height)).all(1)).nonzero()
        pixels = np.minimum(points[inside].astype(int), (width - 1, height - 1))
        hidden = ~touch(visible, *pixels.T)
        for n in (hidden & ~touch(whole, *pixels.T)).nonzero()[0]:
            hidden[n] = self._is_covered(node, pixels[n, 0], pixels[n, 1], whole)
        names, flags = [*given], (hidden | lost[inside]).tolist()
        found = zip(inside.tolist(), points[inside].tolist(), flags, strict=True)
        return Landed({names[n]: (x, y, is_hidden) for n, (x, y), is_hidden in found}, bool(turn < 0))

    def _moves(self, node: Node) -> Iterator[tuple[Node, _Move, float]]:
        """What moves it pixel by pixel, in turn."""
        for each in node, *reversed(node.groups):
            if each.layer.is_displaced:
                yield each, displace.pushed, displace.margin_of(each)
            if (base := self._builder.node(self._tree.bases.get(each.at, each.at))).motion:
                yield base, parallax.moved, parallax.margin_of(base) / 2

    def _follow(self, mover: Node, move: _Move, margin: float, points: Floats) -> Flags:
        """Takes each point to the pixel that shows it, and says which points no pixel shows.

        A map tells where a pixel comes from, and not where it goes. So the pixels around are drawn, and searched.
        """
        lost = np.zeros(len(points), bool)
        around = as_rect(pixels_under(extent_of(points.T), margin + 1))
        if not (rect := overlap(around, grown(self._in_view.rect, margin))):
            return lost

        def plan(painter: Painter, part: Rect) -> DisplayList:
            node = painter.builder.node(mover.at)
            draw = move(node, node.edgeless(part, WGSL.PAINT_SOLID, color=WHITE, number=1), part)
            return painter.builder.hits([draw] if draw else [], part, WGSL.RECORD_HIT)

        hits = self._excerpt.draw(plan, Texels.empty(rect, 1, 4)).words
        units = hits.view(np.float32).reshape(*size_of(rect)[::-1], 4)[..., 2:]
        to_output = np.linalg.inv(mover.content.footprints.to_unit[mover.at])
        for n, point in enumerate(points):
            if not (near := overlap(as_rect(pixels_under(np.tile(point, 2), margin + 1)), rect)):
                continue
            self._builder.spend(area_of(near))
            unit = units[window(near, rect)].reshape(-1, 2).T
            sources = moved(to_output, np.vstack([unit, np.ones(unit.shape[1])]))
            misses = point[:, None] - sources
            best = int(np.square(misses).sum(0).argmin())
            lost[n] = np.hypot(*misses[:, best]) > _NEAR
            row, column = divmod(best, size_of(near)[0])
            point[:] = misses[:, best].clip(-1, 1) * ~lost[n] + (near[0] + column + 0.5, near[1] + row + 0.5)
        return lost

    def _is_covered(self, node: Node, x: int, y: int, whole: _Runs) -> bool:
        """For a point beside its object, or in a hole. It is as near as the object, unless that is cut away."""
        layers = [each.layer for each in (*node.groups, node)]
        is_cut = any(each.mask or each.clipped_to for each in layers) or any(
            each.radius for each in layers[:-1]
        )
        if (is_cut or not whole.size) and not _is_near(whole, x, y):
            return True
        number = self._owners.item(y, x)
        return bool(number) and self._is_in_front(self._tree.leaves[number - 1], node.at)

    @cached_property
    def _owners(self) -> Words:
        return self._excerpt.hit_map(WGSL.RECORD_NUMBER)

    def _is_in_front(self, one: int, other: int) -> bool:
        """A depth that varies counts by the middle of its range."""
        tree = self._tree

        def place(at: int) -> tuple[float, int, bool, int]:
            base, is_listed = tree.bases.get(at, at), tree.fields_of(int(tree.parents[at])).order == "listed"
            return 0 if is_listed else -sum(tree.layers[base].depth_range), base, at != base, at

        return [*map(place, (*tree.groups_of(one), one))] > [*map(place, (*tree.groups_of(other), other))]


def _is_near(runs: _Runs, x: int, y: int) -> bool:
    columns, tops, bottoms = runs
    return bool(((abs(columns - x) <= _NEAR) & (tops <= y + _NEAR) & (bottoms > y - _NEAR)).any())


def _warped(mesh: Mesh, unit: Floats) -> Floats:
    """By the triangle that each point is deepest in, or least far out of."""
    low, high = mesh.unit.min(1), mesh.unit.max(1)
    to_weights = np.linalg.inv(np.concatenate([mesh.unit, np.ones((len(low), 3, 1))], 2))
    points = []
    for point in unit:
        outside = np.maximum(np.maximum(low - point, point - high), 0).sum(1)
        (near,) = (outside <= outside.min() + 1e-9).nonzero()
        weights = np.append(point, 1) @ to_weights[near]
        best = weights.min(1).argmax()
        points.append(weights[best] @ mesh.px[near[best]])
    return np.reshape(points, (-1, 2))
