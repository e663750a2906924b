"""Adding, changing and removing layers. Each takes a parsed scene, leaves it alone, and returns a new one."""

from collections.abc import Mapping

from compositor.errors import InvalidInput, blaming
from compositor.scene.document import Layer, Scene, walk
from compositor.scene.naming import default_ids
from compositor.scene.order import moved_among
from compositor.scene.parse import parse_layer, parse_scene
from compositor.scene.patch import Overrides, Patch, merge_patch, plain
from compositor.scene.tree import children, lineage, no_such_layer, with_children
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
    lineage(scene, layer_id)
    return apply_overrides(scene, {layer_id: patch}, settings)


def apply_overrides(scene: Scene, overrides: Overrides, settings: Settings) -> Scene:
    """Merge-patch layers by id, and check the result as a whole."""
    unused = dict(overrides)

    def visit(layers: list[Layer]) -> list[Layer]:
        visited = []
        for layer in layers:
            if layer.layers and unused:
                layer = layer.model_copy(update={"layers": visit(layer.layers)})
            if layer.id in unused:
                with blaming(layer.id):
                    layer = _patched(layer, unused.pop(layer.name), settings)
            visited.append(layer)
        return visited

    layers = visit(scene.layers)
    if unused:
        unknown = next(iter(unused))
        raise InvalidInput(no_such_layer(scene, unknown), unknown, "overrides")
    return parse_scene(scene.model_copy(update={"layers": layers}), settings)


def _patched(layer: Layer, patch: Patch, settings: Settings) -> Layer:
    if not isinstance(patch, Mapping):
        raise InvalidInput("a patch must be an object of the fields to change")
    fields = layer.model_dump(exclude_unset=True, exclude={"layers"})
    if layer.layers is not None:
        fields["layers"] = layer.layers
    # A null would vanish in the merge, and with it a misspelt name.
    unknown = {name: value for name, value in patch.items() if name not in Layer.model_fields}
    return parse_layer({"id": layer.id, **merge_patch(fields, patch), **unknown}, settings)
