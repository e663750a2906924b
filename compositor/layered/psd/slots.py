"""A smart object as an image layer that shows its original, so that any other image can take its place."""

from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray
from psd_tools.constants import Tag

from compositor.layered.draft import Fields
from compositor.layered.psd.descriptors import Descriptor, as_data, block
from compositor.layered.psd.document import Subject
from compositor.layered.psd.filters import blur_of
from compositor.layered.psd.originals import original_of
from compositor.layered.psd.warps import Mesh, cylinder_mesh, preset_mesh

Points = NDArray[np.float64]

_UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_MOST_POINTS = 97


def slot_of(subject: Subject) -> Fields | None:
    """None where the layer's stored pixels have to serve."""
    placed = _placement(subject)
    corners = np.reshape(placed.get("nonAffineTransform") or placed["Trnf"], (4, 2)).astype(float)
    warp = placed.get("quiltWarp") or placed.get("warp") or {}
    blur, mesh = blur_of(subject, placed), None
    if (style := warp.get("warpStyle", "warpNone")) != "warpNone":
        if (bent := _bent(warp)) is None:
            subject.report(f"{style.removeprefix('warp').lower()} warp")
            return None
        mesh, seams = _mesh(bent[0]), bent[1]
    if not _is_convex(corners) or (mesh is not None and max(mesh.shape) > _MOST_POINTS):
        subject.report("folded or very finely warped smart object")
        return None

    if isinstance(original := original_of(subject.document, placed["Idnt"].rstrip("\0")), str):
        if mesh is not None or np.abs(corners[0] + corners[2] - corners[1] - corners[3]).max() > 0.5:
            subject.report(f"distorted smart object whose original {original}")
        return None
    image, (width, height) = original
    fields = {"image": image, "width": width, "height": height, "snap": False, "blur": blur}
    if steps := subject.document.colors.steps_from_srgb():
        fields["adjust"] = steps
    if mesh is None:
        return fields | {"corners": corners.round(4).tolist()}
    # Photoshop puts the control points in perspective, not the surface that they span.
    points = _in_perspective(mesh, corners)
    low, size = points.min((0, 1)), np.ptp(points, axis=(0, 1))
    quilt = {"points": ((points - low) / size).round(6).tolist(), **seams}
    return fields | {"corners": (low + size * _UNIT_SQUARE).round(4).tolist(), "warp": quilt}


def _placement(subject: Subject) -> Descriptor:
    if (data := block(subject.layer, Tag.SMART_OBJECT_LAYER_DATA1, Tag.SMART_OBJECT_LAYER_DATA2)) is not None:
        return dict(as_data(data.data))
    old = block(subject.layer, Tag.PLACED_LAYER2, Tag.PLACED_LAYER1)
    return {"Idnt": old.uuid.decode("macroman"), "Trnf": old.transform, "warp": as_data(old.warp)}


def _bent(warp: Descriptor) -> tuple[Mesh, Fields] | None:
    """Control points and their seams, or None for a warp that is not known."""
    if warp["warpStyle"] == "warpCustom":
        if "customEnvelopeWarp" not in warp:
            return np.array([[0, 1], [1j, 1 + 1j]]), {}
        given = warp["customEnvelopeWarp"]["meshPoints"]
        rows: int = warp.get("deformNumRows") or warp.get("vOrder", 4)
        return (np.array(given["Hrzn"]) + 1j * np.array(given["Vrtc"])).reshape(rows, -1), _seams(warp)
    if warp["warpStyle"] == "warpCylinder" and "warpValues" in warp and warp.get("warpRotate") != "Vrtc":
        points, columns = cylinder_mesh(warp)
        return points, {"columns": columns}
    bounds = warp.get("bounds", {"Left": 0, "Top": 0, "Rght": 1, "Btom": 1})
    preset = preset_mesh(warp, bounds["Rght"] - bounds["Left"], bounds["Btom"] - bounds["Top"])
    return None if preset is None else (preset, {})


def _mesh(given: Mesh) -> Points | None:
    """Rows of control points, as fractions of their own bounds, which is what the corners place. None if flat."""
    points = np.dstack([given.real, given.imag])
    points = (points - points.min((0, 1))) / np.maximum(np.ptp(points, axis=(0, 1)), 1e-9)
    points = _cubic(_cubic(points).swapaxes(0, 1)).swapaxes(0, 1)
    flat = np.dstack(np.meshgrid(*(np.linspace(0, 1, count) for count in points.shape[1::-1])))
    return None if points.shape == (4, 4, 2) and np.allclose(points, flat, atol=1e-5) else points


def _cubic(points: Points) -> Points:
    """The same curves along the first axis, as cubics if they are lines or parabolas."""
    if (degree := len(points) - 1) >= 3:
        return points
    weights = [
        [
            comb(degree, old) * comb(3 - degree, new - old) / comb(3, new) if new >= old else 0
            for old in range(degree + 1)
        ]
        for new in range(4)
    ]
    return np.tensordot(weights, points, 1)


def _seams(warp: Descriptor) -> dict[str, Any]:
    seams = {}
    for name, key, sides in (("columns", "quiltSliceX", "Left Rght"), ("rows", "quiltSliceY", "Top Btom")):
        if key in warp["customEnvelopeWarp"]:
            start, end = (warp["bounds"][side] for side in sides.split())
            inner = warp["customEnvelopeWarp"][key][key][1:-1]
            seams[name] = [round((place - start) / (end - start), 6) for place in inner]
    return seams


def _is_convex(corners: Points) -> bool:
    sides = np.roll(corners, -1, 0) - corners
    turns = np.linalg.det(np.stack([sides, np.roll(sides, -1, 0)], axis=1))
    return bool(turns.min() > 1e-3 or turns.max() < -1e-3)


def _in_perspective(fractions: Points, corners: Points) -> Points:
    """Each corner has a weight, such that the fourth is the sum of its neighbours less its opposite."""
    first, second, opposite, fourth = np.column_stack([corners, np.ones(4)])
    weights = np.linalg.solve(np.column_stack([second, fourth, -first]), opposite)
    origin = weights[2] * first
    mapped = origin + fractions @ np.stack([weights[0] * second - origin, weights[1] * fourth - origin])
    return np.asarray(mapped[..., :2] / mapped[..., 2:])
