"""Writes each box's frame into its layer, and turns what the engine does not know into what it does."""

import math
from itertools import chain
from operator import attrgetter
from typing import Any

from compositor.errors import InvalidInput
from compositor.render.layout.flow.box import NO_ROOM, Box, Frame
from compositor.render.layout.flow.cylinder import wrapped
from compositor.render.layout.flow.files import Files
from compositor.render.layout.flow.groups import FlexBox, GroupBox
from compositor.render.layout.flow.leaves import PictureBox, TextBox
from compositor.render.layout.flow.placing import lead
from compositor.render.layout.flow.rasters import IMPORTED, with_plain_text
from compositor.scene.boxes import BOX_FIELDS, can_flow, has_percentages, states_size
from compositor.scene.canvas import sizing_layer
from compositor.scene.document import DEFAULTS, EMPTY, Layer, Scene
from compositor.scene.tree import given_fields
from compositor.scene.values import Point

_LOWERED = BOX_FIELDS | {"key", "trim", "warp", "animate"} | IMPORTED
_CLEARED = {name: DEFAULTS[name] for name in BOX_FIELDS - {"padding", "background"}}
_CHILDREN = attrgetter("layers")
_DEPTH = attrgetter("depth")
_TINY = 1e-6  # To the engine, a size of 0 is none at all.


def needs_lowering(layers: list[Layer]) -> bool:
    """It runs before every render, and makes no Python call for a plain layer."""
    while layers:
        given = given_fields(layers)
        if has_percentages(layers) or ("depth" in given and str in map(type, map(_DEPTH, layers))):
            return True
        if not given.isdisjoint(_LOWERED) and any(map(_asks, layers)):
            return True
        layers = list(chain.from_iterable(filter(None, map(_CHILDREN, layers)))) if "layers" in given else []
    return False


def stands_for_group(layer: Layer) -> bool:
    """Whether it is a group's background. No id of a scene's own has a slash."""
    return layer.name.endswith("/")


def _asks(layer: Layer) -> bool:
    """Whether it has a field that the engine does not know."""
    for name in _LOWERED & layer.model_fields_set:
        value = getattr(layer, name)
        if value != DEFAULTS[name] and (name != "warp" or value.cylinder):
            return True
    return layer.depth == "embedded"


def lowered_scene(scene: Scene, files: Files) -> Scene:
    scene = scene.model_copy(update={"layers": with_plain_text(scene.layers, files)})
    fields = {name: getattr(scene, name) for name in ("layers", "layout", "padding", "width", "height")}
    canvas = EMPTY.model_copy(update=fields)
    if scene.layout:
        root: GroupBox = FlexBox(canvas, files, (scene.width is None, scene.height is None))
        width = scene.width or _whole(root.width_in(NO_ROOM, math.inf, scene.height))
        height = scene.height or _whole(root.height_in(NO_ROOM, width))
    else:
        root = GroupBox(canvas, files, (False, False))
        width, height = _canvas_size(scene, root)
    layers = _children(root, Frame(0, 0, width, height, not root.hugs[1]))
    return scene.model_copy(
        update={"layers": layers, "width": width, "height": height, "layout": None, "padding": None}
    )


def _whole(size: float) -> int:
    return max(1, math.ceil(round(size, 6)))


def _canvas_size(scene: Scene, root: GroupBox) -> tuple[int, int]:
    if scene.width and scene.height:
        return scene.width, scene.height
    first, missing = sizing_layer(scene), "height" if scene.width else "width"
    box, room = root.child(first), (scene.width, scene.height)
    if any(states_size(first, axis) and not room[axis] and box.given(axis, room) is None for axis in (0, 1)):
        cause = f"the canvas takes its size from {first.id!r}, whose size depends on the canvas's"
        raise InvalidInput(f"must be given, since {cause}", field=missing)
    width = box.width_in(room, math.inf, box.given_height(room))
    size = width + root.padded[0], box.height_in(room, width) + root.padded[1]
    across, down = (max(1, math.floor(side + 0.5)) for side in size)
    return scene.width or across, scene.height or down


def _children(group: GroupBox, frame: Frame) -> list[Layer]:
    """`frame` is the group's, on the canvas."""
    layers = group.layer.layers or []
    moves_all = group.layer.layout or any(group.padded) or group.origin(0) or group.origin(1)
    moved = layers if moves_all else list(filter(_needs_frame, layers))
    frames = dict(zip(map(id, moved), group.frames(frame, moved), strict=True))
    flows = group.layer.layout is not None
    return [
        _lowered(group.child(layer), own, frame, flows and can_flow(layer))
        if (own := frames.get(id(layer)))
        else _passed(layer, group.files, frame)
        for layer in layers
    ]


