"""How a language and country write numbers and dates."""

import re
from functools import lru_cache
from typing import NamedTuple

import icu

from compositor.errors import InvalidInput


class Customs(NamedTuple):
    decimal_mark: str
    group_mark: str
    months: tuple[list[str], list[str]]
    """Short and long."""
    weekdays: tuple[list[str], list[str]]
    """Short and long, from Sunday."""
    short_date: str
    """As a format code."""


@lru_cache(64)
def customs_of(tag: str) -> Customs:
    locale = icu.Locale(tag)
    if locale.getLanguage() not in icu.Locale.getISOLanguages():
        raise InvalidInput(f"should be a language and a country, such as de-DE, not {tag!r}", field="locale")
    numbers, names = icu.DecimalFormatSymbols(locale), icu.DateFormatSymbols(locale)
    pattern = icu.DateFormat.createDateInstance(icu.DateFormat.SHORT, locale).toPattern()
    return Customs(
        numbers.getSymbol(numbers.kDecimalSeparatorSymbol),
        numbers.getSymbol(numbers.kGroupingSeparatorSymbol),
        (names.getShortMonths(), names.getMonths()),
        (names.getShortWeekdays()[1:], names.getWeekdays()[1:]),
        re.sub("y+", "yyyy", pattern.replace("'", '"').replace("M", "m")),
    )
