"""Ids for layers that come without one."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import chain, count
from typing import Any

from compositor.scene.document import Layer


def default_ids(given: list[str | None]) -> list[str]:
    """Fill the gaps with `layer-N`, N being the place in document order, or the next number that is free."""
    taken = set(given)
    ids = []
    number = 0
    for place, name in enumerate(given, 1):
        while name is None:
            number = place if place > number else number + 1
            if (name := f"layer-{number}") in taken:
                name = None
        ids.append(name)
    return ids


def with_ids(layers: Iterable[Any], ids: Iterator[str]) -> list[Any]:
    """Name layers in document order, validated or not, copying only groups and those that change."""
    named = []
    for layer, name in zip(layers, ids, strict=False):
        if type(layer) is dict:
            if layer.get("id") is None:
                layer = {**layer, "id": name}
            if "layers" in layer and isinstance(layer["layers"], list | tuple):
                layer = {**layer, "layers": with_ids(layer["layers"], ids)}
        elif isinstance(layer, Mapping):
            [layer] = with_ids([dict(layer)], chain([name], ids))
        elif isinstance(layer, Layer) and (layer.layers or layer.id is None):
            layer = layer.model_copy(
                update={"id": name, "layers": with_ids(layer.layers, ids)} if layer.layers else {"id": name}
            )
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
