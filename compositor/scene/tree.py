"""Finding a layer, and replacing its siblings without touching the scene that it came from.

Siblings may be thousands, so they are searched by built-in iterators, with no Python step for each.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import compress, count, groupby, islice
from operator import attrgetter, indexOf
from typing import TypeVar

from compositor.errors import NotFound
from compositor.scene.document import Layer, Scene, walk
from compositor.scene.hints import did_you_mean

Parent = Scene | Layer
P = TypeVar("P", Scene, Layer)


def lineage(scene: Scene, layer_id: str) -> list[Layer]:
    """The groups around a layer, from the outermost, and then the layer."""

    def search(siblings: list[Layer]) -> list[Layer]:
        with suppress(ValueError):
            return [siblings[indexOf(ids(siblings), layer_id)]]
        for group in filter(attrgetter("layers"), siblings):
            if found := search(children(group)):
                return [group, *found]
        return []

    if found := search(scene.layers):
        return found
    raise NotFound(no_such_layer(scene, layer_id), layer_id)


def no_such_layer(scene: Scene, layer_id: str) -> str:
    names = (layer.name for layer in walk(scene.layers))
    return f"the scene has no such layer{did_you_mean(str(layer_id), names)}"


def children(parent: Parent) -> list[Layer]:
    return parent.layers or []


def every_layer(layers: list[Layer]) -> list[Layer]:
    """Quicker than `walk`, but not in document order."""
    found = list(layers)
    for inner in filter(None, map(attrgetter("layers"), layers)):
        found += every_layer(inner)
    return found


def ids(layers: Iterable[Layer]) -> Iterator[str]:
    return map(attrgetter("id"), layers)


def given_fields(layers: Iterable[Layer]) -> set[str]:
    """Those that any of them sets."""
    return set[str]().union(*[given for given, _ in groupby(map(attrgetter("model_fields_set"), layers))])


def places(truths: Iterable[object], most: int | None = None) -> Iterator[int]:
    """Where the true ones are."""
    return islice(compress(count(), truths), most)


def with_children(root: P, groups: list[Layer], layers: list[Layer]) -> P:
    """A copy in which the last of `groups`, or else the root, holds `layers`."""
    if groups:
        group = with_children(groups[0], groups[1:], layers)
        layers = list(children(root))
        layers[indexOf(ids(layers), group.id)] = group
    return root.model_copy(update={"layers": layers})
