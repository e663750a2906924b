"""Adding, changing and removing layers. Each takes a parsed scene, leaves it alone, and returns a new one.

The layers that an edit does not touch stay the same objects, so that their drawing and their JSON can be reused.
"""

from collections.abc import Mapping
from contextlib import suppress
from operator import attrgetter

from compositor.errors import CompositorError, InvalidInput, NotFound, blaming
from compositor.scene.checks import check_layers
from compositor.scene.document import Layer, Scene, walk
from compositor.scene.naming import default_ids
from compositor.scene.order import moved_among
from compositor.scene.parse import parse_layer, parse_scene
from compositor.scene.patch import Overrides, Patch, merge_patch, plain
from compositor.scene.tree import children, ids, lineage, no_such_layer, places, with_children
from compositor.settings import Settings


def add_layer(scene: Scene, layer: Layer | Patch, parent_id: str | None, settings: Settings) -> Scene:
    """It goes last among its siblings and, if it has no depth, in front of them."""
    groups = [] if parent_id is None else lineage(scene, parent_id)
    parent = groups[-1] if groups else scene
    if parent.layers is None:
        raise InvalidInput("it is not a group, so it cannot hold a layer", parent_id, "parent")
    fields = plain(layer)
    if fields.get("id") is None:
        fields["id"] = default_ids([*(other.id for other in walk(scene.layers)), None])[-1]
    added = parse_layer(fields, settings)
    scene = parse_scene(with_children(scene, groups, [*parent.layers, added]), settings)
    if "depth" in fields or added.clip is not None or parent.order == "listed":
        return scene
    *groups, _ = lineage(scene, added.name)
    return with_children(scene, groups, moved_among(groups[-1] if groups else scene, added.name, "front"))


def remove_layer(scene: Scene, layer_id: str, settings: Settings) -> Scene:
    """Refused while another layer is clipped to it or casts onto it."""
    *groups, layer = lineage(scene, layer_id)
    others = [other for other in children(groups[-1] if groups else scene) if other is not layer]
    return parse_scene(with_children(scene, groups, others), settings)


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
    if not reshaped:
        # Other layers depend only on their ids and kinds. If one names a layer that is left out, all are checked.
        with suppress(InvalidInput):
            check_layers(with_children(scene, [], changed))
            return scene
    return parse_scene(scene, settings)


def _patched(layer: Layer, patch: Patch, settings: Settings) -> Layer:
    if not isinstance(patch, Mapping):
        raise InvalidInput("a patch must be an object of the fields to change")
    fields = layer.model_dump(exclude_unset=True, exclude={"layers"})
    if layer.layers is not None:
        fields["layers"] = layer.layers
    # A null would vanish in the merge, and with it a misspelt name.
    unknown = {name: value for name, value in patch.items() if name not in Layer.model_fields}
    return parse_layer({"id": layer.id, **merge_patch(fields, patch), **unknown}, settings)
