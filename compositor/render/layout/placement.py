"""Puts measured boxes into output pixels, from the root down, and fits their content into them.

Output pixels count from the top left of the view, so that f32 holds them on any canvas.
"""

from functools import cached_property
from math import exp2, floor, hypot
from typing import NamedTuple

import numpy as np

from compositor.assets.cutouts.subject import Subject
from compositor.errors import InvalidInput, LimitExceeded
from compositor.messages.queries import View
from compositor.render.layout.boxes import Boxes
from compositor.render.layout.formulas import Math, Number, applied
from compositor.render.layout.geometry import (
    HAIR,
    SAME,
    UNIT_SQUARE,
    Floats,
    Point,
    as_matrix,
    as_rect,
    chained,
    is_upright,
    joined,
    nearest_whole,
    undone,
)
from compositor.render.layout.strokes import overhang_of
from compositor.render.layout.tree import ROOT
from compositor.scene.tree import places
from compositor.settings import Settings
from compositor.util.rects import Rect, area_of, size_of

_HEADROOM = 0.04
_MIRRORS = {"x": (-1, 1, 1, 0), "y": (1, -1, 0, 1), "both": (-1, -1, 1, 1)}
# How a box gets onto whole pixels. Text is not stretched, which would change its size from one place to the next.
_FREE, _MOVED, _STRETCHED = range(3)


class Motion(NamedTuple):
    """In output pixels. A point grows from the centre by zoom^(1 - depth), and moves by shift × (pivot - depth)."""

    shift: Point
    center: Point
    pivot: float
    log_zoom: float

    def at(self, depths: Floats) -> Floats:
        """A span for each depth."""
        scale = np.exp2(self.log_zoom * (1 - depths))[:, None].repeat(2, 1)
        return joined(scale, (1 - scale) * self.center + (self.pivot - depths)[:, None] * self.shift)

    def travel(self, rect: Rect) -> float:
        """The farthest that a point of a rectangle can be from where it came from, or from where it goes."""
        x, y = self.center
        radius = hypot(max(x - rect[0], rect[2] - x), max(y - rect[1], rect[3] - y)) + hypot(*self.shift)
        return hypot(*self.shift) + radius * (exp2(abs(self.log_zoom)) - 1)


