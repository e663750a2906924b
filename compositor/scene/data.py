"""Fields that make a scene a template: its variables, what is bound to them, and its sizes."""

import math
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field

from compositor.scene.flow import Flex, Padding
from compositor.scene.hints import field_hint
from compositor.scene.paths import target_of
from compositor.scene.values import FILE_TYPES, Model

EVERY_SIZE = "all"
SIZE_NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}"
MAX_ITEMS = 1000
_MAX_DEPTH = 8
_NAME = re.compile(r"[^\W\d][\w-]{0,99}")


def _checked_sample(value: Any, depth: int = 0) -> Any:
    if depth > _MAX_DEPTH:
        raise ValueError(f"its lists and objects are nested more than {_MAX_DEPTH} deep")
    if isinstance(value, dict | list | tuple) and len(value) > MAX_ITEMS:
        raise ValueError(f"a list or an object has at most {MAX_ITEMS:,} items")
    if isinstance(value, dict):
        for name in value:
            if not (isinstance(name, str) and _NAME.fullmatch(name)):
                raise ValueError(
                    f"a variable's name has letters, digits, _ and -, unlike {str(name)[:100]!r}"
                )
        return {name: _checked_sample(each, depth + 1) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_checked_sample(each, depth + 1) for each in value]
    if isinstance(value, (int, type(None), *FILE_TYPES)) or (
        isinstance(value, float) and math.isfinite(value)
    ):
        return value
    raise ValueError(f"a sample is a JSON value or a file, not {value!r}")


def _checked_sizes(sizes: dict[str, "NamedSize"]) -> dict[str, "NamedSize"]:
    """The names go into those of files."""
    for name in sizes:
        if name == EVERY_SIZE or not re.fullmatch(SIZE_NAME, name):
            raise ValueError(
                f"a size's name has letters, digits, _ and -, and is not 'all', unlike {name[:100]!r}"
            )
    if len(set(map(str.lower, sizes))) < len(sizes):
        raise ValueError("two names differ only in their letter case")
    return sizes


Side = Annotated[int, Field(ge=1, le=10**7)]
Samples = Annotated[dict[str, Any], AfterValidator(_checked_sample)]
Liquid = Annotated[str, Field(max_length=5000)]
Bindings = Annotated[dict[Annotated[str, Field(max_length=100)], Liquid], Field(max_length=64)]
PatchesById = dict[str, dict[str, Any]]
FindingKind = Literal[
    "overflow", "off-canvas", "truncated", "tiny-text", "covered", "contrast", "enlarged", "doubtful-cutout"
]


class NamedSize(Model):
    """Another canvas for the same scene."""

    width: Side
    height: Side
    layout: Flex | None = None
    """Takes the place of the scene's."""
    padding: Padding | None = None
    """Takes the place of the scene's."""
    overrides: PatchesById = Field(default_factory=dict)
    """A JSON merge patch for each layer id."""


Sizes = Annotated[dict[str, NamedSize], Field(max_length=64), AfterValidator(_checked_sizes)]


def check_bindings(bindings: Bindings, model: type[BaseModel], fixed: tuple[str, ...]) -> None:
    """`fixed` are the fields that no value may set. So a value never becomes a template."""
    for path in bindings:
        if path.partition(".")[0] in fixed:
            raise ValueError(f"{path!r} cannot be bound")
        if target_of(model, path) is None:
            names = [part for part in path.split(".") if not part.isdecimal()]
            raise ValueError(f"there is no field {path!r}{field_hint(model, names)}")
        if inner := next((other for other in bindings if other.startswith(f"{path}.")), None):
            raise ValueError(f"{inner!r} is a part of {path!r}: bind one of them")
