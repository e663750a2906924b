"""Where two revisions of a scene differ, so that the cost of storing an edit does not grow with the scene.

Edits leave the layers that they do not touch the same objects, so it is enough to compare identities.
"""

import sys
from collections.abc import Iterable
from operator import is_not
from typing import NamedTuple

from compositor.scene.document import Layer, Scene, walk
from compositor.scene.tree import Parent, children, places, with_children
from compositor.store.history import Splice


class Difference(NamedTuple):
    """Among the children of the last of `groups`, or else of the scene, `new` stands at `start` for `old`."""

    groups: list[Layer]
    start: int
    old: list[Layer]
    new: list[Layer]

    def put(self, scene: Scene) -> Scene:
        """The later scene again, for a `new` that has been replaced since."""
        layers = list(children(self.groups[-1] if self.groups else scene))
        layers[self.start : self.start + len(self.new)] = self.new
        return with_children(scene, self.groups, layers)

    def splice(self, document: str) -> Splice | None:
        """The text of a layer occurs only once, since it holds its id. Another release may have written another."""
        old = _text(self.old)
        start = document.find(old)
        return None if start < 0 else Splice(start, start + len(old), _text(self.new))


def differences(before: Parent, after: Parent) -> list[Difference]:
    """To be made one after the other. There are none if they differ in more than some of their children."""
    old, new = children(before), children(after)
    if not (old and new) or _own_fields(before) != _own_fields(after):
        return []
    # At least one layer of each is left, which gives an addition or a removal its place in the text.
    most = min(len(old), len(new)) - 1
    start = min(_shared(old, new), most)
    end = min(_shared(reversed(old), reversed(new)), most - start)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) == len(new) == 1 and (within := differences(old[0], new[0])):
        return [each._replace(groups=[*new, *each.groups]) for each in within]
    if len(old) == len(new) > 3:  # One layer may have passed all the others.
        if _are_same(old[1:], new[:-1]):
            return [
                Difference([], start, old[:2], new[:1]),
                Difference([], start + len(new) - 2, old[-1:], new[-2:]),
            ]
        if _are_same(old[:-1], new[1:]):
            return [
                Difference([], start + len(new) - 1, old[-2:], new[-1:]),
                Difference([], start, old[:1], new[:2]),
            ]
    return [Difference([], start, old, new)]


def sharing_layers(scene: Scene, earlier: Scene) -> Scene:
    """With the earlier scene's objects for the layers that are equal, whose drawing the engine can then reuse."""
    known = {layer.id: layer for layer in walk(earlier.layers)}

    def shared(layer: Layer) -> Layer:
        if (old := known.get(layer.id)) is layer:
            return layer
        if layer.layers:
            layer = layer.model_copy(update={"layers": list(map(shared, layer.layers))})
        if old is None or old.kind != layer.kind or _own_fields(old) != _own_fields(layer):
            return layer
        return old if _are_same(children(old), children(layer)) else layer

    return scene.model_copy(update={"layers": list(map(shared, scene.layers))}) if scene.layers else scene


def to_json(node: Parent) -> str:
    return node.model_dump_json(exclude_unset=True)


def _text(layers: list[Layer]) -> str:
    return ",".join(map(to_json, layers))


def _own_fields(node: Parent) -> dict[str, object]:
    return node.model_dump(exclude_unset=True, exclude={"layers"})


def _are_same(old: list[Layer], new: list[Layer]) -> bool:
    return len(old) == len(new) and not any(map(is_not, old, new))


def _shared(old: Iterable[Layer], new: Iterable[Layer]) -> int:
    """How many layers they begin with alike."""
    return next(places(map(is_not, old, new)), sys.maxsize)
