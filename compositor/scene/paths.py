"""What a dotted path, such as shadow.0.blur, may lead to in a model."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from types import UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from compositor.scene.units import SHARE_UNITS

# Takes the place of a limit that is itself not allowed, so that a size or a scale can start from 0.
_ALMOST = 1e-4


class Numbers(NamedTuple):
    least: float
    most: float
    whole: bool
    margin: tuple[float, float]
    """How far inside each limit a value must stay."""

    def nearest(self, number: float) -> float:
        number = min(max(number, self.least + self.margin[0]), self.most - self.margin[1])
        return round(number) if self.whole else number


class Target(NamedTuple):
    numbers: Numbers | None
    color: bool
    percentage: bool
    share: bool
    """Whether it takes a share of the canvas."""
    kinds: frozenset[object]
    """Such as `float`, `list` or `Literal`: one for each branch of a union."""


@lru_cache(maxsize=1024)
def target_of(model: type[BaseModel], path: str) -> Target | None:
    """None if there is no such field."""
    leaves = list(_leaves(model, (), path.split(".")))
    numbers = (_numbers(kind, rules) for kind, rules in leaves if kind in (float, int))
    strings = [rule for kind, rules in leaves if kind is str for rule in rules]
    color = any(getattr(rule, "json_schema_extra", None) == {"format": "color"} for rule in strings)
    patterns = [getattr(rule, "pattern", "") for rule in strings]
    percentage, share = (any(each.endswith(end) for each in patterns) for end in ("%$", SHARE_UNITS))
    kinds = frozenset(get_origin(kind) or kind for kind, _ in leaves)
    return Target(next(numbers, None), color, percentage, share, kinds) if leaves else None


def _leaves(kind: Any, rules: tuple[Any, ...], path: Sequence[str]) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        inner = [each for rule in arguments[1:] if isinstance(rule, FieldInfo) for each in rule.metadata]
        yield from _leaves(arguments[0], (*rules, *arguments[1:], *inner), path)
    elif origin in (Union, UnionType):
        for branch in arguments:
            yield from _leaves(branch, rules, path)
    elif not path:
        yield kind, rules
    elif origin in (list, tuple) and path[0].isascii() and path[0].isdecimal() and len(path[0]) < 5:
        for item in arguments if origin is list else arguments[int(path[0]) :][:1]:
            yield from _leaves(item, (), path[1:])
    elif isinstance(kind, type) and issubclass(kind, BaseModel) and (field := kind.model_fields.get(path[0])):
        yield from _leaves(field.annotation, (field, *field.metadata), path[1:])


def _numbers(kind: type, rules: tuple[Any, ...]) -> Numbers:
    limits = {
        name: getattr(rule, name)
        for rule in rules
        for name in ("ge", "gt", "le", "lt")
        if hasattr(rule, name)
    }
    least, most = limits.get("ge", limits.get("gt", -math.inf)), limits.get("le", limits.get("lt", math.inf))
    return Numbers(least, most, kind is int, (_ALMOST * ("gt" in limits), _ALMOST * ("lt" in limits)))
