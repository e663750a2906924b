"""Which field of which layer a column stands for, and a record as overrides."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from compositor.assets.local import is_path
from compositor.batch.cells import Kinds, has_value, is_empty, kinds_of, parse_cell
from compositor.batch.headers import Relevance
from compositor.batch.workbooks.cells import Faulty, as_shown
from compositor.errors import InvalidInput, blaming
from compositor.scene.document import Layer, Scene, walk
from compositor.scene.explain import validated
from compositor.scene.files import files_of, map_overrides
from compositor.scene.hints import did_you_mean, field_hint
from compositor.scene.patch import Overrides, as_patch
from compositor.scene.tree import lineage
from compositor.scene.values import FileLike

_FILE = "file"
_LONGEST_TITLE = 1000
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class Target(NamedTuple):
    layer: str
    path: tuple[str, ...]
    kinds: Kinds


class Columns:
    """`title.text` or `title.shadow.color`, in any letter case; or a layer's id alone, for its content.

    Files lie relative to `folder`, if there is one. `pattern` makes a file's name of the cells, in the place of `file`.
    """

    def __init__(self, scene: Scene, folder: Path | None, pattern: str | None) -> None:
        self.ignored: list[str] = []
        self._noted: set[str] = set()
        self.decimal_mark: str | None = "."
        self._scene = scene
        self._folder = folder
        self._pattern = pattern
        self._in_name = {_folded(title) for title in _PLACEHOLDER.findall(pattern or "{file}")}
        self._layers = {layer.name: layer for layer in walk(scene.layers)}
        self._alike: dict[str, list[Layer]] = {}
        for name, layer in self._layers.items():
            self._alike.setdefault(_folded(name), []).append(layer)
        self._target = lru_cache(65_536)(self._find)
        self._path = lru_cache(4096)(self._locate)
        self._checked = lru_cache(16)(self._check)

    def relevance(self, title: str) -> Relevance:
        try:
            target = self._target(title)
        except InvalidInput:
            return Relevance.MISSPELT
        if target is None:
            return Relevance.FILE if _folded(title) in self._in_name else Relevance.NONE
        return Relevance.NAME if _folded(title) in self._alike else Relevance.FIELD

    def taking(self, kind: type, titles: Iterable[str]) -> set[int]:
        """The places of the columns whose fields take that kind of value."""
        targets = map(self._target, titles)
        return {at for at, target in enumerate(targets) if target and kind in target.kinds}

    def check(self, titles: Iterable[str]) -> None:
        self._checked(tuple(titles))

    def overrides(self, record: Mapping[Any, Any]) -> Overrides:
        if None in record:
            raise InvalidInput(record[None])
        self.check(record)
        return self._overrides(record)

    def files(self, record: Mapping[Any, Any]) -> list[FileLike]:
        """Those that its good cells name."""
        found: list[FileLike] = []
        for title, value in record.items():
            with suppress(InvalidInput):
                found += files_of(self._overrides({title: value}))
        return found

    def _overrides(self, record: Mapping[Any, Any]) -> Overrides:
        overrides: dict[str, dict[str, Any]] = {}
        without_image = []
        for title, value in record.items():
            if (target := self._target(title)) is None:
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
            if all(self._is_visible(layer, overrides) for layer in lineage(self._scene, name)):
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
            examples = ", ".join(f"{name}.{layer.kind}" for name, layer in list(self._layers.items())[:10])
            raise InvalidInput(f"no column names a layer of the scene; a header may hold {examples}")
        if self._pattern and (missing := self._in_name - {"n", *map(_folded, titles)}):
            raise InvalidInput(f"there is no column {min(missing)!r}", field="name")

    def _find(self, title: str) -> Target | None:
        """An id may hold dots itself, so the longest that fits is taken."""
        if len(str(title)) > _LONGEST_TITLE:
            return None
        parts = str(title).split(".")
        for cut in range(len(parts), 0, -1):
            if layer := self._layer(".".join(parts[:cut])):
                path = tuple(re.sub(r"[ -]", "_", _folded(part)) for part in parts[cut:]) or (layer.kind,)
                if kinds := kinds_of(path):
                    return Target(layer.name, path, kinds)
                hint = field_hint(Layer, path)
                raise InvalidInput(f"column {title!r}: a layer has no field {'.'.join(path)!r}{hint}")
        if any(_folded(part) in Layer.model_fields for part in parts[1:]):
            raise InvalidInput(
                f"column {title!r}: the scene has no such layer{did_you_mean(parts[0], self._layers)}"
            )
        return None

    def _layer(self, name: str) -> Layer | None:
        alike = [self._layers[name]] if name in self._layers else self._alike.get(_folded(name), [])
        if len(alike) > 1:
            raise InvalidInput(f"{name!r} could be the layer {alike[0].id!r} or {alike[1].id!r}")
        return alike[0] if alike else None

    def file(self, file: FileLike) -> FileLike:
        return self._path(file) if self._folder and isinstance(file, str | Path) and is_path(file) else file

    def _locate(self, file: str | Path) -> Path:
        assert self._folder is not None
        return self._folder / (file.replace("\\", "/") if isinstance(file, str) else file)

    def _names(self, title: str, value: object) -> bool:
        return _folded(title) in self._in_name and not is_empty(value)


@lru_cache(4096)
def _folded(title: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(title)).casefold().split())


def _put(fields: dict[str, Any], path: tuple[str, ...], value: object) -> None:
    for name in path[:-1]:
        if not isinstance(fields := fields.setdefault(name, {}), dict):
            raise InvalidInput(f"another column gives all of {name!r}")
    fields[path[-1]] = value
