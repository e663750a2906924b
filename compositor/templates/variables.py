"""A template's variables. Each has the type of its sample."""

import datetime
import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import TypeAdapter, ValidationError

from compositor.errors import InvalidInput
from compositor.scene.content import MAX_CHARACTERS
from compositor.scene.data import MAX_ITEMS
from compositor.scene.document import Scene
from compositor.scene.files import EACH, Steps, bound_variables, file_variables
from compositor.scene.hints import did_you_mean
from compositor.scene.values import FILE_TYPES
from compositor.templates.cells import Kinds, is_empty, parse_cell
from compositor.templates.sheet_cells import Date, Number

SETTINGS = "locale", "currency"
"""These steer the filters. Unlike the others, they keep their samples if they are left out."""

_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:.+Z-]+)?")
_KINDS: dict[str, Kinds] = {
    "string": frozenset({"text"}),
    "date": frozenset({"text"}),
    "qr": frozenset({"text", "qr"}),
    "file": frozenset({Path}),
    "number": frozenset({float, "share"}),
    "boolean": frozenset({bool}),
}
_WANTED = {"number": "a number", "boolean": "true or false", "array": "a list", "object": "an object"}
_WANTED |= {"date": "a date such as 2027-03-31", "file": "a file"}


class Type(NamedTuple):
    name: str
    """One of JSON Schema's; or `date`, `file` or `qr`, which are strings there."""
    members: Mapping[str, "Type"] = {}
    """A list has one, under `EACH`."""

    @property
    def kinds(self) -> Kinds:
        return _KINDS.get(self.name, frozenset())

    def at(self, steps: Sequence[Any]) -> "Type":
        """Where a path in a template leads."""
        found = self
        for place, step in enumerate(steps):
            if found.name == "array" and (not isinstance(step, str) or step in ("first", "last")):
                found = found.members[EACH]
            elif not isinstance(step, str):  # It is known only with the values.
                return Type("unknown")
            elif step in found.members:
                found = found.members[step]
            elif step == "size" and place:
                found = Type("number")
            elif found.name != "unknown":
                name = ".".join(map(str, steps[: place + 1]))
                raise InvalidInput(
                    f"the scene's `data` has no variable {name!r}{did_you_mean(step, found.members)}"
                )
        return found


def variables_of(scene: Scene) -> Type:
    """As one object."""
    return _type_of([scene.data or {}], (), file_variables(scene), bound_variables(scene, {"qr"}))


def _type_of(samples: list[Any], steps: Steps, files: Collection[Steps], codes: Collection[Steps]) -> Type:
    """Of all the samples in a list's items, the first gives the type."""
    first = next((each for each in samples if each is not None), "")
    if isinstance(first, list):
        items = [item for each in samples if isinstance(each, list) for item in each]
        return Type("array", {EACH: _type_of(items, (*steps, EACH), files, codes)})
    if isinstance(first, dict):
        objects = [each for each in samples if isinstance(each, dict)]
        named = {name: [each.get(name) for each in objects] for one in objects for name in one}
        return Type(
            "object", {name: _type_of(own, (*steps, name), files, codes) for name, own in named.items()}
        )
    if isinstance(first, int | float):
        return Type("boolean" if isinstance(first, bool) else "number")
    if steps in files or not isinstance(first, str):
        return Type("file")
    return Type("qr" if steps in codes else "date" if _DATE.fullmatch(first) else "string")


