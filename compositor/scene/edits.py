"""Adding, changing and removing layers. Each takes a parsed scene, leaves it alone, and returns a new one.

The layers that an edit does not touch stay the same objects, so that their drawing and their JSON can be reused.
"""

from collections.abc import Mapping
from contextlib import suppress
from itertools import count, filterfalse, repeat
from operator import attrgetter, indexOf, is_

from pydantic import ValidationError

from compositor.errors import CompositorError, InvalidInput, NotFound, blaming
from compositor.scene.document import Layer, Scene
from compositor.scene.links import LINKING, named_by
from compositor.scene.order import moved_among
from compositor.scene.parse import parse_layer, parse_scene
from compositor.scene.patch import Overrides, Patch, as_data, merge_patch
from compositor.scene.tree import (
    children,
    every_layer,
    given_fields,
    ids,
    lineage,
    no_such_layer,
    places,
    with_children,
)
from compositor.settings import Settings

_ASSIGNABLE = Layer.model_fields.keys() - {"layers"}


def add_layer(scene: Scene, layer: Layer | Patch, parent_id: str | None, settings: Settings) -> Scene:
    """It goes last among its siblings and, if it has no depth, in front of them."""
    groups = [] if parent_id is None else lineage(scene, parent_id)
    parent = groups[-1] if groups else scene
    if parent.layers is None:
        raise InvalidInput("it is not a group, so it cannot hold a layer", parent_id, "parent")
    fields, taken = as_data(layer), list(ids(every_layer(scene.layers)))
    if fields.get("id") is None:
        names = (f"layer-{number}" for number in count(len(taken) + 1))
        fields["id"] = next(filterfalse(set(taken).__contains__, names))
    added = parse_layer(fields, settings)
    new = list(ids(every_layer([added])))
    scene = with_children(scene, groups, [*parent.layers, added])
    fits = all(new) and set(new).isdisjoint(taken) and len(taken) + len(new) <= settings.max_layers
    scene = _checked(scene, _alone(scene, groups, [added]) if fits else None, settings)
    if "depth" in fields or added.clipped_to is not None or parent.order == "listed":
        return scene
    groups = lineage(scene, parent_id) if parent_id else []
    return with_children(scene, groups, moved_among(groups[-1] if groups else scene, added.name, "front"))


def remove_layer(scene: Scene, layer_id: str, settings: Settings) -> Scene:
    """Refused while another layer is clipped to it, casts onto it or matches it."""
    *groups, removed = lineage(scene, layer_id)
    others = list(children(groups[-1] if groups else scene))
    del others[indexOf(map(is_, others, repeat(removed)), True)]
    scene = with_children(scene, groups, others)
    return _checked(scene, None if _has_links(scene) else _alone(scene, groups, []), settings)


def update_layer(scene: Scene, layer_id: str, patch: Patch, settings: Settings) -> Scene:
    return _overridden(scene, {layer_id: patch}, settings, NotFound, None)


def apply_overrides(scene: Scene, overrides: Overrides, settings: Settings) -> Scene:
    """Merge-patch layers by id, and check the result."""
    return _overridden(scene, overrides, settings, InvalidInput, "overrides")


def _overridden(
    scene: Scene, overrides: Overrides, settings: Settings, unknown: type[CompositorError], field: str | None
) -> Scene:
    unused, reshaped = dict(overrides), False

    def visit(layers: list[Layer]) -> tuple[list[Layer], list[Layer]]:
        """The layers afterwards; and the changed ones alone, in groups that hold nothing else."""
        nonlocal reshaped
        patches = {
            at: unused.pop(layers[at].name)
            for at in places(map(unused.__contains__, ids(layers)), len(unused))
        }
        after, changed = list(layers), {}
        for at in places(map(attrgetter("layers"), layers)) if unused else ():
            inner, inner_changed = visit(children(layers[at]))
            if inner_changed:
                after[at], changed[at] = (
                    with_children(layers[at], [], each) for each in (inner, inner_changed)
                )
            if not unused:
                break
        for at, patch in patches.items():
            with blaming(layers[at].id):
                after[at] = changed[at] = _patched(after[at], patch, settings)
            reshaped |= "layers" in patch or (after[at].id, after[at].kind) != (
                layers[at].id,
                layers[at].kind,
            )
        return after, list(changed.values())

    layers, changed = visit(scene.layers)
    for layer_id in unused:
        raise unknown(no_such_layer(scene, layer_id), layer_id, field)
    scene = with_children(scene, [], layers)
    return _checked(scene, None if reshaped else with_children(scene, [], changed), settings)


def _checked(scene: Scene, part: Scene | None, settings: Settings) -> Scene:
    """`part` has only the changed layers, if the others cannot be affected. If it fails, all of them are checked."""
    if part is not None:
        with suppress(InvalidInput):  # It may only have named a layer that is left out.
            parse_scene(part, settings)
            return scene
    return parse_scene(scene, settings)


def _alone(scene: Scene, groups: list[Layer], layers: list[Layer]) -> Scene:
    """With nothing but these layers, in these groups."""
    for group in reversed(groups):
        layers = [with_children(group, [], layers)]
    return with_children(scene, [], layers)


def _has_links(scene: Scene) -> bool:
    if given_fields(scene.layers).isdisjoint(("layers", *LINKING)):  # Far quicker than asking each.
        return False
    return any(map(named_by, every_layer(scene.layers)))


def _patched(layer: Layer, patch: Patch, settings: Settings) -> Layer:
    if not isinstance(patch, dict | Mapping):
        raise InvalidInput("a patch must be an object of the fields to change")
    merges = any(each is None or hasattr(each, "keys") for each in patch.values())
    if patch.keys() <= _ASSIGNABLE and not merges:
        # Assigning checks only these values. The longer way explains a fault.
        with suppress(ValidationError):
            patched = layer.model_copy()
            for name, value in patch.items():
                setattr(patched, name, value)
            return patched
    fields = layer.model_dump(exclude_unset=True, exclude={"layers"})
    if layer.layers is not None:
        fields["layers"] = layer.layers
    # A null would vanish in the merge, and with it a misspelt name.
    unknown = {name: value for name, value in patch.items() if name not in Layer.model_fields}
    return parse_layer({"id": layer.id, **merge_patch(fields, patch), **unknown}, settings)
