"""Where each layer's box lies. Matrices are 3 × 3 and act on (x, y, 1)."""

from dataclasses import dataclass, field

import numpy as np

ANCHORS = {
    "top-left": (0, 0), "top": (0.5, 0), "top-right": (1, 0),
    "left": (0, 0.5), "center": (0.5, 0.5), "right": (1, 0.5),
    "bottom-left": (0, 1), "bottom": (0.5, 1), "bottom-right": (1, 1),
}  # fmt: skip
UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)


def move(x, y):
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def stretch(x, y):
    return np.diag([x, y, 1.0])


def turn(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def project(matrix, points):
    moved = points @ matrix[:, :2].T + matrix[:, 2]
    return moved[..., :2] / np.maximum(moved[..., 2:], 1e-9)  # Beyond the horizon is very far away.


def onto_rectangle(low, size):
    """From the unit square."""
    return move(*low) @ stretch(*size)


def onto_quad(corners):
    """From the unit square, in perspective."""
    rows = []
    for (u, v), (x, y) in zip(UNIT_SQUARE, corners, strict=True):
        rows += [[u, v, 1, 0, 0, 0, -u * x, -v * x], [0, 0, 0, u, v, 1, -u * y, -v * y]]
    return np.append(np.linalg.solve(rows, np.ravel(corners)), 1).reshape(3, 3)


def bounds(points):
    return points.min(0), np.ptp(points, axis=0)


def whole(value):
    return np.floor(np.asarray(value) + 0.5 + 1e-9)


def is_upright(matrix):
    corners = project(matrix, UNIT_SQUARE)
    return abs(corners - np.roll(corners, 1, 0)).min(1).max() < 1e-7


def snapped(matrix):
    if not is_upright(matrix):
        return matrix
    low, size = bounds(project(matrix, UNIT_SQUARE))
    target = onto_rectangle(whole(low), np.maximum(whole(low + size) - whole(low), 1))
    return target @ np.linalg.inv(onto_rectangle(low, size)) @ matrix


def source_window(layer):
    height, width = layer["image"].shape[:2]
    window = np.array(layer.get("crop", (0, 0, width, height)), float)
    return window[:2], window[2:]


def mirror(layer):
    """The unit square onto itself."""
    x, y = (layer.get("flip") in (axis, "both") for axis in "xy")
    return move(x, y) @ stretch(1 - 2 * x, 1 - 2 * y)


def box(layer, room):
    """Its top left and size in the layer's own pixels. `room` is the size of the nearest sized ancestor."""
    width, height = layer.get("width"), layer.get("height")
    if "image" in layer:
        natural = source_window(layer)[1]
        room = natural * (width / natural[0] if width else height / natural[1] if height else 1)
    if "layers" in layer and not (width and height):
        shaped = [child for child in layer["layers"] if {"image", "fill", "layers"} & set(child)]
        return bounds(np.vstack([project(to_parent(child, room), UNIT_SQUARE) for child in shaped]))
    return np.zeros(2), np.array([width or room[0], height or room[1]], float)


def to_parent(layer, room):
    """From the unit square of the box to the parent's pixels."""
    if "corners" in layer:
        return onto_quad(layer["corners"])
    low, size = (value * layer.get("scale", 1) for value in box(layer, room))
    place = np.array([layer.get("x", 0), layer.get("y", 0)])
    anchor = layer.get("anchor")
    if anchor is None:
        pivot, place = size / 2, place + low + size / 2
    else:
        pivot = size * (ANCHORS[anchor] if isinstance(anchor, str) else anchor)
    return move(*place) @ turn(layer.get("rotation", 0)) @ onto_rectangle(-pivot, size)


@dataclass(eq=False)
class Placed:
    layer: dict
    groups: tuple["Placed", ...]
    size: np.ndarray
    matrix: np.ndarray
    """From the unit square of the box, unflipped, to output pixels."""
    magnification: np.ndarray
    """Output pixels to a pixel of an effect."""
    children: list["Placed"] = field(default_factory=list)
    low: np.ndarray | tuple = (0, 0)
    """The box's top left in the layer's own pixels."""
    motion: np.ndarray = field(default_factory=lambda: np.eye(3))
    """What cameras did to `matrix`, after it was snapped."""

    def get(self, name, default=None):
        return self.layer.get(name, default)

    @property
    def corners(self):
        return project(self.matrix, UNIT_SQUARE)

    @property
    def shown(self):
        """The corners of what it shows, which for an image may be less than its box."""
        return project(image_frames(self)[0], UNIT_SQUARE) if "image" in self.layer else self.corners

    @property
    def parts(self):
        """The images and fills that give it its shape."""
        if not self.get("visible", True):
            return []
        own = [self] if {"image", "fill"} & set(self.layer) else []
        return own + [part for child in self.children if "clip" not in child.layer for part in child.parts]

    @property
    def top_and_foot(self):
        has_margin = any(part.get("fit") == "contain" for part in self.parts)
        ys = (np.vstack([part.shown for part in self.parts]) if has_margin else self.corners)[:, 1]
        return ys.min(), ys.max()

    @property
    def inside(self):
        """From its children's pixels to output pixels."""
        return self.matrix @ mirror(self.layer) @ np.linalg.inv(onto_rectangle(self.low, self.size))

    @property
    def mirrored(self):
        return np.linalg.det(self.matrix @ mirror(self.layer)) < 0


def place(layers, to_output, room, magnification, groups=()):
    placed = []
    for layer in layers:
        low, size = box(layer, room)
        matrix = to_output @ to_parent(layer, room)
        if "layers" not in layer and layer.get("snap", True):
            matrix = snapped(matrix)
        node = Placed(layer, groups, size, matrix, magnification * layer.get("scale", 1), low=low)
        if "layers" in layer:
            inner_room = size if "width" in layer else room
            node.children = place(
                layer["layers"], node.inside, inner_room, node.magnification, (*groups, node)
            )
        placed.append(node)
    return placed


def walk(nodes):
    for node in nodes:
        yield node
        yield from walk(node.children)


def image_frames(node):
    """From the unit square of the part that shows, and from source pixels, to output pixels."""
    low, size = source_window(node.layer)
    content = node.matrix @ mirror(node.layer)
    fit, focus = node.get("fit", "fill"), np.array(node.get("focus", (0.5, 0.5)))
    ratio = node.size / size
    share = {"fill": ratio, "contain": ratio.min(), "cover": ratio.max()}[fit] / ratio
    window = content @ onto_rectangle((1 - share) * focus, share)
    if fit == "contain":
        if node.get("snap", True):
            window = node.motion @ snapped(np.linalg.inv(node.motion) @ window)
        content = window
    return content, window @ np.linalg.inv(onto_rectangle(low, size))
