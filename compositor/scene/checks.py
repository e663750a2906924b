"""Rules that span several fields or layers, so that no field is accepted and then ignored.

They run before every render, so a layer that sets only common fields passes on one set comparison.
"""

from collections.abc import Callable, Iterable, Iterator

from compositor.errors import InvalidInput, Mistakes
from compositor.scene.boxes import BOX_FIELDS, Hugs, check_box, has_percentages, hugs
from compositor.scene.content import MAX_CHARACTERS, MAX_CURVED_CHARACTERS
from compositor.scene.document import DEFAULTS, Layer, Scene
from compositor.scene.links import Family, check_clips, check_focus, check_knockout, check_named
from compositor.scene.raster import TEXT_FIELDS
from compositor.scene.stills import samples
from compositor.scene.tree import Parent, children
from compositor.scene.values import OPERATORS

CONTENT = ("image", "fill", "text", "qr", "layers")
_IMAGE_FIELDS = ("fit", "focus", "crop", "sampling", "color_space", "render_pass", "start", "volume")
_TEXT_FIELDS = (*TEXT_FIELDS, "raster")
_BLENDING = ("styles", "blend_if", "channels", "edge_gamma", "clip_apart")
_OPTICS = ("fog", "lens", "camera")
_PLACEMENT = ("x", "y", "anchor", "scale", "rotation")
_NEEDS_OWN_PICTURE = (
    "outline",
    "shadow",
    "reflection",
    "blur",
    "motion_blur",
    "noise",
    "displace",
    "printed_on",
    "state",
    "fill_opacity",
    "knockout",
)
ONLY_FOR = (
    ((*_IMAGE_FIELDS, "trim", "key", "cutout", "kept_estimates"), {"image"}, "image layers"),
    (("shape", "stroke"), {"fill"}, "fill layers"),
    (_TEXT_FIELDS, {"text"}, "text layers"),
    (("color",), {"text", "qr"}, "text and qr layers"),
    (("order", "layout", *_OPTICS), {"layers"}, "groups"),
    (("padding", "background"), {"layers", "text", "qr"}, "groups, text and qr layers"),
    (("warp",), {"image", "fill", "text", "qr"}, "image, fill, text and qr layers"),
)
# For each kind of layer, the fields that are for other kinds, and who takes them.
_FOREIGN = {
    kind: {field: takers for fields, kinds, takers in ONLY_FOR if kind not in kinds for field in fields}
    for kind in (*CONTENT, "adjust")
}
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
    "allow",
    *_PLACEMENT,
}
_NEEDS_DATA = "needs `data` on the scene, with a sample of each variable"
_ON_A_PICTURE = {*_COMMON, "blend", "mask", "adjust", "blur", "motion_blur", "noise", "outline", "displace"}
_PLAIN_IMAGE = frozenset({"image", "radius", *_IMAGE_FIELDS, *_ON_A_PICTURE})
_PLAIN_FILL = frozenset({"fill", "radius", *_ON_A_PICTURE})
_PLAIN_SHAPE = frozenset({"fill", "shape", *_ON_A_PICTURE})
_PLAIN_TEXT = frozenset({"text", "radius", "color", *_TEXT_FIELDS, *_ON_A_PICTURE} - {"curve"})


def check_layers(scene: Scene) -> None:
    by_id, groups_of = family = Family({}, {})
    naming: list[Layer] = []

    def attempt(check: Callable[..., object], *arguments: object) -> None:
        try:
            check(*arguments)
        except InvalidInput as error:
            mistakes.add(error)

    def visit(parent: Parent, parent_hugs: Hugs, groups: tuple[str, ...]) -> None:
        siblings, flex = children(parent), parent.layout
        constrained = flex is not None or (any(parent_hugs) and has_percentages(siblings))
        any_clipped = False
        for layer in siblings:
            fields, given = vars(layer), layer.model_fields_set
            name = fields["id"]
            if name in by_id:
                mistakes.add(InvalidInput("another layer has the same id", name, "id"))
            if name in (".", ".."):
                mistakes.add(InvalidInput("'.' and '..' cannot be part of a URL", name, "id"))
            by_id[name], groups_of[name] = layer, groups
            if constrained:
                attempt(check_box, layer, flex, parent_hugs)
            if "adjust" in given and layer.matched:
                naming.append(layer)
            if fields.get("blend") != "pass-through" and (
                (fields.get("image") is not None and given <= _PLAIN_IMAGE)
                or (
                    type(fields.get("depth")) is not str
                    and (
                        (fields.get("fill") is not None and (given <= _PLAIN_FILL or given <= _PLAIN_SHAPE))
                        or (type(fields.get("text")) is str and given <= _PLAIN_TEXT)
                    )
                )
            ):
                continue
            mistakes.add(*_faults(layer, parent))
            if scene.data is None:
                mistakes.add(*_refused(layer, ("bind", "when", "repeat"), _NEEDS_DATA))
            if not (constrained or given.isdisjoint(BOX_FIELDS)):
                attempt(check_box, layer, flex, parent_hugs)
            if layer.animate:
                with mistakes.noting():
                    for each in samples(layer):
                        mistakes.add(*_faults(each, parent))
                        check_box(each, flex, parent_hugs)
            if layer.lens:
                attempt(check_focus, layer)
            any_clipped |= layer.clipped_to is not None
            if layer.shadow or layer.reflection:
                naming.append(layer)
            if layer.knockout:
                attempt(check_knockout, layer, [by_id[group] for group in groups])
            if layer.layers:
                visit(layer, hugs(layer, flex, parent_hugs), (*groups, name))
        if any_clipped:
            attempt(check_clips, siblings)

    flows = scene.layout is not None
    with Mistakes() as mistakes:
        visit(scene, (flows and scene.width is None, flows and scene.height is None), ())
        if scene.animate:
            attempt(samples, scene)
        if scene.bind and scene.data is None:
            mistakes.add(InvalidInput(_NEEDS_DATA, field="bind"))
        attempt(check_focus, scene)
        for layer in naming:
            attempt(check_named, layer, family)


