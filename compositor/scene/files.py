"""Where a scene names files."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from operator import is_
from typing import Any, TypeVar

from compositor.errors import CompositorError, blaming
from compositor.scene.document import Scene, walk
from compositor.scene.patch import Overrides
from compositor.scene.values import FILE_TYPES, FileLike

T = TypeVar("T")
Change = Callable[[FileLike], FileLike]
Steps = tuple[str, ...]
"""The way to a variable, with `EACH` for the items of a list."""
EACH = "*"

# A layer's field, and the way from there to a file, through objects and lists of them.
_FILE_FIELDS = tuple(
    (path.partition(".")[0], tuple(path.split(".")[1:]))
    for path in (
        *(
            "image",
            "font",
            "text.font",
            "kept_fonts.file",
            "kept_estimates.of",
            "kept_estimates.file",
            "cutout.matte",
            "raster.image",
            "fill.pattern",
            "mask.image",
            "depth.map",
            "displace.map",
        ),
        *("adjust.lookup", "styles.overlay.color.pattern", "styles.stroke.color.pattern"),
    )
)
_FILE_PATHS = frozenset(".".join((outer, *inner)) for outer, inner in _FILE_FIELDS)
_PLACES = re.compile(r"\.[0-9]+")
_LONE_VARIABLE = re.compile(r"\s*\{\{\s*([\w.-]+)\s*\}\}\s*")
_DEEPEST = 16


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
        if sizes := fields_of(fields.get("sizes")):
            updates["sizes"] = {size: _map_size(each, change) for size, each in sizes.items()}
        if data := fields_of(fields.get("data")):
            updates["data"] = map_data(data, file_variables(node), change)
    return _updated(node, updates) if updates else node


def map_data(value: Any, variables: Collection[Steps], change: Change, steps: Steps = ()) -> Any:
    """A template's values with each file replaced. A string is a file only in one of these variables."""
    if len(steps) > _DEEPEST:  # Validation refuses it.
        return value
    if isinstance(value, Mapping):
        return {name: map_data(each, variables, change, (*steps, name)) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [map_data(each, variables, change, (*steps, EACH)) for each in value]
    if isinstance(value, FILE_TYPES) and (not isinstance(value, str) or (value and steps in variables)):
        with blaming(None, ".".join(map(str, ("data", *steps)))):
            return change(value)
    return value


def file_variables(scene: object) -> frozenset[Steps]:
    """Those that alone make up the binding of a field that takes a file."""
    return bound_variables(scene, _FILE_PATHS)


def bound_variables(scene: object, paths: Collection[str]) -> frozenset[Steps]:
    """Those that alone make up the binding of one of these fields, at any size."""
    sizes = fields_of(fields_of(scene).get("sizes")).values()
    patches, found = [fields_of(fields_of(each).get("overrides")) for each in sizes], set[Steps]()

    def steps_of(name: str, item: Steps) -> Steps:
        first, *rest = name.split(".")
        return (*item, *rest) if first == "item" and item else (first, *rest)

    def visit(fields: Mapping[str, Any], item: Steps) -> None:
        if isinstance(repeated := fields.get("repeat"), str):
            item = *steps_of(repeated, item), EACH
        for own in fields, *(fields_of(each.get(str(fields.get("id")))) for each in patches):
            for path, source in fields_of(own.get("bind")).items():
                if _PLACES.sub("", str(path)) in paths and (name := lone_variable(source)):
                    found.add(steps_of(name, item))
        for layer in layers if isinstance(layers := fields.get("layers"), list | tuple) else ():
            visit(fields_of(layer), item)

    visit(fields_of(scene), ())
    return frozenset(found)


def makes_file_names(scene: Scene) -> bool:
    """Whether a field that takes a file is bound to more than a variable."""
    patches = (patch for size in (scene.sizes or {}).values() for patch in size.overrides.values())
    bindings = [fields_of(fields_of(each).get("bind")) for each in (*walk(scene.layers), *patches)]
    return any(is_file_field(path) and not lone_variable(each[path]) for each in bindings for path in each)


def is_file_field(path: str) -> bool:
    return _PLACES.sub("", path) in _FILE_PATHS


def lone_variable(source: object) -> str | None:
    found = _LONE_VARIABLE.fullmatch(source) if isinstance(source, str) else None
    return found[1] if found else None


def _map_size(size: object, change: Change) -> object:
    overrides = fields_of(fields_of(size).get("overrides"))
    return _updated(size, {"overrides": map_overrides(overrides, change)}) if overrides else size


def files_in(node: object) -> list[FileLike]:
    """Those of a scene, layer or patch."""
    return _noted(partial(map_files, node))


def files_in_data(data: object, variables: Collection[Steps]) -> list[FileLike]:
    return _noted(partial(map_data, data, variables))


def _noted(visit: Callable[[Change], object]) -> list[FileLike]:
    found: list[FileLike] = []

    def note(file: FileLike) -> FileLike:
        found.append(file)
        return file

    visit(note)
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
