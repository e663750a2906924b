"""Puts measured boxes into output pixels, from the root down, and fits their content into them."""

from collections.abc import Sequence
from math import ceil, floor, hypot

from compositor.errors import InvalidInput
from compositor.plan.geometry import (
    SAME,
    UNIT_SQUARE,
    Matrix,
    Point,
    Span,
    as_matrix,
    chained,
    inverse,
    is_affine,
    is_upright,
    nearest_whole,
    onto,
    product,
    snapped,
    undone,
)
from compositor.plan.nodes import Node, scale_of

_MIRRORS: dict[str | None, Span] = {
    None: SAME,
    "x": (-1, 1, 1, 0),
    "y": (1, -1, 0, 1),
    "both": (-1, -1, 1, 1),
}


def place(nodes: Sequence[Node], origin: Matrix, zoom: Point) -> None:
    for node in nodes:
        layer = node.layer
        across, down = scale_of(layer)
        node.origin, node.zoom = origin, (zoom[0] * across, zoom[1] * down)
        node.matrix = product(origin, node.to_parent)
        if not is_affine(node.matrix):
            _check_horizon(node)
        if layer.snap and layer.layers is None:
            node.matrix = (_snapped_origin if node.text else snapped)(node.matrix) or node.matrix
        node.to_box, node.to_source = _MIRRORS[layer.flip], node.box
        node.frame = product(node.matrix, as_matrix(node.to_box)) if layer.flip else node.matrix
        if node.image:
            _fit_image(node)
        elif node.text:
            _fit_ink(node)
        elif node.children:
            place(node.children, product(node.frame, as_matrix(undone(node.box))), node.zoom)


def _check_horizon(node: Node) -> None:
    g, h, i = node.matrix[6:]
    if min(g * x + h * y + i for x, y in UNIT_SQUARE) <= 1e-9:
        raise InvalidInput(
            "it reaches the horizon of the perspective that it is in", node.layer.id, "corners"
        )


def _snapped_origin(box: Matrix) -> Matrix | None:
    """Text is moved but not stretched, which would change its size from one place to the next."""
    if not is_upright(box):
        return None
    a, b, x, d, e, y, *_ = box
    return a, b, nearest_whole(x), d, e, nearest_whole(y), 0, 0, 1


def _fit_image(node: Node) -> None:
    layer = node.layer
    left, top, width, height = node.crop
    node.to_source = width, height, left, top
    if layer.fit == "fill":
        return
    across, down = node.box[0] / width, node.box[1] / height
    ratio = min(across, down) if layer.fit == "contain" else max(across, down)
    share = ratio / across, ratio / down
    image_in_box = (*share, (1 - share[0]) * layer.focus[0], (1 - share[1]) * layer.focus[1])
    if layer.fit == "cover":
        node.to_source = chained(undone(image_in_box), node.to_source)
        return
    _narrow(node, image_in_box)
    if layer.snap and (on_pixels := snapped(node.frame)):
        a, _, x, _, e, y, *_ = product(inverse(node.matrix), on_pixels)
        node.frame, node.to_box = on_pixels, (a, e, x, y)


def _fit_ink(node: Node) -> None:
    """Text may overflow its box. Its frame is its ink, out to the next clear output pixel."""
    assert node.text
    a, b, _, d, e, *_, w = node.frame
    across, down = (max(side / w, 1e-6) for side in (hypot(a, d), hypot(b, e)))
    left, top, right, bottom = node.text.ink
    width, height = node.box[:2]
    ink = onto(
        (
            (floor(left / width * across) - 1) / across,
            (floor(top / height * down) - 1) / down,
            (ceil(right / width * across) + 1) / across,
            (ceil(bottom / height * down) + 1) / down,
        )
    )
    _narrow(node, ink)
    node.to_source = chained(ink, node.box)
    if node.layer.snap:
        node.frame = snapped(node.frame) or node.frame


def _narrow(node: Node, part: Span) -> None:
    node.frame, node.to_box = product(node.frame, as_matrix(part)), chained(part, node.to_box)