def _needs_frame(layer: Layer) -> bool:
    return _asks(layer) or has_percentages([layer]) or any(child.pin for child in layer.layers or ())


def _passed(layer: Layer, files: Files, frame: Frame) -> Layer:
    """A layer that stays as it is, though layers inside it may not."""
    if not (layer.layers and needs_lowering(layer.layers)):
        return layer
    # It is given no size, so a fill in it still takes that of the nearest group that has one.
    inner = Frame(
        frame.left + layer.x,
        frame.top + layer.y,
        layer.width or frame.width,
        layer.height or frame.height,
        True,
    )
    return layer.model_copy(update={"layers": _children(GroupBox(layer, files, (False, False)), inner)})


def _lowered(box: Box, frame: Frame, parent: Frame, flows: bool) -> Layer:
    layer = box.layer
    if layer.is_boundless and not _needs_frame(layer):
        return layer
    on_canvas = Frame(parent.left + frame.left, parent.top + frame.top, *frame[2:])
    width, height = max(frame.width, _TINY), max(frame.height, _TINY)
    changes: dict[str, Any] = {**_CLEARED, "width": width, "height": height}
    empty = min(width, height) <= _TINY
    if isinstance(box, GroupBox):
        changes |= {"layers": _children(box, on_canvas), "padding": None, "background": None}
        if layer.background and not empty:
            size = {"width": width, "height": height}
            fill = EMPTY.model_copy(
                update={"id": f"{layer.id}/", "fill": layer.background, "depth": 1.0, **size}
            )
            changes["layers"].insert(0, fill)
    elif empty:
        changes |= {"visible": False, "snap": False}
    if isinstance(box, TextBox):
        changes |= _text_box(box, on_canvas._replace(width=width, height=height))
    elif isinstance(box, PictureBox) and layer.qr is None and _is_distorted(box, frame):
        changes["fit"] = "contain"
    if isinstance(layer.shape, list):
        changes["shape"] = _scaled_polygon(layer.shape, box, (width, height), flows)
    if layer.warp and layer.warp.cylinder:
        changes["warp"] = wrapped(layer.warp.cylinder, width, height)
    if layer.corners:
        changes["corners"] = tuple((x + frame.left, y + frame.top) for x, y in layer.corners)
    else:
        changes["x"] = round(frame.left + lead(layer, 0, frame.width), 6)
        changes["y"] = round(frame.top + lead(layer, 1, frame.height), 6)
    return layer.model_copy(
        update={name: value for name, value in changes.items() if value is not getattr(layer, name)}
    )


def _scaled_polygon(points: list[Point], box: Box, size: Point, flows: bool) -> list[Point]:
    """Its points are in the box that it asked for. Where it asked for no pixels, a row or column only shrinks it."""
    reach = [max(size[axis], *(point[axis] for point in points)) if flows else size[axis] for axis in (0, 1)]
    across, down = (size[axis] / (box.given(axis, NO_ROOM) or reach[axis]) for axis in (0, 1))
    return [(x * across, y * down) for x, y in points]


def _text_box(box: TextBox, frame: Frame) -> dict[str, Any]:
    layer, (width, height), (left, top, right, bottom) = box.layer, frame[2:4], box.padding
    fits = not states_size(layer, 1) and height >= box.content_height(NO_ROOM, width) - _TINY
    if layer.background and layer.snap and min(width, height) > 1:
        # Text is not stretched to whole pixels as a fill is, so its padding gives, lest a seam show.
        across, down = (
            math.floor(start + size + 0.5) - math.floor(start + 0.5) - size
            for start, size in ((frame.left, width), (frame.top, height))
        )
        width, height, right, bottom = width + across, height + down, right + across, bottom + down
    # A height would let one long word shrink the text further than it did when it was measured.
    heights = {"height": None, "min_height": height} if fits else {"height": height}
    return {"width": width, "padding": (top, right, bottom, left), **heights}


def _is_distorted(box: PictureBox, frame: Frame) -> bool:
    """By layout, where nobody asked for that."""
    layer = box.layer
    asked = "fit" in layer.model_fields_set or (states_size(layer, 0) and states_size(layer, 1))
    return not asked and abs(box.content_height(NO_ROOM, frame.width) - frame.height) > _TINY
