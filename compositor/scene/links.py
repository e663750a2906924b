"""Fields by which one layer names another: `clip`, `printed_on`, `knockout`, `onto`, `match` and a lens's `focus`."""

from typing import NamedTuple

from compositor.errors import InvalidInput
from compositor.scene.document import Layer, Scene, walk

LINKING = frozenset({"clip", "printed_on", "shadow", "reflection", "adjust"})


class Family(NamedTuple):
    """By id: each layer, and the ids of the groups around it."""

    layers: dict[str, Layer]
    groups: dict[str, tuple[str, ...]]


def receivers_of(layer: Layer) -> set[str]:
    names = {name for shadow in layer.shadows for name in shadow.receivers}
    return names | {layer.reflection.onto} if layer.reflection else names


def named_by(layer: Layer) -> set[str]:
    """The layers that its `LINKING` fields name."""
    if LINKING.isdisjoint(layer.model_fields_set):
        return set()
    return {*receivers_of(layer), *layer.matched, *filter(None, [layer.clipped_to])}


def clip_bases(siblings: list[Layer]) -> dict[str, Layer]:
    """For each sibling's id, the unclipped layer that it hangs on: itself, or the start of its chain."""
    by_id = {layer.name: layer for layer in siblings}
    bases = {layer.name: layer for layer in siblings if layer.clipped_to is None}
    for layer in siblings:
        chain: set[str] = set()
        while layer.name not in bases:
            chain.add(layer.name)
            name, field = layer.clipped_to, "clip" if layer.clip else "printed_on"
            if name not in by_id:
                raise InvalidInput(f"{name!r} is not a sibling of this layer", layer.id, field)
            if name in chain:
                raise InvalidInput(f"clipping to {name!r} makes a cycle", layer.id, field)
            layer = by_id[name]
        bases.update(dict.fromkeys(chain, bases[layer.name]))
    return bases


def check_clips(siblings: list[Layer]) -> None:
    bases = clip_bases(siblings)
    for layer in siblings:
        base = bases[layer.name]
        if layer.printed_on and (base.id != layer.printed_on or base.kind != "image"):
            cause = f"{layer.printed_on!r} must be an image, and not be clipped itself"
            raise InvalidInput(cause, layer.id, "printed_on")
        if base is not layer and base.kind == "adjust":
            raise InvalidInput(f"{base.id!r} is an adjustment layer, which has no shape", layer.id, "clip")


def check_knockout(layer: Layer, groups: list[Layer]) -> None:
    if layer.knockout is True:
        return
    for group in reversed(groups):
        if group.id == layer.knockout:
            return
        if group.blend != "pass-through":
            break
    cause = f"{layer.knockout!r} is not a group around this layer, with only pass-through groups between"
    raise InvalidInput(cause, layer.id, "knockout")


def check_focus(parent: Scene | Layer) -> None:
    focus = parent.lens and parent.lens.focus
    if isinstance(focus, str) and not any(layer.id == focus for layer in walk(parent.layers or [])):
        where = "this group" if isinstance(parent, Layer) else "the scene"
        raise InvalidInput(
            f"there is no layer {focus!r} in {where}", getattr(parent, "id", None), "lens.focus"
        )


def check_named(layer: Layer, family: Family) -> None:
    """The layers that it casts onto, and those that it matches."""
    named = [("shadow.onto", name) for shadow in layer.shadows for name in shadow.receivers]
    named += (("adjust.match", name) for name in layer.matched)
    if layer.reflection:
        named.append(("reflection.onto", layer.reflection.onto))
    for field, name in named:
        if name not in family.layers:
            raise InvalidInput(f"there is no layer {name!r}", layer.id, field)
        other, groups = family.layers[name], family.groups[name]
        if name == layer.id or layer.id in groups or name in family.groups[layer.name]:
            raise InvalidInput(f"{name!r} is this layer, inside it or around it", layer.id, field)
        if other.kind == "adjust":
            raise InvalidInput(f"{name!r} is an adjustment layer, which has no shape", layer.id, field)
        if field == "adjust.match" and any(each.matched for each in walk([other])):
            raise InvalidInput(
                f"{name!r} has a match step itself, or holds a layer that has", layer.id, field
            )
