"""A cell's text as the kind of value that its field takes."""

import json
import math
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from compositor.errors import InvalidInput
from compositor.scene.document import Layer
from compositor.scene.patch import as_data
from compositor.scene.paths import target_of
from compositor.templates.sheet_cells import Faulty, Linked, Number, Picture

Kinds = frozenset[object]
"""Types such as `float`, `Literal` for a choice of words, "share" where 50% means 0.5, "text" and "qr"."""

# Beside the fields that end at 1, these take percentages as shares.
_FACTORS = {"scale", "line_height", "zoom", "squash"}
_TEXTS = {"text": ("text",), "qr": ("text", "qr")}
_NUMBER = re.compile(r"[-+]?[.,]*[0-9][0-9.,]*(e[-+]?[0-9]+)?", re.IGNORECASE)
_EITHER_WAY = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_PLAIN_SIGNS = str.maketrans("−０１２３４５６７８９．", "-0123456789.", " \xa0\u202f'’")
# Excel writes truth values in its own language.
_TRUTHS = dict.fromkeys(("wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar", "ja", "oui", "x"), True)
_TRUTHS |= dict.fromkeys(("falsch", "faux", "falso", "onwaar", "nein", "nee", "non"), False)


@lru_cache(4096)
def kinds_of(path: tuple[str, ...], model: type[BaseModel] = Layer) -> Kinds:
    """Empty if there is no such field."""
    if not (target := target_of(model, ".".join(path))):
        return frozenset()
    is_share = path[-1] in _FACTORS or bool(target.numbers and target.numbers.most == 1)
    field = next((step for step in reversed(path) if not step.isdecimal()), "")
    return target.kinds.union(["share"] * is_share, _TEXTS.get(field, ()))


def is_empty(value: object) -> bool:
    """pandas gives NaN for an empty cell."""
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, float) and math.isnan(value))


def has_value(value: object, kinds: Kinds) -> bool:
    """An empty cell empties a text. A number's format may show nothing, as is often done for 0."""
    return not is_empty(value) or "text" in kinds or (isinstance(value, Number) and float in kinds)


def parse_cell(value: Any, kinds: Kinds, decimal_mark: str | None) -> object:
    """What cannot be made sense of is passed on, for the scene's own checks to explain."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Linked):
        leads_on = Path in kinds or ("qr" in kinds and not isinstance(value, Picture))
        value = value.follow() if leads_on else value.shown
    if isinstance(value, Faulty):
        value.fail()
    if isinstance(value, Number) and kinds & {float, int} and "text" not in kinds:
        return f"{value.value * 100:.12g}%" if value.endswith("%") and "share" not in kinds else value.value
    if is_empty(value):
        return ""
    if not isinstance(value, str):
        as_text = isinstance(value, int | float) and (
            "text" in kinds or (str in kinds and not kinds & {float, int, bool})
        )
        return str(value) if as_text else as_data(value)
    value = str(value)
    if "text" in kinds:
        return value
    if value[0] in "[{" and (value[-1] in "]}" or Path not in kinds) and kinds - {str, Path, type(None)}:
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            raise InvalidInput(f"{value[:50]!r} begins as a list or an object, but is not JSON") from None
    if kinds & {float, int}:
        return _number(value, "share" in kinds, decimal_mark)
    if bool in kinds:
        return _TRUTHS.get(value.lower(), value)
    return value.lower() if Literal in kinds else value


def decimal_mark(cells: Iterable[str], delimiter: str | None) -> str | None:
    """The mark that a table's numbers use, as far as they show it. It decides what 1,250 or 1.250 is."""
    numbers = (cell.translate(_PLAIN_SIGNS).removesuffix("%") for cell in cells)
    marks = {_mark_in(number) for number in numbers if _NUMBER.fullmatch(number)} - {None}
    if marks:
        return marks.pop() if len(marks) == 1 else None
    return "." if delimiter == "," else None


def _mark_in(number: str) -> str | None:
    marks = re.findall("[.,]", number)
    if not marks or _EITHER_WAY.fullmatch(number):
        return None
    return marks[-1] if marks.count(marks[-1]) == 1 else {".": ",", ",": "."}[marks[-1]]


def _number(cell: str, is_share: bool, table_mark: str | None) -> object:
    number = cell.translate(_PLAIN_SIGNS)
    percent = number.endswith("%")
    number = number.removesuffix("%")
    if not _NUMBER.fullmatch(number):
        return cell
    mark = _mark_in(number) or table_mark
    if mark is None and _EITHER_WAY.fullmatch(number):
        whole = re.sub("[.,]", "", number)
        raise InvalidInput(f"{cell!r} could be a decimal or thousands: write {number}0 or {whole}")
    mark, grouping = (",", ".") if mark == "," else (".", ",")
    if grouping in number and not re.match(
        rf"[-+]?[0-9]{{1,3}}([{grouping}][0-9]{{3}})+($|[{mark}])", number
    ):
        return cell
    try:
        value = float(number.replace(grouping, "").replace(mark, "."))
    except ValueError:
        return cell
    return (value / 100 if is_share else f"{value:.12g}%") if percent else value
