"""A layer or scene with values at dotted paths: those of its keyframes at one moment, or of its bindings."""

from collections.abc import Mapping
from typing import Any, TypeVar

from compositor.errors import InvalidInput
from compositor.scene.document import Layer, Scene
from compositor.scene.explain import validated
from compositor.scene.keyframes import Tracks, changed_fields, values_at

P = TypeVar("P", Scene, Layer)

_CHECKED_KEYFRAMES = 8


def with_values(node: P, values: Mapping[str, Any], source: str) -> P:
    """They take the place of the field `source`, which is blamed for a wrong one."""
    try:
        valid = validated(type(node), fields := changed_fields(node, values))
    except LookupError as error:
        raise InvalidInput(str(error), getattr(node, "id", None), source) from None
    except InvalidInput as error:
        raise InvalidInput(f"{error.field}: {error.cause}", getattr(node, "id", None), source) from None
    return node.model_copy(update={source: None, **{name: getattr(valid, name) for name in fields}})


def still(node: P, values: Mapping[str, float | str]) -> P:
    return with_values(node, values, "animate")


def samples(node: P) -> list[P]:
    """At a few of its keyframes, which show most faults. Any other shows when its frame is drawn."""
    tracks: Tracks = node.animate or {}
    times = {keyframe[0] for track in tracks.values() for keyframe in track[:2] + track[-1:]}
    chosen = sorted(times)[:: len(times) // _CHECKED_KEYFRAMES + 1]
    return [still(node, values_at(tracks, type(node), time)) for time in chosen]
