"""Moves layers by their depth. A flat layer moves as a whole, here; one whose depth varies, in effects/parallax.py."""

from math import log2

import numpy as np

from compositor.render.layout.flow.used import stands_for_group
from compositor.render.layout.geometry import as_matrix, is_upright, moved
from compositor.render.layout.placement import Motion, Placement
from compositor.render.layout.tree import ROOT
from compositor.scene.depth import Camera


def under_cameras(placed: Placement) -> Placement:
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
            for matrices in (placed.matrix, placed.quad):
                matrices[chosen] = as_matrix(spans) @ matrices[chosen]
            placed.zoom[chosen] *= spans[:, :2]
            placed.on_pixels[chosen] &= (spans[:, :2] == 1).all(1) & (spans[:, 2:] % 1 == 0).all(1)
    placed.on_pixels[placed.fillers] = False  # An aligned image is read with no regard to its edges.
    return placed


def _motion(placed: Placement, owner: int, camera: Camera) -> Motion:
    size, corner = np.reshape(
        (*placed.boxes.size, 0, 0) if owner == ROOT else placed.boxes.box[owner], (2, 2)
    )
    x, y = corner + size / 2
    center, shifted = moved(
        placed.space_of(owner), np.array([[x, x + camera.x], [y, y + camera.y], [1, 1]])
    ).T
    return Motion(tuple(shifted - center), tuple(center), camera.pivot, log2(camera.zoom))


def _fills_the_canvas(placed: Placement, at: int) -> bool:
    layer, quad = placed.tree.layers[at], placed.quad[at]
    if layer.kind not in ("image", "fill") or layer.warp or not is_upright(quad):
        return False
    (xs, ys), (left, top, right, bottom) = moved(quad), placed.canvas
    return bool(max(xs.min() - left, ys.min() - top, right - xs.max(), bottom - ys.max()) <= 0.5)
