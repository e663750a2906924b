"""The model's answers: colour, ids, depth and picks."""

from dataclasses import dataclass

import numpy as np

from tests.reference.optics import move_flat_layers
from tests.reference.painter import NEAR_THRESHOLD, Painter
from tests.reference.placement import box, move, place, stretch, walk, whole
from tests.reference.stage import Stage

SPREADING = {"blur", "motion_blur", "shadow", "outline", "reflection", "styles", "lens"}
MARGIN = 32


@dataclass
class Picture:
    rgba: np.ndarray
    """Premultiplied sRGB, from 0 to 255."""
    doubt: np.ndarray
    ids: np.ndarray
    depth: np.ndarray
    ids_doubt: np.ndarray
    stack_doubt: np.ndarray
    marks: list
    threshold: float
    margin: int

    def stack(self, x, y):
        """Every hit at a pixel, nearest first."""
        at = y + self.margin, x + self.margin
        return [
            {
                "layer": mark.node.get("id"),
                "groups": [group.get("id") for group in mark.node.groups],
                "depth": mark.depth[at],
                "alpha": mark.alpha[at],
                "u": mark.source_px[at][0],
                "v": mark.source_px[at][1],
            }
            for mark in reversed(self.marks)
            if mark.alpha[at] >= self.threshold
        ]


def render(scene, scale=1, region=None, threshold=0.1, exact_edges=False):
    """With `exact_edges`, the straight edges of boxes are not excused."""
    if "width" in scene:
        canvas = np.array([scene["width"], scene["height"]])
    else:
        canvas = whole(box(next(layer for layer in scene["layers"] if "image" in layer), None)[1])
    low, size = np.reshape(region or (0, 0, *canvas), (2, 2))
    origin = whole(low * scale)
    size = (whole((low + size) * scale) - origin).astype(int)

    to_output = move(*-origin) @ stretch(scale, scale)
    roots = place(scene["layers"], to_output, canvas, np.full(2, float(scale)))
    move_flat_layers(scene, roots, to_output, canvas / 2)
    nodes = list(walk(roots))
    for number, node in enumerate(nodes, 1):
        node.layer = {"id": f"layer-{number}"} | node.layer
    margin = int(MARGIN * scale) * any(SPREADING & {*scene, *node.layer} for node in nodes)
    stage = Stage(scene, nodes, scale, size, margin, exact_edges, (-origin, whole(canvas * scale) - origin))
    painter = Painter(stage, roots, threshold, lambda points: (points + origin) / scale)
    sheet = painter.stack(roots, scene.get("order"), stage.blank(scene.get("background", "transparent")))

    leaves = [node for node in nodes if "layers" not in node.layer]
    ids, depth = np.zeros(sheet.doubt.shape, int), np.ones(sheet.doubt.shape)
    ids_doubt = stack_doubt = stage.nowhere
    for mark in sheet.marks:
        hit = mark.alpha >= threshold
        doubt = mark.doubt | (abs(mark.alpha - threshold) < NEAR_THRESHOLD)
        ids_doubt, stack_doubt = (ids_doubt & ~hit) | doubt, stack_doubt | doubt
        if hit.any():
            ids[hit], depth[hit] = leaves.index(mark.node) + 1, mark.depth[hit]

    shown = np.s_[margin : margin + size[1], margin : margin + size[0]]
    planes = stage.to_srgb(sheet.rgba) * 255, sheet.doubt, ids, depth, ids_doubt, stack_doubt
    return Picture(*(plane[shown] for plane in planes), sheet.marks, threshold, margin)
