"""Photoshop's preset warps, as the control points of Bézier patches over a box.

Points are complex numbers here, x + yi with y down, in rows from the top.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from compositor.layered.psd.descriptors import Descriptor

Mesh = NDArray[np.complex128]

# By the cylinder's perspective: the share of the artwork that is round the back on each side, and where the two
# handles of a quarter ellipse lie. The measurements are those of PhotoCraft (github.com/storytold/photocraft).
_CYLINDER = {
    0: (0.1662, 0.6554, 0.3824, 1.003),
    0.125: (0.1239, 0.6288, 0.4146, 1.006),
    0.25: (0.0878, 0.6049, 0.4434, 1.010),
    0.375: (0.0597, 0.5840, 0.4691, 1.010),
    0.5: (0.0393, 0.5679, 0.4894, 1.009),
    0.625: (0.0249, 0.5570, 0.5039, 1.015),
    0.75: (0.0155, 0.5491, 0.5143, 1.015),
    1: (0.0057, 0.5406, 0.5256, 1.015),
}


def preset_mesh(warp: Descriptor, width: float, height: float) -> Mesh | None:
    """None for a style that is not known."""
    style, bend = warp["warpStyle"].removeprefix("warp"), warp.get("warpValue", 0) / 100
    is_upright = warp.get("warpRotate") == "Vrtc" and style != "Twist"
    mesh = _bent(style, bend, *((height, width) if is_upright else (width, height)))
    if mesh is None:
        return None
    mesh = 1j * mesh.T.conj() if is_upright else mesh
    mesh = _tapered(mesh, warp.get("warpPerspectiveOther", 0) / 100)
    return _tapered(mesh.T, warp.get("warpPerspective", 0) / 100).T


def cylinder_mesh(warp: Descriptor) -> tuple[Mesh, list[float]]:
    """With the seams between its columns of patches. The first and the last are round the back, and have no width."""
    left, bottom, right, top, top_curve, bottom_curve, perspective = warp["warpValues"]
    hidden, across, rise, peak = (
        np.interp(perspective, list(_CYLINDER), each) for each in zip(*_CYLINDER.values(), strict=True)
    )
    xs = np.array([-1, -1, -1, -1, -1, -across, 0, across, 1, 1, 1, 1, 1])
    depths = np.array([0, 0, 0, 0, rise, peak, 1, peak, rise, 0, 0, 0, 0])
    radius = (right - left) / 2
    upper, lower = (
        radius * xs + 1j * (y + curve * radius * depths)
        for y, curve in ((top, top_curve), (bottom, bottom_curve))
    )
    seams = [round(float(each), 5) for each in (hidden, 0.5, 1 - hidden)]
    return np.linspace(upper, lower, 4, dtype=np.complex128), seams


def _flat(rows: int, columns: int, width: float, height: float) -> Mesh:
    return np.asarray(np.linspace(0, width, columns) + 1j * np.linspace(0, height, rows)[:, None])


def _arc(start: complex, end: complex, bend: float) -> Any:
    """A circle's arc that rises between two points, and is a half circle at a bend of 1."""
    half_angle = bend * np.pi / 2
    handle = (end - start) / 3 / np.cos(half_angle / 2) ** 2
    return [start, start + handle * np.exp(-1j * half_angle), end - handle * np.exp(1j * half_angle), end]


def _bent(style: str, bend: float, width: float, height: float) -> Mesh | None:
    def mirrored(mesh: Mesh | None) -> Mesh | None:
        return None if mesh is None else mesh[::-1].conj() + 1j * height

    rows, columns = {"Wave": (3, 4), "Inflate": (3, 3), "Squeeze": (3, 3)}.get(
        style, (4 if style in ("Fisheye", "Twist", "ShellUpper") else 2, 4)
    )
    mesh, lift = _flat(rows, columns, width, height), 2j * height * bend
    lean = np.exp(-0.5j * np.pi * bend)
    match style:
        case "Arc" if bend < 0:
            return mirrored(_bent(style, -bend, width, height))
        case "ArcLower" | "ShellLower":
            return mirrored(_bent(style.replace("Lower", "Upper"), bend, width, height))
        case "Arc" | "ShellUpper":
            # The sides swing out about the bottom corners. A shell that bends inwards keeps its corners.
            swing = np.array([lean, lean.conjugate()])
            if bend > 0:
                turned = slice(0, 1 if style == "Arc" else 2)
                mesh[turned, ::3] = mesh[-1, ::3] + (mesh[turned, ::3] - mesh[-1, ::3]) * swing
            else:
                mesh[1, ::3] = mesh[0, ::3] + (mesh[1, ::3] - mesh[0, ::3]) * swing
            for row in (0, 1) if style == "Arc" else (0,):
                mesh[row] = _arc(mesh[row, 0], mesh[row, 3], bend)
        case "ArcUpper" | "Arch" | "Bulge":
            for row, way in enumerate((1, {"ArcUpper": 0, "Arch": 1, "Bulge": -1}[style])):
                mesh[row] = _arc(mesh[row, 0], mesh[row, 3], way * bend)
        case "Flag" | "Fish" | "Wave":
            mesh += lift * np.outer(
                {"Flag": (1, 1), "Fish": (1, -1), "Wave": (0, -1, 0)}[style], (0, -1, 1, 0)
            )
        case "Rise":
            mesh[:, :2] += lift
        case "Fisheye":
            mesh[1:3, 1:3] += 2 * bend * (mesh[::3, ::3] - mesh[1:3, 1:3])
        case "Inflate" | "Squeeze":
            mesh[::2, 1] += np.array([-1, 1]) * lift / 4
            mesh[1, ::2] += np.array([-1, 1]) * width * bend / (2 if style == "Inflate" else -2)
        case "Twist":
            across, down = width * abs(bend), 1j * height * abs(bend)
            mesh[1:3, 1:3] += (
                [[across, down], [-down, -across]] if bend > 0 else [[down, -across], [across, -down]]
            )
        case _:
            return None
    return mesh


def _tapered(mesh: Mesh, amount: float) -> Mesh:
    """Later rows grow and earlier ones shrink, each about the middle of its ends."""
    middles = (mesh[:, :1] + mesh[:, -1:]) / 2
    return np.asarray(middles + (mesh - middles) * np.linspace(1 - amount, 1 + amount, len(mesh))[:, None])
