"""How a language and country write numbers and dates."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import babel
from babel.numbers import get_decimal_symbol, get_group_symbol

from compositor.errors import InvalidInput

_NOON = {"zh": ("上午", "下午"), "ja": ("午前", "午後"), "ko": ("오전", "오후")}


class Locale(NamedTuple):
    tag: str
    country: str
    decimal_mark: str
    group_mark: str
    months: tuple[Mapping[int, str], Mapping[int, str]]
    """Short and long, from 1."""
    weekdays: tuple[Mapping[int, str], Mapping[int, str]]
    """Short and long, from 0 for Monday."""
    noon: tuple[str, str]
    """Before it and after it."""
    short_date: str
    long_date: str
    """These two are format codes."""


@lru_cache(64)
def locale_of(tag: str) -> Locale:
    try:
        locale = babel.Locale.parse(tag.replace("-", "_"))
    except (ValueError, babel.UnknownLocaleError):
        raise InvalidInput(
            f"should be a language and a country, such as de-DE, not {tag!r}", field="locale"
        ) from None
    months, days = locale.months["format"], locale.days["format"]
    return Locale(
        tag,
        locale.territory or "",
        get_decimal_symbol(locale),
        get_group_symbol(locale),
        (months["abbreviated"], months["wide"]),
        (days["abbreviated"], days["wide"]),
        _NOON.get(locale.language, ("AM", "PM")),
        _code(locale.date_formats["short"].pattern),
        _code(locale.date_formats["full"].pattern),
    )


def _code(pattern: str) -> str:
    """From CLDR's spelling to Excel's. Every other piece between quotes is literal."""
    pieces = pattern.split("'")
    pieces[::2] = (re.sub("y+", "yyyy", re.sub("[Ec]+", "dddd", each)) for each in pieces[::2])
    return '"'.join(pieces)
