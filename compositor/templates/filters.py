"""Liquid filters that follow the variables `locale` and `currency`.

Those of python-liquid take an unknown locale for English, and a missing price for 0. These refuse both.
"""

from collections.abc import Callable, Mapping
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation, localcontext
from functools import lru_cache
from typing import Any

from babel import Locale, UnknownLocaleError, dates, numbers
from babel.core import get_global

from compositor.errors import InvalidInput

Scope = Mapping[Any, Any]
MOST_DIGITS = 15


def number_of(value: object) -> Decimal:
    try:
        if abs(number := Decimal(str(value))) < 10**MOST_DIGITS:
            return number
    except InvalidOperation:
        pass
    raise InvalidInput(f"needs a number of up to {MOST_DIGITS} digits, and got {_shown(value)}")


def money(scope: Scope, value: object, currency: object = None, zeros: bool = True) -> str:
    locale, amount = _locale_in(scope), number_of(value)
    code = str(currency or scope.get("currency", _currency_of(locale)) or "").upper()
    if not _is_currency(code):
        raise InvalidInput(f"needs a `currency` such as USD or EUR, and got {_shown(code)}")
    pattern = None if zeros or amount % 1 else locale.currency_formats["standard"].pattern.replace(".00", "")
    with localcontext(rounding=ROUND_HALF_UP):
        return numbers.format_currency(amount, code, pattern, locale, currency_digits=pattern is None)


def money_without_trailing_zeros(scope: Scope, value: object, currency: object = None) -> str:
    return money(scope, value, currency, zeros=False)


def decimal(scope: Scope, value: object, digits: object = None) -> str:
    locale, pattern = _locale_in(scope), None
    if digits is not None:
        fraction = "." + "0" * min(int(number_of(digits)), MOST_DIGITS)
        pattern = locale.decimal_formats[None].pattern.partition(".")[0] + fraction.rstrip(".")
    with localcontext(rounding=ROUND_HALF_UP):
        return numbers.format_decimal(number_of(value), pattern, locale)


def percent(scope: Scope, value: object) -> str:
    with localcontext(rounding=ROUND_HALF_UP):
        return numbers.format_percent(number_of(value), locale=_locale_in(scope))


def date(scope: Scope, value: object, format: object = "medium") -> str:
    """A format with % in it is strftime's, as in Liquid. Any other is Unicode's, in the locale's language."""
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        raise InvalidInput(f"needs a date such as 2027-03-31, and got {_shown(value)}") from None
    if "%" in (format := str(format)):
        return moment.strftime(format)
    write = dates.format_date if format in ("short", "medium", "long", "full") else dates.format_datetime
    return write(moment, format, locale=_locale_in(scope))


LOCALIZED: dict[str, Callable[..., str]] = {
    each.__name__: each for each in (money, money_without_trailing_zeros, decimal, percent, date)
}


def _shown(value: object) -> str:
    return repr(text[:50]) if value is not None and (text := str(value)) else "no value"


def _locale_in(scope: Scope) -> Locale:
    return _locale(str(scope.get("locale", "en-US") or ""))


@lru_cache(256)
def _locale(tag: str) -> Locale:
    try:
        return Locale.parse(tag.replace("-", "_"))
    except (ValueError, TypeError, UnknownLocaleError):
        raise InvalidInput(f"needs a `locale` such as en-US or de-DE, and got {_shown(tag)}") from None


@lru_cache(256)
def _currency_of(locale: Locale) -> str | None:
    return next(iter(numbers.get_territory_currencies(locale.territory or "")), None)


def _is_currency(code: str) -> bool:
    return code in get_global("all_currencies")
