"""Rules that span several fields or layers, so that no field is accepted and then ignored.

They run before every render, so a layer that sets only common fields passes on one set comparison.
"""

from collections.abc import Iterable
from typing import get_args

from compositor.errors import InvalidInput
from compositor.scene.document import Layer, Order, Scene
from compositor.scene.links import Family, check_clips, check_knockout, check_receivers
from compositor.scene.values import Blend

_CONTENT = ("image", "fill", "text", "layers")
_IMAGE_FIELDS = ("fit", "focus", "crop", "sampling")
_TEXT_FIELDS = ("font", "size", "weight", "color", "align", "valign", "line_height", "letter_spacing")
_PLACEMENT = ("x", "y", "anchor", "scale", "rotation")
_NEEDS_OWN_PICTURE = (
    "outline",
    "shadow",
    "reflection",
    "blur",
    "displace",
    "state",
    "fill_opacity",
    "knockout",
)
_OPERATORS = get_args(Blend)[get_args(Blend).index("source-in") :]
_ONLY_FOR = (
    (_IMAGE_FIELDS, {"image"}, "image layers"),
    (("shape",), {"fill"}, "fill layers"),
    (_TEXT_FIELDS, {"text"}, "text layers"),
    (("order",), {"layers"}, "groups"),
    (("warp",), {"image", "fill", "text"}, "image, fill and text layers"),
)
_COMMON = {
    "id",
    "width",
    "height",
    "flip",
    "snap",
    "depth",
    "opacity",
    "visible",
    "pickable",
    "label",
    *_PLACEMENT,
}
_PLAIN_IMAGE = frozenset({"image", *_IMAGE_FIELDS, *_COMMON})
_PLAIN_FILL = frozenset({"fill", "shape", *_COMMON})
_DEFAULTS = {name: field.default for name, field in Layer.model_fields.items()}


def check_layers(scene: Scene) -> None:
    family: Family = {}
    casters: list[Layer] = []

    def visit(siblings: list[Layer], order: Order, groups: tuple[str, ...]) -> None:
        any_clipped = False
        for layer in siblings:
            name = layer.name
            if name in family:
                raise InvalidInput("another layer has the same id", name, "id")
            if name in (".", ".."):
                raise InvalidInput("'.' and '..' cannot be part of a URL", name, "id")
            family[name] = layer, groups
            given = layer.__pydantic_fields_set__
            if (given <= _PLAIN_IMAGE and layer.image is not None) or (given <= _PLAIN_FILL and layer.fill):
                continue
            _check_fields(layer, order)
            any_clipped |= layer.clip is not None
            if layer.shadow or layer.reflection:
                casters.append(layer)
            if layer.knockout:
                check_knockout(layer, [family[group][0] for group in groups])
            if layer.layers:
                visit(layer.layers, layer.order, (*groups, name))
        if any_clipped:
            check_clips(siblings)

    visit(scene.layers, scene.order, ())
    for layer in casters:
        check_receivers(layer, family)


def _check_fields(layer: Layer, parent_order: Order) -> None:
    contents = [field for field in _CONTENT if getattr(layer, field) is not None]
    if len(contents) > 1:
        raise InvalidInput(f"a layer has one content, not {' and '.join(contents)}", layer.id, contents[1])
    if not contents and layer.adjust is None:
        raise InvalidInput("a layer needs one of image, fill, text, layers or adjust", layer.id, "image")

    kind = layer.kind
    for fields, kinds, described in _ONLY_FOR:
        if kind not in kinds:
            _refuse(layer, fields, f"applies only to {described}")
    if layer.shape != "rect":
        _refuse(layer, ("radius",), "applies only to rectangles")
    if parent_order != "listed":
        _refuse(layer, ("state",), 'needs "order": "listed" on the scene or group that holds the layer')
    if layer.clip is not None:
        _refuse(
            layer, ("state", "knockout"), "does not apply to a clipped layer, which is drawn with its base"
        )
    if layer.corners is not None:
        _refuse(layer, _PLACEMENT, "cannot be used beside corners, which alone place the layer")
        _check_corners(layer, layer.corners)

    if layer.state is not None or not isinstance(layer.depth, float | int):
        _refuse(layer, ("fill_opacity", "knockout"), "cannot be used beside state or a depth that varies")
    if layer.blend in _OPERATORS:
        _refuse(layer, ("knockout",), "cannot be used beside a canvas operator")

    passes_through = layer.blend == "pass-through"
    if passes_through and kind != "layers":
        raise InvalidInput("pass-through applies only to groups", layer.id, "blend")
    if passes_through or kind == "adjust":
        what = "a pass-through group" if passes_through else "an adjustment layer"
        _refuse(layer, _NEEDS_OWN_PICTURE, f"does not apply to {what}, which has no picture of its own")
        if not isinstance(layer.depth, float | int):
            raise InvalidInput(f"must be one number on {what}", layer.id, "depth")


def _refuse(layer: Layer, fields: Iterable[str], cause: str) -> None:
    """Writing out a default asks for nothing, so that is allowed."""
    given = layer.__pydantic_fields_set__
    for field in fields:
        if field in given:
            value, default = getattr(layer, field), _DEFAULTS[field]
            if value is not None and (default is None or value != default):
                raise InvalidInput(cause, layer.id, field)


def _check_corners(layer: Layer, corners: tuple[tuple[float, float], ...]) -> None:
    """Four points are convex when the outline turns the same way at each."""
    turns = []
    for at in range(4):
        (ax, ay), (bx, by), (cx, cy) = corners[at - 2], corners[at - 1], corners[at]
        turns.append((bx - ax) * (cy - by) - (by - ay) * (cx - bx))
    if min(turns) > 0 or max(turns) < 0:
        return
    fault = "flat" if 0 in turns else "crossed" if sum(turn > 0 for turn in turns) == 2 else "concave"
    cause = f"the shape is {fault}: give top left, top right, bottom right, bottom left of a convex shape"
    raise InvalidInput(cause, layer.id, "corners")
