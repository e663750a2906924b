"""Puts measured boxes into output pixels, from the root down, and fits their content into them.

Output pixels count from the top left of the view, so that f32 holds them on any canvas.
"""

from functools import cached_property
from math import exp2, floor, hypot
from typing import NamedTuple

import numpy as np

from compositor.errors import InvalidInput, LimitExceeded
from compositor.messages.queries import View
from compositor.render.layout.boxes import Boxes
from compositor.render.layout.geometry import (
    HAIR,
    SAME,
    UNIT_SQUARE,
    Floats,
    Point,
    as_matrix,
    as_rect,
    as_span,
    chained,
    is_upright,
    joined,
    nearest_whole,
    snapped,
    undone,
)
from compositor.render.layout.tree import ROOT
from compositor.settings import Settings
from compositor.util.rects import Rect, area_of, size_of

_MIRRORS = {"x": (-1, 1, 1, 0), "y": (1, -1, 0, 1), "both": (-1, -1, 1, 1)}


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
        self.on_pixels = self._snap()
        """Whether every edge of the content lies between whole pixels."""
        self.quad = self.matrix @ as_matrix(self.to_box) if flipped else self.matrix.copy()
        """From the content's unit square to output pixels. That square is the part that shows, flipped."""
        if fitted := tree.having("fit"):
            self._fit_images(fitted)
        if boxes.texts:
            self._fit_ink(list(boxes.texts))
        self.motions: dict[int, Motion] = {}
        """Of the layers that a camera moves pixel by pixel."""
        self.by_camera: dict[int, Floats] = {}
        """The span by which a camera moves each of the others, as a whole."""
        self.fillers: list[int] = []
        """The layers that filled the canvas before a camera moved them. Their edge pixels go on."""

    @cached_property
    def canvas(self) -> Rect:
        width, height = self.boxes.size
        return as_rect(
            nearest_whole(self.to_output[:2] @ [[0, width], [0, height], [1, 1]]).T.ravel().astype(int)
        )

    def space_of(self, group: int) -> Floats:
        return self.to_output if group == ROOT else np.asarray(self.inside(np.array([group]))[0])

    def zoom_in(self, group: int) -> Floats:
        return self.to_output.diagonal()[:2] if group == ROOT else np.asarray(self.zoom[group])

    def inside(self, groups: np.ndarray) -> Floats:
        """From the pixels in which each group's children are placed."""
        to_unit = as_matrix(chained(undone(self.boxes.box[groups]), self.to_box[groups]))
        return np.asarray(self.matrix[groups] @ to_unit)

    def _check_horizon(self) -> None:
        for at in np.flatnonzero((self.matrix[:, 2] @ UNIT_SQUARE).min(1) <= 1e-9):
            cause = "it reaches the horizon of the perspective that it is in"
            raise InvalidInput(cause, self.tree.layers[at].id, "corners")

    def _snap(self) -> np.ndarray:
        snaps = is_upright(self.matrix)
        if others := [*self.tree.having("snap"), *self.tree.children.keys() - {ROOT}]:
            snaps[others] = False
        # Text is moved but not stretched, which would change its size from one place to the next.
        texts = [at for at in self.boxes.texts if snaps[at]]
        moved = self.matrix[texts] if texts else None
        self.matrix[snaps] = snapped(self.matrix[snaps])
        if moved is not None:
            moved[:, :2, 2] = nearest_whole(moved[:, :2, 2])
            self.matrix[texts] = moved
        return snaps

    def _fit_images(self, fitted: list[int]) -> None:
        contains, chosen = np.array(self.tree.of(fitted, "fit")) == "contain", np.array(fitted)
        ratios = self.boxes.box[chosen, :2] / self.to_source[chosen, :2]
        share = np.where(contains, ratios.min(1), ratios.max(1))[:, None] / ratios
        image_in_box = joined(share, (1 - share) * self.tree.of(fitted, "focus"))
        covering, contained = chosen[~contains], chosen[contains]
        self.to_source[covering] = chained(undone(image_in_box[~contains]), self.to_source[covering])
        if len(contained):
            self._narrow(contained, image_in_box[contains])
            snaps = contained[self.on_pixels[contained]]
            self.to_box[snaps] = as_span(np.linalg.inv(self.matrix[snaps]) @ self.quad[snaps])

    def _fit_ink(self, texts: list[int]) -> None:
        """Text may overflow its box. Its quad is its ink, out to the next clear output pixel."""
        quad, box = self.quad[texts], self.boxes.box[texts]
        length = np.maximum(np.hypot(quad[:, 0, :2], quad[:, 1, :2]) / quad[:, 2, 2:], 1e-6)
        ink = np.array([self.boxes.texts[at].ink for at in texts])
        low = np.floor(ink[:, :2] / box[:, :2] * length) - 1
        high = np.ceil(ink[:, 2:] / box[:, :2] * length) + 1
        part = joined((high - low) / length, low / length)
        self._narrow(np.array(texts), part)
        self.to_source[texts] = chained(part, box)

    def _narrow(self, chosen: np.ndarray, part: Floats) -> None:
        self.quad[chosen] = self.quad[chosen] @ as_matrix(part)
        self.to_box[chosen] = chained(part, self.to_box[chosen])
        snaps = chosen[self.on_pixels[chosen]]
        self.quad[snaps] = snapped(self.quad[snaps])


def output_rect(view: View, canvas: tuple[int, int], settings: Settings) -> Rect:
    """On the scaled canvas."""
    x, y, width, height = view.region or (0, 0, *canvas)
    if (
        min(x, y) < 0
        or min(width, height) <= 0
        or x + width > canvas[0] + 1e-6
        or y + height > canvas[1] + 1e-6
    ):
        raise InvalidInput(
            f"it must be a part of the canvas, which is {canvas[0]} × {canvas[1]}", field="region"
        )
    left, top, right, bottom = (
        floor(edge * view.scale + 0.5 + HAIR) for edge in (x, y, x + width, y + height)
    )
    rect = left, top, max(right, left + 1), max(bottom, top + 1)
    if max(size_of(rect)) > settings.max_output_side:
        limit = f"a side may be {settings.max_output_side:,} (max_output_side)"
    elif area_of(rect) > settings.max_output_pixels:
        limit = f"over {settings.max_output_pixels:,} pixels (max_output_pixels)"
    else:
        return rect
    raise LimitExceeded("the output is {:,} × {:,}: {}".format(*size_of(rect), limit))
