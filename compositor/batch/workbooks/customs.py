"""How a language and country write numbers and dates."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol, get_group_symbol

from compositor.errors import InvalidInput


class Customs(NamedTuple):
    decimal_mark: str
    group_mark: str
    months: tuple[Mapping[int, str], Mapping[int, str]]
    """Short and long, from 1."""
    weekdays: tuple[Mapping[int, str], Mapping[int, str]]
    """Short and long, from 0 for Monday."""
    short_date: str
    long_date: str
    """These two are format codes."""


@lru_cache(64)
def customs_of(tag: str) -> Customs:
    try:
        locale = Locale.parse(tag.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise InvalidInput(
            f"should be a language and a country, such as de-DE, not {tag!r}", field="locale"
        ) from None
    months, days = locale.months["format"], locale.days["format"]
    return Customs(
        get_decimal_symbol(locale),
        get_group_symbol(locale),
        (months["abbreviated"], months["wide"]),
        (days["abbreviated"], days["wide"]),
        _code(locale.date_formats["short"].pattern),
        _code(locale.date_formats["full"].pattern),
    )


def _code(pattern: str) -> str:
    """From CLDR's spelling to Excel's. Every other piece between quotes is literal."""
    pieces = pattern.split("'")
    pieces[::2] = (re.sub("y+", "yyyy", re.sub("[Ec]+", "dddd", each)) for each in pieces[::2])
    return '"'.join(pieces)
