"""What flow hands on: the numbers that stand in for a layer's own."""

import math
from collections.abc import Sequence
from itertools import chain, compress
from operator import attrgetter
from typing import Any, NamedTuple

from compositor.render.layout.contours import AnyShape
from compositor.render.layout.flow.box import NO_ROOM, TINY, Area, Box, remembered
from compositor.render.layout.flow.groups import GroupBox
from compositor.render.layout.flow.leaves import ImageBox, TextBox
from compositor.render.layout.flow.placing import lead
from compositor.scene.boxes import BOX_FIELDS, POSITIONS, SIZES, can_flow, has_percentages, states_size
from compositor.scene.document import DEFAULTS, EMPTY, Fit, Layer
from compositor.scene.flow import Padding
from compositor.scene.tree import given_fields
from compositor.scene.values import Point

_FLOWING, _LENGTHS = BOX_FIELDS | {"warp"}, {*POSITIONS, *SIZES}
_CHILDREN = attrgetter("layers")


class Used(NamedTuple):
    """A layer's used values, as CSS calls them: its fields of these names, once flow has worked them out."""

    x: float
    y: float
    width: float | None
    height: float | None
    min_height: float | None
    padding: Padding | None
    corners: tuple[Point, ...] | None
    shape: AnyShape
    fit: Fit
    snap: bool
    visible: bool
    inside: tuple["Used | None", ...] = ()
    """Of a group's children. None is for one whose own fields hold."""


_AS_WRITTEN = attrgetter(*Used._fields[:-1])


def needs_flow(layers: list[Layer]) -> bool:
    """It runs before every render, and makes no Python call for a layer that is in pixels."""
    while layers:
        given = given_fields(layers)
        if any(str in map(type, map(attrgetter(name), layers)) for name in given & _LENGTHS):
            return True
        if not given.isdisjoint(_FLOWING) and any(map(_asks, layers)):
            return True
        layers = list(chain.from_iterable(filter(None, map(_CHILDREN, layers)))) if "layers" in given else []
    return False


def children_of(group: Layer, used: Used | None) -> tuple[list[Layer], Sequence[Used | None]]:
    """Its background is a fill behind the others."""
    layers = group.layers or []
    if used and group.background and min(used.width or 0, used.height or 0) > TINY:
        fill = EMPTY.model_copy(update={"id": f"{group.id}/", "fill": group.background, "depth": 1.0})
        return [fill, *layers], (None, *used.inside)
    return layers, used.inside if used else [None] * len(layers)


def stands_for_group(layer: Layer) -> bool:
    """Whether it is a group's background. No id of a scene's own has a slash."""
    return layer.name.endswith("/")


def used_inside(group: GroupBox, area: Area) -> tuple[Used | None, ...]:
    """`area` is the group's, on the canvas."""
    layers, flows = group.layer.layers or [], group.layer.layout is not None
    moves_all = flows or any(group.padded) or group.origin(0) or group.origin(1)
    moved = [moves_all or _needs_area(layer) for layer in layers]
    areas = group.areas(area, list(compress(layers, moved)))

    def used(layer: Layer, moves: object) -> Used | None:
        if not moves:
            return _as_written(layer, group, area)
        own = next(areas)
        if layer.is_boundless and not _needs_area(layer):
            return None
        return _used(group.child(layer), own, area.left, area.top, flows and can_flow(layer))

    return tuple(map(used, layers, moved))


def _asks(layer: Layer) -> bool:
    for name in _FLOWING & layer.model_fields_set:
        value = getattr(layer, name)
        if value != DEFAULTS[name] and (name != "warp" or value.cylinder):
            return True
    return False


def _needs_area(layer: Layer) -> bool:
    return _asks(layer) or has_percentages([layer]) or any(child.pin for child in layer.layers or ())


def _as_written(layer: Layer, parent: GroupBox, area: Area) -> Used | None:
    """A layer that stays where it is, though layers inside it may not."""
    if not (layer.layers and needs_flow(layer.layers)):
        return None
    # It is given no size, so a fill in it still takes that of the nearest group that has one.
    size = layer.width or area.width, layer.height or area.height
    inner = Area(area.left + layer.x, area.top + layer.y, *size, True)
    inside = used_inside(GroupBox(layer, parent.files, (False, False)), inner)
    return Used._make((*_AS_WRITTEN(layer), inside))


@remembered
def _used(box: Box, area: Area, parent_left: float, parent_top: float, flows: bool) -> Used:
    layer, left, top = box.layer, parent_left + area.left, parent_top + area.top
    size = width, height = max(area.width, TINY), max(area.height, TINY)
    changes: dict[str, Any] = {"width": width, "height": height, "min_height": None}
    if isinstance(box, GroupBox):
        changes |= {"inside": used_inside(box, Area(left, top, *area[2:])), "padding": None}
    elif min(size) <= TINY:
        changes |= {"visible": False, "snap": False}
    if isinstance(box, TextBox):
        changes |= _text_box(box, left, top, width, height)
    elif isinstance(box, ImageBox) and layer.image is not None and _is_distorted(box, area):
        changes["fit"] = "contain"
    if isinstance(layer.shape, list):
        changes["shape"] = _scaled_polygon(layer.shape, box, size, flows)
    if layer.corners:
        changes["corners"] = tuple((x + area.left, y + area.top) for x, y in layer.corners)
    else:
        changes["x"] = round(area.left + lead(layer, 0, area.width), 6)
        changes["y"] = round(area.top + lead(layer, 1, area.height), 6)
    return Used(*_AS_WRITTEN(layer))._replace(**changes)


def _scaled_polygon(points: list[Point], box: Box, size: Point, flows: bool) -> Sequence[Point]:
    """Its points are in the box that it asked for. Where it asked for no pixels, a row or column only shrinks it."""
    reach = [max(size[axis], *(point[axis] for point in points)) if flows else size[axis] for axis in (0, 1)]
    across, down = (size[axis] / (box.given(axis, NO_ROOM) or reach[axis]) for axis in (0, 1))
    return tuple((x * across, y * down) for x, y in points)


def _text_box(box: TextBox, x: float, y: float, width: float, height: float) -> dict[str, Any]:
    layer, (left, top, right, bottom) = box.layer, box.padding
    fits = not states_size(layer, 1) and height >= box.content_height(NO_ROOM, width) - TINY
    if layer.background and layer.snap and min(width, height) > 1:
        # Text is not stretched to whole pixels as a fill is, so its padding gives, lest a seam show.
        across, down = (
            math.floor(start + size + 0.5) - math.floor(start + 0.5) - size
            for start, size in ((x, width), (y, height))
        )
        width, height, right, bottom = width + across, height + down, right + across, bottom + down
    # A height would let one long word shrink the text further than it did when it was measured.
    heights = {"height": None, "min_height": height} if fits else {"height": height}
    return {"width": width, "padding": (top, right, bottom, left), **heights}


def _is_distorted(box: ImageBox, area: Area) -> bool:
    """By layout, where nobody asked for that."""
    layer = box.layer
    asked = "fit" in layer.model_fields_set or (states_size(layer, 0) and states_size(layer, 1))
    return not asked and abs(box.content_height(NO_ROOM, area.width) - area.height) > TINY
