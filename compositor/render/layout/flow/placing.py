"""A box that is outside any flow, and lies where its x and y, or its pins, say."""

import math

from compositor.render.layout.flow.box import Area, Box, Room, pixels
from compositor.render.layout.geometry import Point
from compositor.scene.boxes import POSITIONS
from compositor.scene.document import Layer
from compositor.scene.values import anchor_point


def placed(box: Box, area: Area, content: Area, shares: Point = (0, 0)) -> Area:
    """Pins count from the edges of `area`, and x and y from `content`, which lies inside the padding.

    Along an axis with neither, `shares` of the spare room come before it.
    """
    layer = box.layer
    room = area[2:4] if layer.pin else content[2:4]
    pins = [
        [pixels(pin, area[2 + axis]) for pin in layer.pin.along(axis)] if layer.pin else [None, None]
        for axis in (0, 1)
    ]
    between = [area[2 + axis] - (before or 0) - (after or 0) for axis, (before, after) in enumerate(pins)]

    def imposed(axis: int) -> float | None:
        size = between[axis] if None not in pins[axis] else box.given(axis, room)
        if size is None and layer.kind in ("fill", "adjust"):
            size = room[axis]
        return None if size is None else box.clamped(axis, size, room)

    width, height = imposed(0), imposed(1)
    if width is None:
        available = between[0] if pins[0] != [None, None] else _unpinned_room(layer, area, content, shares[0])
        width = box.width_in(room, available, height)
    size = width, box.height_in(room, width) if height is None else height

    def start(axis: int) -> float:
        (before, after), position = pins[axis], getattr(layer, POSITIONS[axis])
        if before is not None:
            return area[axis] + before
        if after is not None:
            return area[axis] + area[2 + axis] - after - size[axis]
        if shares[axis] and not position:
            return content[axis] + (content[2 + axis] - size[axis]) * shares[axis]
        return content[axis] + _start(box, axis, size[axis], room)

    return Area(start(0), start(1), *size, height is not None)


def _unpinned_room(layer: Layer, area: Area, content: Area, share: float) -> float:
    """The width within which a box wraps when neither of its sides is pinned."""
    if layer.pin is None or layer.x:
        return math.inf
    pivot = content.left - area.left + content.width * share
    return min(
        pivot / share if share else math.inf, (area.width - pivot) / (1 - share) if share < 1 else math.inf
    )


def spans_of(box: Box, room: Room) -> list[Point | None]:
    """From where to where it lies along each axis, scaled and turned. None where it follows its parent."""
    layer = box.layer
    if layer.corners:
        return [(min(edges), max(edges)) for edges in zip(*layer.corners, strict=True)]
    width = box.width_in(room, math.inf, box.given_height(room))
    size = width, box.height_in(room, width)
    anchor, scale = anchor_point(layer.anchor or "center"), scale_of(layer)
    cos, sin = math.cos(math.radians(layer.rotation)), math.sin(math.radians(layer.rotation))
    arms = [[(end - anchor[axis]) * size[axis] * scale[axis] for end in (0, 1)] for axis in (0, 1)]
    spans: list[Point | None] = []
    for axis, (by_x, by_y) in enumerate(((cos, -sin), (sin, cos))):
        pivot = _start(box, axis, size[axis], room) + anchor[axis] * size[axis]
        edges = [pivot + x * by_x + y * by_y for x in arms[0] for y in arms[1]]
        follows = box.given(axis, room) is None and (
            layer.kind == "fill" or (layer.width, layer.height)[axis]
        )
        spans.append(None if follows else (min(edges), max(edges)))
    return spans


def lead(layer: Layer, axis: int, size: float) -> float:
    """How far beyond the start of its area a layer's x or y lies."""
    if layer.corners:
        return 0
    return size * (anchor_point(layer.anchor)[axis] if layer.anchor else (1 - scale_of(layer)[axis]) / 2)


def scale_of(layer: Layer) -> Point:
    return layer.scale if isinstance(layer.scale, tuple) else (layer.scale, layer.scale)


def _start(box: Box, axis: int, size: float, room: Room) -> float:
    layer = box.layer
    position = pixels(getattr(layer, POSITIONS[axis]), room[axis]) or 0
    if not (layer.anchor or layer.corners):
        position += box.origin(axis) * scale_of(layer)[axis]
    return position - lead(layer, axis, size)
