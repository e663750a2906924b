"""Capitals and small letters by a language's rules, such as Turkish İ, Greek without accents and Dutch IJ."""

import ctypes
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int32, c_void_p
from functools import cache
from pathlib import Path
from typing import Any, Literal

Case = Literal["upper", "lower", "capitalize"]

_MAPPINGS = {"upper": "utf8ToUpper", "lower": "utf8ToLower", "capitalize": "utf8ToTitle"}
_KEEP_CAPITALS = 0x100  # U_TITLECASE_NO_LOWERCASE, as in CSS.
_MOST_GROWTH = 3
_STATUS = POINTER(c_int32)


def cased(text: str, case: Case, lang: str | None) -> str:
    given, status = text.encode(), c_int32()
    changed = ctypes.create_string_buffer(_MOST_GROWTH * len(given) + 1)
    language = (lang or "").partition("-")[0].encode()
    rules = _icu("open", c_void_p, c_char_p, c_int32, _STATUS)(language, _KEEP_CAPITALS, status)
    mapping = _icu(_MAPPINGS[case], c_int32, c_void_p, c_char_p, c_int32, c_char_p, c_int32, _STATUS)
    length = mapping(rules, changed, len(changed), given, len(given), status)
    _icu("close", None, c_void_p)(rules)
    if status.value > 0:
        raise RuntimeError(f"ICU could not change the case: error {status.value}")
    return changed.raw[:length].decode()


@cache
def _icu(name: str, *types: Any) -> Callable[..., Any]:
    """icu4py wraps no case mapping, so this calls the C API of the ICU that it loads."""
    from icu4py import breakers, icu_version_info

    # Only Windows does not look for a function in the libraries that a module links to.
    module = Path(breakers.__file__)
    library = ctypes.CDLL(str(next(module.parents[1].glob("icu4py.libs/icuuc*.dll"), module)))
    return ctypes.CFUNCTYPE(*types)((f"ucasemap_{name}_{icu_version_info[0]}", library))
