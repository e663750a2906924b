"""Where each layer lies, as `layout()` tells it."""

from typing import Any

import numpy as np

from compositor.messages.queries import Layout, PlacedLayer
from compositor.render.layout.boxes import Boxes
from compositor.render.layout.camera import under_cameras
from compositor.render.layout.flow.used import stands_for_group
from compositor.render.layout.geometry import IDENTITY, as_matrix, moved
from compositor.render.layout.placement import Placement


def _of_text(boxes: Boxes, at: int) -> dict[str, Any]:
    if not ((text := boxes.texts.get(at)) and text.lines):
        return {}
    return {"font_size": text.size, "lines": text.lines, "truncated": text.is_truncated}


def layout_of(boxes: Boxes) -> Layout:
    tree, placed = boxes.tree, under_cameras(Placement(boxes))
    origins = np.tile(IDENTITY, (len(tree), 1, 1))
    for level in tree.levels[1:]:
        origins[level] = placed.inside(tree.parents[level])
    for at, span in placed.by_camera.items():
        origins[at] = as_matrix(span) @ origins[at]
    corners = moved(placed.matrix).swapaxes(1, 2).tolist()
    numbers = dict(tree.leaf_numbers)
    backgrounds = {at for at in tree.having("fill") if stands_for_group(tree.layers[at])}
    numbers |= {int(tree.parents[at]): numbers[at] for at in backgrounds}
    layers = [
        PlacedLayer(
            id=tree.layers[at].name,
            groups=tree.of(tree.groups_of(at), "id"),
            number=numbers.get(at),
            width=boxes.box[at, 0],
            height=boxes.box[at, 1],
            corners=corners[at],
            origin=origins[at].ravel().tolist(),
            **_of_text(boxes, at),
        )
        for at in tree.inside()
        if at not in backgrounds
    ]
    return Layout(width=boxes.size[0], height=boxes.size[1], layers=layers)
