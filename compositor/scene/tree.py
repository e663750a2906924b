"""Finding a layer, and replacing its siblings without touching the scene that it came from."""

from typing import TypeVar

from compositor.errors import NotFound
from compositor.scene.document import Layer, Scene, walk
from compositor.scene.hints import did_you_mean

Parent = Scene | Layer
P = TypeVar("P", Scene, Layer)


def lineage(scene: Scene, layer_id: str) -> list[Layer]:
    """The groups around a layer, from the outermost, and then the layer."""

    def search(siblings: list[Layer]) -> list[Layer]:
        for layer in siblings:
            if layer.id == layer_id:
                return [layer]
            if layer.layers and (found := search(layer.layers)):
                return [layer, *found]
        return []

    if found := search(scene.layers):
        return found
    raise NotFound(no_such_layer(scene, layer_id), layer_id)


def no_such_layer(scene: Scene, layer_id: str) -> str:
    ids = (layer.name for layer in walk(scene.layers))
    return f"the scene has no such layer{did_you_mean(str(layer_id), ids)}"


def children(parent: Parent) -> list[Layer]:
    return parent.layers or []


def with_children(root: P, groups: list[Layer], layers: list[Layer]) -> P:
    """A copy in which the last of `groups`, or else the root, holds `layers`."""
    if groups:
        group = with_children(groups[0], groups[1:], layers)
        layers = [group if layer.id == group.id else layer for layer in children(root)]
    return root.model_copy(update={"layers": layers})
