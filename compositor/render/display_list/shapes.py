"""The coverage of paths, polygons, strokes and unlike corners, as a step of a prim."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.errors import blaming
from compositor.render.display_list.builder import OFFSCREEN_WORK, Node
from compositor.render.display_list.draws import Entry
from compositor.render.display_list.lists import Filter, filtered, table_of
from compositor.render.layout.contours import AnyShape, Points, contours_of, rounded_box
from compositor.render.layout.geometry import Floats, Indices, Point, as_matrix, undone
from compositor.render.layout.strokes import stroked
from compositor.scene.shapes import Path
from compositor.scene.values import LEAST
from compositor.util.rects import Rect, area_of, size_of

_LONGEST_BENT_SHAPE = 4096
# Clipper takes integers. Any two lines may cross, so its time can grow with the square of their number.
_GRID, _MOST_UNITED, _CROSSING_WORK = 2**29, 4000, 10
_TOLERANCE = 0.02
"""In output pixels."""


class _Loops(NamedTuple):
    points: Floats
    """Rows of (u, v, 1), in the box's unit square."""
    following: Indices
    """The point that each one's edge leads to."""
    work: float

    @property
    def nbytes(self) -> int:
        return 1000 + self.points.nbytes + self.following.nbytes


def to_own_box(node: Node) -> Floats:
    """From a fill's unit square, which takes in its stroke, to that of its box before any flip."""
    return as_matrix(_own_span(node))


def inside_of(node: Node, bounds: Rect) -> Entry:
    """Of a fill."""
    shape, radius = _shape_of(node), node.layer.radius

    def trace(size: Point, tolerance: float) -> list[Points]:
        return [each.points for each in contours_of(shape, radius, size, tolerance)]

    loops = _loops(node, (shape, radius), trace, isinstance(shape, Path))
    return _coverage(node, loops, _own_span(node), bounds)


def stroke_of(node: Node, bounds: Rect) -> Entry:
    shape, radius, stroke = _shape_of(node), node.layer.radius, node.layer.stroke
    assert stroke

    def trace(size: Point, tolerance: float) -> list[Points]:
        return stroked(contours_of(shape, radius, size, tolerance), stroke, tolerance)

    key = shape, radius, stroke.width, stroke.cap, stroke.join, *(stroke.dash or ())
    return _coverage(node, _loops(node, key, trace, True), _own_span(node), bounds)


def corners_of(node: Node, bounds: Rect) -> Entry:
    """Of any layer."""
    radius = node.layer.radius
    loops = _loops(node, ("rect", radius), lambda *how: [rounded_box(radius, *how).points], False)
    return _coverage(node, loops, node.placed.to_box[node.at], bounds)


def _shape_of(node: Node) -> AnyShape:
    return tuple(shape) if isinstance(shape := node.used.shape, list) else shape


def _own_span(node: Node) -> Floats:
    (width, height, *_), span = node.content.boxes.box[node.at].tolist(), node.placed.to_source[node.at]
    return np.asarray(span / (width, height, width, height))


def _loops(
    node: Node, key: Hashable, trace: Callable[[Point, float], list[Points]], may_overlap: bool
) -> _Loops:
    """They are cached, since a template's shapes mostly only move."""
    width, height = node.content.boxes.box[node.at, :2].tolist()
    spanned = abs(node.placed.to_box[node.at, :2]) * (width, height)
    zoom = float(f"{(node.content.footprints.length[node.at] / spanned).max():.2g}")

    def make() -> _Loops:
        loops, work = trace((width, height), _TOLERANCE / zoom), 0
        if may_overlap and (count := sum(map(len, loops))) <= _MOST_UNITED:
            loops, work = _united(loops), _CROSSING_WORK * count**2
        flat, counts = np.concatenate(loops), list(map(len, loops))
        following, ends = np.arange(1, len(flat) + 1), np.cumsum(counts)
        following[ends - 1] = ends - counts
        return _Loops(np.c_[flat.real / width, flat.imag / height, np.ones(len(flat))], following, work)

    with blaming(node.layer.id):
        loops: _Loops = node.content.boxes.files.library.transient.get(
            ("loops", key, width, height, zoom), make
        )
    return loops


def _united(loops: list[Points]) -> list[Points]:
    """Without overlaps, in which the kernel would count a pixel at the edge twice."""
    import pyclipper

    scale = _GRID / max(max(abs(each).max() for each in loops), LEAST)
    on_grid = [np.rint(np.c_[each.real, each.imag] * scale).astype(int).tolist() for each in loops]
    united = pyclipper.SimplifyPolygons(on_grid, pyclipper.PFT_NONZERO)
    return [np.array(each) @ np.array((1, 1j)) / scale for each in united] or loops


def _coverage(node: Node, loops: _Loops, to_box: Floats, bounds: Rect) -> Entry:
    """It is worked out in output pixels; or flat, and then read, if something bends it."""
    unit = loops.points @ as_matrix(undone(to_box.tolist())).T
    points = unit @ node.quad.T
    if bent := bool(node.layer.warp or node.layer.displace or points[:, 2].min() < 1e-3):
        length = np.ceil(node.content.footprints.length[node.at])
        width, height = length.clip(2, _LONGEST_BENT_SHAPE).astype(int).tolist()
        px, bounds = unit[:, :2] * (width, height), (0, 0, width, height)
    else:
        px = points[:, :2] / points[:, 2:]
    ends, size = px[loops.following], size_of(bounds)
    walked = np.minimum(abs(px - ends), size).sum() + len(px) * size[0] / WGSL.TILE
    node.builder.spend(OFFSCREEN_WORK + area_of(bounds) + walked + loops.work)
    params = len(px), node.builder.tree.scene.antialias == "none", 0, 0
    coverage = filtered([], [Filter("polygon", bounds, 1, params, table_of(np.hstack([px, ends])))])
    if bent:
        return Entry(WGSL.STEP_BENT_SHAPE, (*bounds[2:], 0, 0), coverage)
    return Entry(WGSL.STEP_SHAPE, (), coverage)