def conformed(value: Any, kind: Type, field: str = "data", decimal_mark: str | None = ".") -> Any:
    """A value or a cell as that type. One that is empty is None, which Liquid takes for false."""
    if kind.name == "date" and isinstance(value, Date | datetime.date):
        return value.isoformat()
    if isinstance(value, Decimal | np.generic):
        value = float(value) if isinstance(value, Decimal) else value.item()
    try:
        if isinstance(value, str) or not kind.members:
            value = _parsed(value, kind, decimal_mark)
    except InvalidInput as error:
        error.field = field
        raise
    if value is None:
        return None
    if kind.name == "array" and isinstance(value, list | tuple):
        if len(value) > MAX_ITEMS:
            raise InvalidInput(f"a list has at most {MAX_ITEMS:,} items", field=field)
        each = kind.members[EACH]
        return [
            conformed(item, each, f"{field}[{at}]", decimal_mark) for at, item in enumerate(value)
        ] or None
    if kind.name == "object" and isinstance(value, Mapping):
        for name in value.keys() - kind.members.keys():
            cause = f"the scene's `data` has no such variable{did_you_mean(str(name), kind.members)}"
            raise InvalidInput(cause, field=f"{field}.{str(name)[:100]}")
        members = kind.members.items()
        return {
            name: conformed(value.get(name), own, f"{field}.{name}", decimal_mark) for name, own in members
        }
    if (simple := _simple(value, kind.name)) is None:
        wanted = _WANTED.get(kind.name, f"a text of up to {MAX_CHARACTERS:,} characters")
        raise InvalidInput(f"should be {wanted}, not {str(value)[:50]!r}", field=field)
    return simple


def _parsed(value: Any, kind: Type, decimal_mark: str | None) -> Any:
    if is_empty(value) and type(value) is not Number and not hasattr(value, "follow"):
        return None
    if kind.name not in ("array", "object"):
        return None if is_empty(value := parse_cell(value, kind.kinds, decimal_mark)) else value
    if not isinstance(value, str):
        return value
    text = str(parse_cell(value, _KINDS["string"], decimal_mark)).strip()
    if text[:1] + text[-1:] not in ("[]", "{}"):
        return [item.strip() for item in re.split(r"[\n|]", text) if item.strip()]
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise InvalidInput(f"{text[:50]!r} begins as a list or an object, but is not JSON") from None


def _simple(value: Any, name: str) -> Any:
    """None if it is not of that type."""
    if name == "number" and type(value) in (int, float) and abs(value) < math.inf:
        return int(value) if value % 1 == 0 else value
    if name == "boolean":
        with suppress(ValidationError):
            return TypeAdapter(bool).validate_python(value)
    if name == "file" and isinstance(value, FILE_TYPES):
        return value
    is_text = isinstance(value, str) and len(value) <= MAX_CHARACTERS
    return (
        value
        if is_text and (name in ("string", "qr") or (name == "date" and _DATE.fullmatch(value)))
        else None
    )


def values_for(
    scene: Scene, variables: Type, given: Mapping[str, Any] | None, decimal_mark: str | None = "."
) -> Any:
    """With none given, the samples."""
    samples = scene.data or {}
    if given is not None:
        samples = {name: samples[name] for name in SETTINGS if name in samples} | dict(given)
    return conformed(samples, variables, decimal_mark=decimal_mark)


def data_schema(scene: Scene) -> dict[str, Any]:
    """The JSON Schema of the `data` that it takes."""

    def schema(kind: Type) -> dict[str, Any]:
        if kind.name == "array":
            return {"type": ["array", "null"], "items": schema(kind.members[EACH]), "maxItems": MAX_ITEMS}
        if kind.name == "object":
            members = {name: schema(each) for name, each in kind.members.items()}
            return {"type": ["object", "null"], "properties": members, "additionalProperties": False}
        if kind.name in ("number", "boolean"):
            return {"type": [kind.name, "null"]}
        more = {"file": {"format": "asset"}, "date": {"pattern": f"^{_DATE.pattern}$"}}
        return {"type": ["string", "null"], **more.get(kind.name, {"maxLength": MAX_CHARACTERS})}

    samples = json.loads(
        json.dumps(scene.data or {}, default=lambda file: str(file) if isinstance(file, Path) else None)
    )
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return head | schema(variables_of(scene)) | {"type": "object", "examples": [samples]}
