"""Where a scene names files."""

from collections.abc import Callable, Iterable, Mapping
from operator import is_
from typing import Any, TypeVar

from compositor.errors import CompositorError, blaming
from compositor.scene.patch import Overrides
from compositor.scene.values import FILE_TYPES, FileLike

T = TypeVar("T")
Change = Callable[[FileLike], FileLike]

# A layer's field, and the way from there to a file, through objects and lists of them.
_FILE_FIELDS = tuple(
    (path.partition(".")[0], tuple(path.split(".")[1:]))
    for path in (
        *(
            "image",
            "font",
            "text.font",
            "kept_fonts.file",
            "raster.image",
            "fill.pattern",
            "mask.image",
            "depth.map",
            "displace.map",
        ),
        *("adjust.lookup", "styles.overlay.color.pattern", "styles.stroke.color.pattern"),
    )
)


def map_files(node: T, change: Change, name: str | None = None) -> T:
    """A scene, layer or patch with each file replaced, copied only where it changes.

    It may be a model, or a mapping that is not validated yet: what is malformed is left to validation.
    """
    fields = fields_of(node)
    name = fields.get("id") or name
    updates: dict[str, Any] = {}
    for outer, inner in _FILE_FIELDS:
        if (value := fields.get(outer)) is None or type(value) is float or (inner and type(value) is str):
            continue
        try:
            changed = _change_each(value := updates.get(outer, value), inner, change)
        except CompositorError:  # `blaming` costs more than all the rest of a plain layer.
            with blaming(name, ".".join((outer, *inner))):
                raise
        if changed is not value:
            updates[outer] = changed
    if isinstance(children := fields.get("layers"), list | tuple):
        mapped = _unless_same(children, (map_files(child, change) for child in children))
        if mapped is not children:
            updates["layers"] = mapped
    return _updated(node, updates) if updates else node


def files_in(node: object) -> list[FileLike]:
    """Those of a scene, layer or patch."""
    found: list[FileLike] = []

    def note(file: FileLike) -> FileLike:
        found.append(file)
        return file

    map_files(node, note)
    return found


def files_of(overrides: Overrides) -> list[FileLike]:
    return [file for patch in overrides.values() for file in files_in(patch)]


def map_overrides(overrides: Overrides, change: Change) -> dict[str, Any]:
    return {layer_id: map_files(patch, change, layer_id) for layer_id, patch in overrides.items()}


def _change_each(value: object, inner: tuple[str, ...], change: Change) -> object:
    if isinstance(value, list | tuple):
        return _unless_same(value, (_change_each(item, inner, change) for item in value))
    if not inner:
        return change(value) if isinstance(value, FILE_TYPES) else value
    files = fields_of(value).get(inner[0])
    changed = None if files is None else _change_each(files, inner[1:], change)
    return value if changed is files else _updated(value, {inner[0]: changed})


def _unless_same(old: Iterable[object], items: Iterable[object]) -> Iterable[object]:
    new = list(items)
    return old if all(map(is_, old, new)) else new


def fields_of(node: object) -> Mapping[str, Any]:
    """Of a model or a mapping. Anything else has none."""
    if hasattr(node, "model_fields_set"):  # Far quicker than `isinstance` of an abstract class.
        return vars(node)
    return node if isinstance(node, dict | Mapping) else {}


def _updated(node: Any, updates: dict[str, Any]) -> Any:
    return {**node, **updates} if isinstance(node, dict | Mapping) else node.model_copy(update=updates)
