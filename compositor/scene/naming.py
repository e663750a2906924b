"""Ids for layers that come without one."""

import re
from collections.abc import Container, Iterator
from itertools import count

from compositor.scene.document import Layer


def default_ids(given: list[str | None]) -> list[str]:
    """Fill the gaps with `layer-N`, N being the place in document order, or the next number that is free."""
    taken = set(given)
    ids = []
    number = 0
    for place, name in enumerate(given, 1):
        while name is None:
            number = max(place, number + 1)
            name = None if f"layer-{number}" in taken else f"layer-{number}"
        ids.append(name)
    return ids


def with_ids(layers: list[Layer], ids: Iterator[str]) -> list[Layer]:
    """Name layers in document order, copying only groups and those that change."""
    named = []
    for layer in layers:
        name = next(ids)
        if layer.layers:
            layer = layer.model_copy(update={"id": name, "layers": with_ids(layer.layers, ids)})
        elif layer.id is None:
            layer = layer.model_copy(update={"id": name})
        named.append(layer)
    return named


def id_from_name(name: str, taken: Container[str]) -> str:
    """A valid, free id for an upload or an imported layer: its name, with `-2` on a repeat."""
    stem = re.sub(r"[/\x00-\x1f\ud800-\udfff]", "_", name)[:240]
    if stem in ("", ".", ".."):
        stem = "layer"
    if stem not in taken:
        return stem
    return next(f"{stem}-{repeat}" for repeat in count(2) if f"{stem}-{repeat}" not in taken)