class Placement:
    def __init__(self, boxes: Boxes, scale: float = 1, origin: tuple[int, int] = (0, 0)) -> None:
        self.boxes, self.tree = boxes, (tree := boxes.tree)
        self.origin = origin
        self.to_output = np.array([[scale, 0, -origin[0]], [0, scale, -origin[1]], [0, 0, 1.0]])
        is_canvas = scale == 1 and origin == (0, 0)
        self.matrix = boxes.to_parent.copy() if is_canvas else self.to_output @ boxes.to_parent
        """From the box's unit square to output pixels."""
        self.zoom = boxes.scale * scale
        """Output pixels to one pixel of an effect."""
        self.to_box = np.empty((len(tree), 4))
        self.to_source = boxes.box.copy()
        """From the content's unit square to the box's, and to the pixels of the image or the box."""
        self.to_box[:], self.to_source[boxes.images] = SAME, boxes.crop
        if flipped := tree.having("flip"):
            self.to_box[flipped] = [_MIRRORS[flip] for flip in tree.of(flipped, "flip")]
        for level in tree.levels[1:]:
            parents = tree.parents[level]
            self.matrix[level] = self.inside(parents) @ boxes.to_parent[level]
            self.zoom[level] = self.zoom[parents] * boxes.scale[level]
        if "corners" in tree.given:
            self._check_horizon()
        snaps = np.full(len(tree), _STRETCHED)
        for kind, chosen in (_MOVED, list(boxes.texts)), (_FREE, tree.having("snap") + tree.groups):
            if chosen:
                snaps[chosen] = kind
        table = applied(_snapped, self.matrix, snaps)
        self.matrix, self.on_pixels = table[:, :9].reshape(-1, 3, 3), table[:, 9] > 0
        """Whether every edge of the content lies between whole pixels."""
        self.quad = self.matrix @ as_matrix(self.to_box) if flipped else self.matrix.copy()
        """From the content's unit square to output pixels. That square is the part that shows, flipped."""
        if fitted := tree.having("fit"):
            self._fit_images(fitted)
        inks = {at: text.ink for at, text in boxes.texts.items()}
        for at in tree.having("stroke"):
            overhang, (width, height) = overhang_of(tree.layers[at]), boxes.box[at, :2].tolist()
            inks[at] = -overhang, -overhang, width + overhang, height + overhang
        if inks:
            self._fit_ink(np.array(list(inks)), list(inks.values()))
        self.motions: dict[int, Motion] = {}
        """Of the layers that a camera moves pixel by pixel."""
        self.by_camera: dict[int, Floats] = {}
        """The span by which a camera moves each of the others, as a whole."""
        self.fillers: list[int] = []
        """The layers that filled the canvas before a camera moved them. Their edge pixels go on."""

    @cached_property
    def canvas(self) -> Rect:
        corners = self.to_output[:2] @ np.array([(0, 0, 1), (*self.boxes.size, 1)]).T
        return as_rect(nearest_whole(corners).T.ravel().astype(int))

    def space_of(self, group: int) -> Floats:
        return self.to_output if group == ROOT else np.asarray(self.inside(np.array([group]))[0])

    def zoom_in(self, group: int) -> Floats:
        return self.to_output.diagonal()[:2] if group == ROOT else np.asarray(self.zoom[group])

    def inside(self, groups: np.ndarray) -> Floats:
        """From the pixels in which each group's children are placed."""
        to_unit = chained(undone(self.boxes.box[groups].T), self.to_box[groups].T)
        return np.asarray(self.matrix[groups] @ as_matrix(np.transpose(to_unit)))

    def _check_horizon(self) -> None:
        for at in np.flatnonzero((self.matrix[:, 2] @ UNIT_SQUARE).min(1) <= 1e-9):
            cause = "it reaches the horizon of the perspective that it is in"
            raise InvalidInput(cause, self.tree.layers[at].id, "corners")

    def _fit_images(self, fitted: list[int]) -> None:
        contains, chosen = np.array(self.tree.of(fitted, "fit")) == "contain", np.array(fitted)
        sizes, focus = (self.boxes.box[chosen], self.to_source[chosen]), self.tree.of(fitted, "focus")
        for n in places(type(each) is Subject for each in focus):
            focus[n] = _focus_on(focus[n], sizes[0][n], sizes[1][n])
        table = applied(_fitted, contains, *sizes, focus)
        self.to_source[chosen[~contains]] = table[~contains, 4:]
        if len(contained := chosen[contains]):
            self._narrow(contained, table[contains, :4])
            snaps = contained[self.on_pixels[contained]]
            self.to_box[snaps] = (np.linalg.inv(self.matrix[snaps]) @ self.quad[snaps])[
                :, (0, 1, 0, 1), (0, 1, 2, 2)
            ]

    def _fit_ink(self, chosen: np.ndarray, ink: list[tuple[float, float, float, float]]) -> None:
        """A text or a stroke may overflow its box. Its quad is its ink, out to the next clear output pixel."""
        table = applied(_inked, self.quad[chosen], self.boxes.box[chosen], ink)
        self._narrow(chosen, table[:, :4])
        self.to_source[chosen] = table[:, 4:]

    def _narrow(self, chosen: np.ndarray, part: Floats) -> None:
        table = applied(_narrowed, self.quad[chosen], self.to_box[chosen], part, self.on_pixels[chosen])
        self.quad[chosen], self.to_box[chosen] = table[:, :9].reshape(-1, 3, 3), table[:, 10:]