def _faults(layer: Layer, parent: Parent) -> Iterator[InvalidInput]:
    fields, given = vars(layer), layer.model_fields_set
    contents = [field for field in CONTENT if fields.get(field) is not None]
    if len(contents) > 1:
        yield InvalidInput(f"a layer has one content, not {' and '.join(contents)}", layer.id, contents[1])
        return
    if not contents and layer.adjust is None:
        hint = ', even if that is bound: add a stand-in, such as "text": ""' * bool(layer.bind)
        yield InvalidInput("a layer needs one of image, fill, text, qr, layers or adjust" + hint, layer.id)
        return

    kind = contents[0] if contents else "adjust"
    if not _FOREIGN[kind].keys().isdisjoint(given):
        for field, takers in _FOREIGN[kind].items():
            yield from _refused(layer, (field,), f"applies only to {takers}")
    if (parent.fog or parent.lens) and kind != "adjust" and layer.clipped_to is None:
        cause = "it depends on what is behind, so it cannot be under fog or a lens"
        yield from _refused(layer, ("knockout", "blend_if", "channels"), cause)
    if kind == "text" and len(layer.characters) > MAX_CHARACTERS:
        yield InvalidInput(f"the spans have more than {MAX_CHARACTERS:,} characters in all", layer.id, "text")
    if layer.curve:
        yield from _refused(layer, ("underline", "strike"), "cannot be used beside curve")
        if len(layer.characters) > MAX_CURVED_CHARACTERS:
            yield InvalidInput(
                f"a curved text has at most {MAX_CURVED_CHARACTERS:,} characters", layer.id, "text"
            )
    if layer.label is None:
        yield from _refused(layer, ("keypoints",), "applies only to a layer that has a label")
    if layer.shape != "rect":
        yield from _refused(layer, ("radius",), "applies only to rectangles")
    if layer.state is not None and parent.order != "listed":
        yield from _refused(
            layer, ("state",), 'needs "order": "listed" on the scene or group that holds the layer'
        )
    if layer.state is not None:
        yield from _refused(layer, _OPTICS, "cannot be used beside state")
        if optics := [field for field in _OPTICS if getattr(parent, field)]:
            yield InvalidInput(f"cannot be used under {optics[0]}, which works by depth", layer.id, "state")
    if isinstance(layer.depth, str) and kind != "image":
        yield InvalidInput(f"only an image can have its depth {layer.depth!r}", layer.id, "depth")
    if layer.cutout:
        yield from _refused(layer, ("key",), "cannot be used beside cutout")
    if layer.printed_on:
        yield from _refused(
            layer, ("clip", "displace"), "cannot be used beside printed_on, which does that too"
        )
    if kind == "adjust" and any(step.match or step.sharpen for step in layer.adjust or ()):
        cause = (
            "match and sharpen need a picture of their own: put them on an image, or on a group of the layers"
        )
        yield InvalidInput(cause, layer.id, "adjust")
    if layer.clipped_to is not None:
        yield from _refused(
            layer, ("state", "knockout"), "does not apply to a clipped layer, which is drawn with its base"
        )
    if layer.corners is not None:
        yield from _refused(layer, _PLACEMENT, "cannot be used beside corners, which alone place the layer")
        yield from _corner_faults(layer, layer.corners)

    if layer.state is not None or layer.depth_varies:
        yield from _refused(
            layer,
            ("fill_opacity", "knockout", *_BLENDING),
            "cannot be used beside state or a depth that varies",
        )
    if layer.blend in OPERATORS:
        yield from _refused(layer, ("knockout", *_BLENDING), "cannot be used beside a canvas operator")

    passes_through = layer.blend == "pass-through"
    if passes_through and kind != "layers":
        yield InvalidInput("pass-through applies only to groups", layer.id, "blend")
    if passes_through or kind == "adjust":
        what = "a pass-through group" if passes_through else "an adjustment layer"
        also = (
            ("edge_gamma", "blend_if", *_OPTICS) if passes_through else ("edge_gamma", "styles", "clip_apart")
        )
        yield from _refused(
            layer, (*_NEEDS_OWN_PICTURE, *also), f"does not apply to {what}, which has no picture of its own"
        )
        if layer.depth_varies:
            yield InvalidInput(f"must be one number on {what}", layer.id, "depth")


def _refused(layer: Layer, fields: Iterable[str], cause: str) -> Iterator[InvalidInput]:
    """Writing out a default asks for nothing, so that is allowed."""
    given = layer.model_fields_set
    for field in fields:
        if field in given:
            value, default = getattr(layer, field), DEFAULTS[field]
            if value is not None and (default is None or value != default):
                yield InvalidInput(cause, layer.id, field)


def _corner_faults(layer: Layer, corners: tuple[tuple[float, float], ...]) -> Iterator[InvalidInput]:
    """Four points are convex when the outline turns the same way at each."""
    turns = []
    for at in range(4):
        (ax, ay), (bx, by), (cx, cy) = corners[at - 2], corners[at - 1], corners[at]
        turns.append((bx - ax) * (cy - by) - (by - ay) * (cx - bx))
    if min(turns) > 0 or max(turns) < 0:
        return
    fault = "flat" if 0 in turns else "crossed" if sum(turn > 0 for turn in turns) == 2 else "concave"
    cause = f"the shape is {fault}: give top left, top right, bottom right, bottom left of a convex shape"
    yield InvalidInput(cause, layer.id, "corners")
