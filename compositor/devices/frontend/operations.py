"""The types of operators, constructors and built-in functions."""

import operator
import re
from collections.abc import Callable, Sequence
from math import fmod
from typing import Any

from compositor.devices.frontend.program import (
    Apply,
    Constant,
    Expression,
    Function,
    Join,
    Kind,
    Part,
    Reduce,
    Type,
    vector,
)


class Mistake(Exception):
    """It becomes a `CompileError` once its line is known."""


_CONCRETE: dict[Kind, Kind] = {"int": "i32", "float": "f32"}
_SUFFIXES: dict[str, Kind] = {"i": "i32", "u": "u32", "f": "f32"}
_FLOATS, _INTEGERS = {"f32"}, {"i32", "u32"}
_NUMBERS, _BITS = _FLOATS | _INTEGERS, _INTEGERS | {"bool"}
COMPARISONS = "<", ">", "<=", ">=", "==", "!="
# What each operation takes: how many operands, and of which kinds.
_OPERANDS: dict[str, tuple[int, set[str]]] = {
    **dict.fromkeys(("+", "-", "*", "/", "%", "min", "max", *COMPARISONS), (2, _NUMBERS)),
    **dict.fromkeys(("==", "!="), (2, _NUMBERS | _BITS)),
    **dict.fromkeys(("&", "|", "^"), (2, _BITS)),
    **dict.fromkeys(("&&", "||"), (2, {"bool"})),
    **dict.fromkeys(("<<", ">>"), (2, _INTEGERS)),
    **dict.fromkeys(("floor", "ceil", "round", "trunc", "sqrt", "square"), (1, _FLOATS)),
    **dict.fromkeys(("~", "countLeadingZeros", "countTrailingZeros", "countOneBits"), (1, _INTEGERS)),
    "!": (1, {"bool"}),
    "negate": (1, {"f32", "i32"}),
    "abs": (1, _NUMBERS),
    "clamp": (3, _NUMBERS),
}
_FOLDS: dict[str, Callable[..., Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "%": fmod,
    "<<": operator.lshift, "|": operator.or_, "negate": operator.neg,
}  # fmt: skip
SCALARS = {kind: vector(kind) for kind in ("bool", "i32", "u32", "f32")}
VECTORS = {f"vec{n}{suffix}": vector(kind, n) for n in (2, 3, 4) for suffix, kind in _SUFFIXES.items()}


def number(text: str) -> Constant:
    if text.startswith("0x"):
        return Constant(vector(_SUFFIXES.get(text[-1].strip("f"), "int")), int(text.rstrip("iu"), 16))
    kind = _SUFFIXES.get(text[-1], "int" if text.isdigit() else "float")
    return _constant(kind, float(text.rstrip("iuf")))


def _constant(kind: Kind, value: float) -> Constant:
    if kind in _INTEGERS:
        low = -(2**31) if kind == "i32" else 0
        value = (int(value) - low) % 2**32 + low
    return Constant(vector(kind), int(value) if kind == "int" else value)


def as_kind(value: Expression, kind: Kind) -> Expression:
    """Only a literal with no suffix changes its kind unasked."""
    own = value.type.kinds[0]
    if isinstance(value, Constant) and kind != "bool" and (own == "int" or (own, kind) == ("float", "f32")):
        return _constant(kind, value.value)
    if own != kind or value.type.members:
        raise Mistake(f"expected {kind}, not {value.type.name}")
    return value


def as_type(value: Expression, type: Type) -> Expression:
    if isinstance(value, Constant) and type.name in SCALARS:
        return as_kind(value, type.kinds[0])
    if value.type != type:
        raise Mistake(f"expected {type.name}, not {value.type.name}")
    return value


def concrete(value: Expression) -> Expression:
    return as_kind(value, _CONCRETE[value.type.kinds[0]]) if value.type.name in _CONCRETE else value


def _alike(values: Sequence[Expression], abstract: bool = False) -> tuple[Kind, tuple[Expression, ...]]:
    if not all(value.type.kinds for value in values) or not values:
        raise Mistake("a value is missing")
    kinds = [value.type.kinds[0] for value in values]
    kind = next((each for each in kinds if each not in _CONCRETE), "float" if "float" in kinds else "int")
    kind = kind if abstract else _CONCRETE.get(kind, kind)
    return kind, tuple(value if value.type.name == kind else as_kind(value, kind) for value in values)


def _width(values: Sequence[Expression]) -> int:
    widths = {len(value.type.kinds) for value in values}
    if len(widths - {1}) > 1:
        raise Mistake(f"{' and '.join(value.type.name for value in values)} differ in length")
    return max(widths)


def apply(operation: str, *given: Expression) -> Expression:
    if operation not in _OPERANDS:
        raise Mistake(f"there is no function {operation}")
    count, kinds = _OPERANDS[operation]
    if len(given) != count:
        raise Mistake(f"{operation} takes {count} operands, not {len(given)}")
    folds = operation in _FOLDS and all(isinstance(each, Constant) for each in given)
    if operation in ("<<", ">>"):
        kind, operands = _alike(given[:1], folds)
        operands += (as_kind(given[1], "u32"),)
    else:
        kind, operands = _alike(given, folds)
    if _CONCRETE.get(kind, kind) not in kinds:
        raise Mistake(f"{operation} does not take {kind}")
    if folds and kind != "bool":
        return _constant(kind, _FOLDS[operation](*(each.value for each in operands)))  # type: ignore[attr-defined]
    return Apply(vector("bool" if operation in COMPARISONS else kind, _width(operands)), operation, operands)


def componentwise(function: Function, given: Sequence[Expression]) -> Expression:
    """A built-in function that is written in WGSL, for one f32."""
    return Apply(vector("f32", _width(given)), function, tuple(as_kind(each, "f32") for each in given))


def built_in(name: str, given: Sequence[Expression]) -> Expression:
    match name, given:
        case "select", [no, yes, test]:
            kind, choices = _alike([no, yes])
            return Apply(vector(kind, _width(given)), name, (*choices, as_kind(test, "bool")))
        case "all" | "any", [tests]:
            return Reduce(SCALARS["bool"], "&" if name == "all" else "|", as_kind(tests, "bool"))
        case "subgroupAll", [test]:
            return Apply(SCALARS["bool"], name, (as_type(test, SCALARS["bool"]),))
        case "dot", [left, right]:
            return _sum(apply("*", left, right))
        case "length", [value]:
            return apply("sqrt", _sum(apply("square", value)))
    if match := re.fullmatch(r"vec([234])", name):
        return construct(vector(_alike(given)[0], int(match[1])), given)
    return apply(name, *given)


def _sum(value: Expression) -> Expression:
    return Reduce(vector(value.type.kinds[0]), "+", value)


def construct(type: Type, given: Sequence[Expression]) -> Expression:
    if not given:
        return Join(type, tuple(Constant(vector(kind), 0) for kind in type.kinds))
    if type.members:
        if len(given) != len(type.members):
            raise Mistake(f"{type.name} has {len(type.members)} members, not {len(given)}")
        return Join(type, tuple(map(as_type, given, (member for member, _ in type.members.values()))))
    kind, width = type.kinds[0], len(type.kinds)
    if len(given) == 1 and len(given[0].type.kinds) == width and not given[0].type.members:
        if isinstance(given[0], Constant) and kind != "bool" and given[0].type.name not in ("f32", "float"):
            return _constant(kind, given[0].value)
        return Apply(type, "convert", (concrete(given[0]),))
    parts = tuple(as_kind(each, kind) for each in given)
    count = sum(len(part.type.kinds) for part in parts)
    if count not in (1, width):
        raise Mistake(f"{type.name} has {width} components, not {count}")
    return Join(type, parts) if count == width else Part(type, parts[0], (0,) * width)


def bitcast(type: Type, value: Expression) -> Expression:
    value = concrete(value)
    if len(value.type.kinds) != len(type.kinds) or "bool" in (*type.kinds, *value.type.kinds):
        raise Mistake(f"{value.type.name} has not the bits of {type.name}")
    return Apply(type, "bitcast", (value,))


def member(whole: Expression, name: str) -> Expression:
    if name in whole.type.members:
        type, first = whole.type.members[name]
        return Part(type, whole, tuple(range(first, first + len(type.kinds))))
    width = 0 if whole.type.members or len(whole.type.kinds) < 2 else len(whole.type.kinds)
    for letters in ("xyzw"[:width], "rgba"[:width]):
        if set(name) <= set(letters) and len(name) <= 4:
            return Part(vector(whole.type.kinds[0], len(name)), whole, tuple(map(letters.index, name)))
    raise Mistake(f"{whole.type.name} has no member {name}")
