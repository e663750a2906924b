"""Which of a scene's layers and groups can stand by themselves in a plain stack."""

from collections.abc import Iterator

from compositor.scene.document import Layer, walk
from compositor.scene.links import clip_bases
from compositor.scene.tree import Parent, children

_OF_A_STACK = {"id", "x", "y", "width", "height", "opacity", "visible", "blend", "depth", "label", "pickable"}


def stackable(layers: list[Layer]) -> list[Layer]:
    """Without the fields that make one layer's pixels depend on another's."""
    return [
        layer.model_copy(
            update={
                "depth": sum(layer.depth_range) / 2,
                "shadow": layer.own_shadows or None,
                "adjust": layer.adjust and [step for step in layer.adjust if not step.match],
                "layers": layer.layers and stackable(layer.layers),
                "state": None,
                "reflection": None,
                "knockout": False,
            }
        )
        for layer in layers
    ]


def families_of(parent: Parent) -> list[list[Layer]]:
    """Each layer with those that are clipped to it, from the back to the front."""
    siblings = children(parent)
    bases = clip_bases(siblings)
    families = {layer.name: [layer] for layer in siblings if layer.clipped_to is None}
    for layer in siblings:
        if layer.clipped_to is not None:
            families[bases[layer.name].name].append(layer)
    listed = parent.order == "listed"
    return sorted(families.values(), key=lambda family: 0 if listed else -family[0].depth_range[0])


def opened(families: list[list[Layer]], frame: Layer) -> Iterator[tuple[list[Layer], Layer]]:
    """GIMP isolates every stack, so children that blend with what is behind their group leave it."""
    for family in families:
        group = family[0]
        leaks = group.blend == "pass-through" and not is_self_contained(group)
        if leaks and len(family) == 1 and is_stack(group) and group.visible and group.opacity == 1:
            yield from opened(families_of(group), inside(group, frame))
        else:
            yield family, frame


def inside(group: Layer, frame: Layer) -> Layer:
    """A frame is an empty group that stands for all those around a layer."""
    size = {"width": group.width or frame.width, "height": group.height or frame.height}
    return frame.model_copy(update={"x": frame.x + group.x, "y": frame.y + group.y, **size})


def is_stack(layer: Layer) -> bool:
    return layer.layers is not None and _given(layer) <= _OF_A_STACK | {"layers", "order"}


def is_self_contained(group: Layer) -> bool:
    return group.blend == "pass-through" and all(
        layer.blend in ("normal", "pass-through") and not sees_behind(layer)
        for layer in walk(children(group))
    )


def sees_behind(layer: Layer) -> bool:
    """Whether it takes more from what is behind it than its blend mode says."""
    effects = (style.effect for style in layer.styles or ())
    has_modes = any(getattr(effect, "blend", None) != "normal" for effect in effects)
    options = _given(layer) & {"blend_if", "channels", "clip_apart"} or (
        layer.styles and layer.blend != "normal"
    )
    return layer.kind == "adjust" or has_modes or bool(options)


def _given(layer: Layer) -> set[str]:
    defaults = Layer.model_fields
    return {
        name
        for name in layer.model_fields_set
        if (value := getattr(layer, name)) is not None
        and (defaults[name].default is None or value != defaults[name].default)
    }
