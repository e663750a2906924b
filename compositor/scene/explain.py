"""Turns pydantic's list of errors, one for each branch of each union, into one sentence for each field."""

import re
import reprlib
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from compositor.errors import InvalidInput, Mistakes
from compositor.scene.document import Layer
from compositor.scene.hints import did_you_mean, field_hint
from compositor.scene.units import SHARE_UNITS

M = TypeVar("M", bound=BaseModel)

# Errors that only say "not this branch", and what the branch would have taken.
_EXPECTED = {
    "float_type": "a number",
    "float_parsing": "a number",
    "string_type": "a string",
    "list_type": "a list",
    "tuple_type": "a list",
    "model_type": "an object",
    "dict_type": "an object",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
}


class _Fault(NamedTuple):
    layer: str | None
    path: tuple[str | int, ...]
    expected: str | None
    details: ErrorDetails


def validated(model: type[M], fields: object) -> M:
    """`model.model_validate`, with our error."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise explain(error, model, fields, {}) from None


def explain(
    error: ValidationError, model: type[BaseModel], document: object, layer_ids: Mapping[int, str]
) -> InvalidInput:
    """The first faulty field, with the rest as its `others`. `layer_ids` is keyed by `id(mapping)`."""
    fields: dict[object, list[_Fault]] = {}
    for details in error.errors(include_url=False):
        fault = _locate(details, document, layer_ids)
        fields.setdefault((fault.layer, fault.path[:1]), []).append(fault)
    first, *others = (_explained(rivals, model) for rivals in islice(fields.values(), Mistakes.MOST))
    first.others = others
    return first


def _explained(rivals: list[_Fault], model: type[BaseModel]) -> InvalidInput:
    """By the branch that fits it best."""
    in_branch = Counter(fault.details["loc"][:-1] for fault in rivals)
    best = max(
        rivals, key=lambda each: (len(each.path), each.expected is None, -in_branch[each.details["loc"][:-1]])
    )
    if best.expected is None:
        cause = _cause(best, model)
    else:
        choices = dict.fromkeys(
            fault.expected for fault in rivals if fault.path == best.path and fault.expected
        )
        expected, given = " or ".join(choices), best.details["input"]
        hint = did_you_mean(given, re.findall("'(.*?)'", expected)) if isinstance(given, str) else ""
        cause = f"should be {expected}, not {_shown(given)}{hint}"
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in best.path)
    return InvalidInput(cause, best.layer, field.removeprefix(".") or None)


def _locate(details: ErrorDetails, value: Any, layer_ids: Mapping[int, str]) -> _Fault:
    """Follow the location through the input: the parts that lead nowhere are names of branches."""
    layer = None
    path: list[str | int] = []
    for part in details["loc"]:
        if isinstance(value, str) and "," in value:  # A list, as a query or a command gives it.
            value = value.split(",")
        parts = (
            range(len(value))
            if isinstance(value, list | tuple)
            else value
            if isinstance(value, Mapping)
            else ()
        )
        if part not in parts:
            continue
        value = value[part]
        path.append(part)
        if isinstance(value, Mapping) and id(value) in layer_ids:
            layer, path = layer_ids[id(value)], []
    if details["type"] == "missing" and isinstance(details["loc"][-1], str):
        path.append(details["loc"][-1])
    return _Fault(layer, tuple(path), _expected(details), details)


def _expected(details: ErrorDetails) -> str | None:
    if details["type"] == "literal_error":
        return str(details["ctx"]["expected"])
    if details["type"] == "string_pattern_mismatch" and details["ctx"]["pattern"].endswith("%$"):
        return 'a percentage such as "50%"'
    if details["type"] == "string_pattern_mismatch" and details["ctx"]["pattern"].endswith(SHARE_UNITS):
        return 'a share of the canvas such as "5vw"'
    return _EXPECTED.get(details["type"])


def _cause(fault: _Fault, model: type[BaseModel]) -> str:
    details = fault.details
    match details["type"]:
        case "extra_forbidden":
            return "there is no such field" + field_hint(Layer if fault.layer else model, fault.path)
        case "missing":
            return "must be given" if isinstance(details["loc"][-1], str) else "has too few items"
        case "value_error":
            return str(details["ctx"]["error"])
        case "string_pattern_mismatch" if fault.path == ("lang",):
            return f"should be a language tag such as 'de' or 'zh-Hans', not {details['input']!r}"
        case "string_pattern_mismatch" if fault.path[0] in ("features", "variations"):
            return f"should be an OpenType tag of four letters or digits, not {_shown(details['input'])}"
        case "string_pattern_mismatch":
            return "must not hold '/' or control characters"
    message = details["msg"].removeprefix("Input ").replace(" after validation", "")
    message = message[0].lower() + message[1:]
    return message if "too_" in details["type"] else f"{message}, not {_shown(details['input'])}"


def _shown(value: object) -> str:
    return "null" if value is None else reprlib.repr(value)
