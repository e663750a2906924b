"""Which variable, or which field of which layer, a column stands for; and what a record gives those."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import chain, islice
from operator import getitem
from typing import Any, NamedTuple

from compositor.batch.headers import Relevance
from compositor.errors import InvalidInput, blaming
from compositor.scene.document import Layer, walk
from compositor.scene.explain import validated
from compositor.scene.files import (
    Change,
    file_variables,
    files_in,
    files_in_data,
    files_of,
    makes_file_names,
    map_data,
    map_files,
    map_overrides,
)
from compositor.scene.hints import did_you_mean, field_hint
from compositor.scene.patch import Overrides, as_data, as_patch
from compositor.scene.tree import lineage
from compositor.scene.values import FileLike
from compositor.templates.cells import Kinds, has_value, is_empty, kinds_of, parse_cell
from compositor.templates.sheet_cells import Faulty, as_shown
from compositor.templates.template import Template
from compositor.templates.variables import values_for

_FILE = "file"
_LONGEST_TITLE = 1000
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class Values(NamedTuple):
    overrides: Overrides
    data: dict[str, Any] | None
    """None if the scene has no variables."""


class Target(NamedTuple):
    layer: str | None
    """None for a variable."""
    path: tuple[str, ...]
    kinds: Kinds


class Columns:
    """`title.text` or `title.shadow.color`, in any letter case; a variable; or a layer's id alone, for its content.

    `locate` finds the files that cells name. `pattern` makes a file's name of the cells, in the place of `file`.
    `shared` has values for the variables that have no column.
    """

    def __init__(
        self, template: Template, locate: Change | None, pattern: str | None, shared: Mapping[str, Any] = {}
    ) -> None:
        scene, self._template, self._shared = template.scene, template, shared
        self._file_variables = file_variables(scene)
        self._makes_names = scene.data is not None and makes_file_names(scene)
        self.ignored: list[str] = []
        self._noted: set[str] = set()
        self.decimal_mark: str | None = "."
        self.scene = scene
        self.file: Change = locate or (lambda file: file)
        self._pattern = pattern
        self._in_name = {_folded(title) for title in _PLACEHOLDER.findall(pattern or "{file}")}
        self._layers = {layer.name: layer for layer in walk(scene.layers)}
        self._alike: dict[str, list[Layer]] = {}
        for name, layer in self._layers.items():
            self._alike.setdefault(_folded(name), []).append(layer)
        self._target = lru_cache(65_536)(self._find)
        self._checked = lru_cache(16)(self._check)

    def relevance(self, title: str) -> Relevance:
        try:
            target = self._target(title)
        except InvalidInput:
            return Relevance.MISSPELT
        if target is None:
            return Relevance.FILE if _folded(title) in self._in_name else Relevance.NONE
        return Relevance.NAME if _folded(title) in self._alike or not target.layer else Relevance.FIELD

    def taking(self, kind: type, titles: Iterable[str]) -> set[int]:
        """The places of the columns whose fields take that kind of value."""
        targets = map(self._target, titles)
        return {at for at, target in enumerate(targets) if target and kind in target.kinds}

    def check(self, titles: Iterable[str]) -> None:
        self._checked(tuple(titles))

    def values(self, record: Mapping[Any, Any]) -> Values:
        if None in record:
            raise InvalidInput(record[None])
        self.check(record)
        return Values(self._overrides(record), self._data(record))

    def made_files(self, values: Values) -> list[FileLike]:
        """Those whose names the scene's bindings make."""
        with suppress(InvalidInput):  # The worker reports it.
            if self._makes_names:
                return files_in(self._template.instance(None, values.data, values.overrides, self.file))
        return []

    def files(self, record: Mapping[Any, Any]) -> list[FileLike]:
        """Those that its good cells name."""
        found: list[FileLike] = []
        for title, value in record.items():
            with suppress(InvalidInput):
                found += files_of(self._overrides({title: value}))
                found += files_in_data(self._data({title: value}), self._file_variables)
        with suppress(InvalidInput):
            found += self.made_files(self.values(record)) if self._makes_names else ()
        return found

    def portable(self, record: Mapping[Any, Any], change: Change) -> dict[str, Any]:
        """With its files replaced, and as text what only names its picture. JSON then keeps its meaning."""
        cells = dict[str, Any]()
        for title, value in record.items():
            cells[str(title)] = value if is_empty(value) else str(value)
            with suppress(InvalidInput):  # The row fails when it is read.
                if target := self._target(title):
                    cells[str(title)] = self._with_files(title, target, as_data(value), change)
        return cells

    def _with_files(self, title: str, target: Target, value: object, change: Change) -> object:
        if target.layer is None:
            return map_data(value, self._file_variables, change, target.path)
        if isinstance(value, Mapping) and _folded(title) in self._alike:
            return map_files(value, change)
        _put(patch := dict[str, Any](), target.path, value)
        return reduce(getitem, target.path, map_files(patch, change))

    def _data(self, record: Mapping[Any, Any]) -> dict[str, Any] | None:
        if self.scene.data is None and not self._shared:
            return None
        cells = map_data(self._shared, (), lambda file: file)
        for title, value in record.items():
            if (target := self._target(title)) and target.layer is None:
                _put(cells, target.path, value)
        values = values_for(self.scene, self._template.variables, cells, self.decimal_mark)
        data: dict[str, Any] = map_data(values, self._file_variables, self.file)
        return data

    def _overrides(self, record: Mapping[Any, Any]) -> Overrides:
        overrides: dict[str, dict[str, Any]] = {}
        without_image = []
        for title, value in record.items():
            if (target := self._target(title)) is None or target.layer is None:
                continue
            fields = overrides.setdefault(target.layer, {})
            if isinstance(value, Mapping) and _folded(title) in self._alike:
                fields |= as_patch(value)
            elif has_value(value, target.kinds):
                with blaming(target.layer, ".".join(target.path)):
                    _put(fields, target.path, parse_cell(value, target.kinds, self.decimal_mark))
            elif target.path == ("image",) and self._layers[target.layer].image is not None:
                without_image.append(target.layer)
        for name in without_image:
            if all(self._is_visible(layer, overrides) for layer in lineage(self.scene, name)):
                raise InvalidInput(
                    f"the cell is empty: name a file, or set {name}.visible to false", name, "image"
                )
        return map_overrides(overrides, self.file)

    def name(self, record: Mapping[Any, Any], place: str) -> str:
        cells = {
            _folded(title): as_shown(value) for title, value in record.items() if self._names(title, value)
        }
        if faults := [cell for cell in cells.values() if isinstance(cell, Faulty)]:
            raise InvalidInput(faults[0], field="name")
        if self._pattern is None:
            return str(cells.get(_FILE, place))
        return _PLACEHOLDER.sub(
            lambda found: str(({"n": place} | cells).get(_folded(found[1]), "")), self._pattern
        )

    def is_named(self, record: Mapping[Any, Any]) -> bool:
        return any(self._names(title, value) for title, value in record.items())

    def _is_visible(self, layer: Layer, overrides: Overrides) -> bool:
        return validated(
            Layer, {"visible": overrides.get(layer.name, {}).get("visible", layer.visible)}
        ).visible

    def _check(self, titles: tuple[str, ...]) -> None:
        seen: dict[object, str] = {}
        for title in filter(None, titles):
            target = self._target(title)
            if target is None and _folded(title) not in self._in_name:
                self.ignored += [title] * (title not in self._noted)
                self._noted.add(title)
            elif (key := target[:2] if target else _folded(title)) in seen:
                raise InvalidInput(f"the columns {seen[key]!r} and {title!r} mean the same")
            else:
                seen[key] = title
        if not any(isinstance(key, tuple) for key in seen):
            fields = (f"{name}.{layer.kind}" for name, layer in self._layers.items())
            examples = ", ".join(islice(chain(self.scene.data or (), fields), 10))
            what = "a variable or a layer" if self.scene.data else "a layer"
            raise InvalidInput(f"no column names {what} of the scene; a header may hold {examples}")
        if self._pattern and (missing := self._in_name - {"n", *map(_folded, titles)}):
            raise InvalidInput(f"there is no column {min(missing)!r}", field="name")

    def _find(self, title: str) -> Target | None:
        """An id may hold dots itself, so the longest that fits is taken."""
        if len(str(title)) > _LONGEST_TITLE:
            return None
        parts = str(title).split(".")
        if variable := self._variable(parts):
            return variable
        for cut in range(len(parts), 0, -1):
            if layer := self._layer(".".join(parts[:cut])):
                path = tuple(map(_as_name, parts[cut:])) or (layer.kind,)
                if not any(map(str.isdecimal, path)) and (kinds := kinds_of(path)):
                    return Target(layer.name, path, kinds)
                hint = field_hint(Layer, path)
                raise InvalidInput(f"column {title!r}: a layer has no field {'.'.join(path)!r}{hint}")
        if any(_folded(part) in Layer.model_fields for part in parts[1:]):
            raise InvalidInput(
                f"column {title!r}: the scene has no such layer{did_you_mean(parts[0], self._layers)}"
            )
        return None

    def _variable(self, parts: list[str]) -> Target | None:
        kind, path = self._template.variables, list[str]()
        for part in parts:
            alike = (name for name in kind.members if _as_name(name) == _as_name(part))
            if kind.name != "object" or not (name := part if part in kind.members else next(alike, None)):
                return None
            kind, path = kind.members[name], [*path, name]
        return Target(None, tuple(path), kind.kinds)

    def _layer(self, name: str) -> Layer | None:
        alike = [self._layers[name]] if name in self._layers else self._alike.get(_folded(name), [])
        if len(alike) > 1:
            raise InvalidInput(f"{name!r} could be the layer {alike[0].id!r} or {alike[1].id!r}")
        return alike[0] if alike else None

    def _names(self, title: str, value: object) -> bool:
        return _folded(title) in self._in_name and not is_empty(value)


@lru_cache(4096)
def _folded(title: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(title)).casefold().split())


def _as_name(part: str) -> str:
    return re.sub(r"[ -]", "_", _folded(part))


def _put(fields: dict[str, Any], path: tuple[str, ...], value: object) -> None:
    for name in path[:-1]:
        if not isinstance(fields := fields.setdefault(name, {}), dict):
            raise InvalidInput(f"another column gives all of {name!r}")
    fields[path[-1]] = value
