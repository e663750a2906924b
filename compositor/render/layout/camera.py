"""Moves layers by their depth. A flat layer moves as a whole, here; one whose depth varies, in effects/parallax.py."""

from math import exp2, hypot, log2
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from compositor.render.layout.flow import stands_for_group
from compositor.render.layout.geometry import Floats, Point, as_matrix, is_upright, joined, moved
from compositor.render.layout.tree import ROOT
from compositor.scene.depth import Camera
from compositor.util.rects import Rect

if TYPE_CHECKING:
    from compositor.render.layout.placement import Placement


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


def move_by_cameras(placed: "Placement") -> None:
    """From the outermost. Layers are snapped first, so a camera that barely moves barely changes the picture."""
    tree = placed.tree
    for owner in tree.owners("camera"):
        camera = tree.fields_of(owner).camera
        if camera is None or (camera.x, camera.y, camera.zoom) == (0, 0, 1):
            continue
        motion, flat = _motion(placed, owner, camera), list[tuple[int, float]]()
        for at in tree.children[owner]:
            base = tree.layers[tree.bases.get(at, at)]
            own = [at, *tree.inside(at)] if at in tree.children else [at]
            if stands_for_group(base):
                continue
            placed.fillers += [each for each in own if _fills_the_canvas(placed, each)]
            if isinstance(base.depth, float | int):
                flat += ((each, base.depth) for each in own)
            elif base is tree.layers[at]:
                placed.motions[at], placed.on_pixels[at] = motion, False
        if flat:
            chosen, depths = map(np.array, zip(*flat, strict=True))
            spans = motion.at(depths)
            placed.by_camera |= {
                at: span for (at, _), span in zip(flat, spans, strict=True) if at in tree.children[owner]
            }
            for matrices in (placed.matrix, placed.frame):
                matrices[chosen] = as_matrix(spans) @ matrices[chosen]
            placed.zoom[chosen] *= spans[:, :2]
            placed.on_pixels[chosen] &= (spans[:, :2] == 1).all(1) & (spans[:, 2:] % 1 == 0).all(1)
    placed.on_pixels[placed.fillers] = False  # An aligned image is read with no regard to its edges.


def _motion(placed: "Placement", owner: int, camera: Camera) -> Motion:
    size, corner = np.reshape(
        (*placed.boxes.size, 0, 0) if owner == ROOT else placed.boxes.box[owner], (2, 2)
    )
    x, y = corner + size / 2
    center, shifted = moved(
        placed.space_of(owner), np.array([[x, x + camera.x], [y, y + camera.y], [1, 1]])
    ).T
    return Motion(tuple(shifted - center), tuple(center), camera.pivot, log2(camera.zoom))


def _fills_the_canvas(placed: "Placement", at: int) -> bool:
    layer, frame = placed.tree.layers[at], placed.frame[at : at + 1]
    if layer.kind not in ("image", "fill") or layer.warp or not is_upright(frame)[0]:
        return False
    (xs, ys), (left, top, right, bottom) = moved(frame[0]), placed.canvas
    return bool(max(xs.min() - left, ys.min() - top, right - xs.max(), bottom - ys.max()) <= 0.5)