def _snapped(m: Math, matrix: Number, snap: Number) -> list[Number]:
    """An upright box with its edges on whole pixels, at least one apart. Then whether it is one."""
    snaps, entries = is_upright(matrix) & (snap != _FREE), list[Number]()
    stretches = snaps & (snap == _STRETCHED)
    is_turned = abs(matrix[0][1]) + abs(matrix[1][0]) > abs(matrix[0][0]) + abs(matrix[1][1])
    for axis, (across, down, start) in enumerate(matrix[:2]):
        length = across + down
        near, far = m.floor(start + (0.5 + HAIR)), m.floor(start + length + (0.5 + HAIR))
        whole, is_across = m.maximum(abs(far - near), 1), is_turned == axis
        signed = m.where(length < 0, -whole, whole)
        entries.append(m.where(stretches, signed * is_across, across))
        entries.append(m.where(stretches, signed - signed * is_across, down))
        entries.append(m.where(stretches & (length < 0), far + whole, m.where(snaps, near, start)))
    return [*entries, *matrix[2], snaps]


def _fitted(m: Math, contains: Number, box: Number, source: Number, focus: Number) -> list[Number]:
    """The span from the image's unit square to the box's, and from the box's to the image's pixels."""
    across, down = box[0] / source[0], box[1] / source[1]
    ratio = m.where(contains, m.minimum(across, down), m.maximum(across, down))
    across, down = ratio / across, ratio / down
    in_box = across, down, (1 - across) * focus[0], (1 - down) * focus[1]
    return [*in_box, *chained(undone(in_box), source)]


def _focus_on(subject: Subject, box: Floats, crop: Floats) -> list[float]:
    """For `cover`. The subject is in the middle if it fits. If not, its top shows, and across that its head."""
    shown = box[:2] / (box[:2] / crop[:2]).max()
    low, high = (np.reshape(subject[:4], (2, 2)) - crop[2:]).clip(0, crop[:2])
    start = (low + high - shown) / 2
    if high[0] - low[0] > shown[0]:
        start[0] = np.clip(subject.head - crop[2] - shown[0] / 2, low[0], high[0] - shown[0])
    spare = shown[1] - (high[1] - low[1])
    start[1] = min(start[1], low[1] - min(_HEADROOM * shown[1], abs(spare)))
    return list((start / np.maximum(crop[:2] - shown, HAIR)).clip(0, 1))


def _inked(m: Math, quad: Number, box: Number, ink: Number) -> list[Number]:
    """The spans from the ink's unit square to the box's, and to the box's pixels."""
    scales, offsets = [], []
    for axis in 0, 1:
        x, y = quad[0][axis], quad[1][axis]
        length = m.maximum(m.sqrt(x * x + y * y) / quad[2][2], 1e-6)
        low = m.floor(ink[axis] / box[axis] * length) - 1
        high = m.ceil(ink[2 + axis] / box[axis] * length) + 1
        scales.append((high - low) / length)
        offsets.append(low / length)
    return [*scales, *offsets, *chained((*scales, *offsets), box)]


def _narrowed(m: Math, quad: Number, to_box: Number, part: Number, on_pixels: Number) -> list[Number]:
    quad = [(a * part[0], b * part[1], a * part[2] + b * part[3] + c) for a, b, c in quad]
    return [*_snapped(m, quad, on_pixels * _STRETCHED), *chained(part, to_box)]


def output_rect(view: View, canvas: tuple[int, int], settings: Settings) -> Rect:
    """On the scaled canvas."""
    x, y, width, height = view.region or (0, 0, *canvas)
    edges = x, y, x + width, y + height
    if min(x, y) < 0 or min(width, height) <= 0 or max(edges[2] - canvas[0], edges[3] - canvas[1]) > 1e-6:
        raise InvalidInput(
            "it must be a part of the canvas, which is {} × {}".format(*canvas), field="region"
        )
    left, top, right, bottom = [floor(edge * view.scale + 0.5 + HAIR) for edge in edges]
    rect = left, top, max(right, left + 1), max(bottom, top + 1)
    if max(size_of(rect)) > settings.max_output_side:
        limit = f"a side may be {settings.max_output_side:,} (max_output_side)"
    elif area_of(rect) > settings.max_output_pixels:
        limit = f"over {settings.max_output_pixels:,} pixels (max_output_pixels)"
    else:
        return rect
    raise LimitExceeded("the output is {:,} × {:,}: {}".format(*size_of(rect), limit))
