"""Excel's format codes, such as `#,##0.00 "€"` or `d mmm yyyy` (ECMA-376, 18.8.31).

A code has up to four sections: for positive numbers, negative ones, zero and text. Each is split into tokens.
"""

import math
import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from locale import windows_locale

from compositor.batch.workbooks.locales import Locale, locale_of
from compositor.errors import InvalidInput
from compositor.templates.sheet_cells import Date, Number

DAY_ZERO = datetime(1899, 12, 30)
DAYS_TO_1904 = 1462
"""Workbooks from old Macs count from there."""

_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|上午/下午|e[-+]|aaa+|t[0#]|y+|m+|d+|h+|s+|.',
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?[0-9]+\.?[0-9]*)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_TIME = re.compile(r"y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]")
_NOON = ("am/pm", "a/p", "上午/下午")
_CURRENCY = re.compile(r"\[\$([^-]*)-?(.*)\]")
"""Its sign, and a language. Either may be missing."""
_COLOR = re.compile(r"\[(black|blue|cyan|green|magenta|red|white|yellow|color ?[0-9]+)\]", re.IGNORECASE)
# Eras, other calendars, weekdays and numerals of East Asia, and what is left unfinished.
_UNKNOWN = re.compile(r'[beg\[\\]|aaa+|t[0#]|"[^"]*', re.IGNORECASE)
_PLACES = {"0": "0", "#": "", "?": " "}
"""What each shows where the number has no digit for it."""
# In the place of a language: whatever the viewer's own long date is, or time.
_OWN_DATE, _OWN_TIME = ("f800", "x-sysdate"), ("f400", "x-systime")
_LAST_DAY = 2_958_465  # Of the year 9999.
_LONGEST_CODE = 255
_LONGEST_TEXT = 32_767
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)

Tokens = list[str]
Section = tuple[str, ...]


def show_text(text: str, code: str) -> str:
    sections = _sections(code)
    if len(sections) < 4 and "@" not in sections[-1]:
        return text.strip()
    if sections[-1].count("@") > 1 and len(text) > _LONGEST_TEXT:
        raise InvalidInput(f"the cell has more than {_LONGEST_TEXT:,} characters")
    return "".join(
        filter(None, (text if token == "@" else _literal(token) for token in sections[-1]))
    ).strip()


def show_number(value: float, code: str, locale: Locale, epoch: int) -> Number | Date:
    """`epoch` is the day that the workbook counts as 0."""
    if not math.isfinite(value):
        raise InvalidInput(f"the cell holds {value}")
    sections = [each for each in _sections(code)[:3] if "@" not in each] or [("general",)]
    tokens, signed = _section_for(value, sections)
    try:
        if _is_date(tokens):
            return Date(
                _date(value if signed else abs(value), tokens, locale, epoch).strip(), _iso(value, epoch)
            )
        text = _number(abs(Decimal(f"{value:.15g}")), list(tokens), locale)  # Spreadsheets keep 15 digits.
    except (ArithmeticError, LookupError, ValueError):
        raise _not_understood(code) from None
    is_negative = signed and value < 0 and text != _number(Decimal(0), list(tokens), locale)
    return Number(("-" * is_negative + text).strip(), value)


def _not_understood(code: str) -> InvalidInput:
    return InvalidInput(
        f"its number format {code[:_LONGEST_CODE]!r} is not understood: give the cell another"
    )


@lru_cache(1024)
def _sections(code: str) -> list[Section]:
    if len(code) > _LONGEST_CODE:
        raise _not_understood(code)
    sections: list[Tokens] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            means = _TIME.fullmatch(token.lower()) or token.lower() in ("general", *_NOON)
            sections[-1].append(token.lower() if means else token)
    return list(map(tuple, sections))


@lru_cache(1024)
def _is_date(tokens: Section) -> bool:
    """Raises a `ValueError` if they are neither a date's nor a number's."""
    is_date = any(map(_TIME.fullmatch, tokens))
    for token in tokens:
        if currency := _CURRENCY.fullmatch(token):
            # The bytes before a language's number choose other numerals, and a date's calendar.
            number = int(currency[2], 16) if re.fullmatch("[0-9a-fA-F]+", currency[2]) else 0
            is_known = (
                number >> 24 <= 1 and not (is_date and number >> 16 & 0xFF > 2) and "," not in currency[2]
            )
        elif token[0] == "[":
            is_known = any(each.fullmatch(token) for each in (_TIME, _CONDITION, _COLOR))
        elif token.lower() in ("b", "e", "g") and not is_date and _PLACES.keys() & tokens:
            is_known = True  # A unit's letter, as in `0.0 kg`.
        else:
            is_known = not _UNKNOWN.fullmatch(token) and (is_date or token not in _NOON)
        if not is_known:
            raise ValueError(token)
    # A date's only places are those of the second's decimals.
    shape = "".join("s" if token.strip("[]") in ("s", "ss") else token[0] for token in tokens)
    if is_date and re.search("[0#?%gEe]", re.sub(r"s\.0+", "", shape)):
        raise ValueError(shape)
    return is_date


def _section_for(value: float, sections: list[Section]) -> tuple[Section, bool]:
    """And whether a minus sign is left to be written."""
    implied = [[], [(">=", "0")], [(">", "0"), ("<", "0")]][len(sections) - 1]
    conditions = [_CONDITION.findall("".join(tokens)) for tokens in sections]
    for at, tokens in enumerate(sections[:-1]):
        comparison, bound = (conditions[at] or [implied[at]])[0]
        if _COMPARISONS[comparison](value, float(bound)):
            return tokens, not (comparison == "<" and float(bound) <= 0)
    return sections[-1], len(sections) == 1 or any(conditions)


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if currency := _CURRENCY.fullmatch(token):
        return currency[1]
    return {'"': token.strip('"'), "\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _number(value: Decimal, tokens: Tokens, locale: Locale) -> str:
    if "general" in tokens:
        general = f"{value:.15g}" if value and not 1e-9 <= value < 1e15 else f"{value.normalize():f}"
        if "." in general and "e" not in general:  # As many digits as Excel's columns show at most.
            general = f"{_rounded(value, max(0, 10 - general.index('.'))).normalize():f}"
        general = general.upper().replace(".", locale.decimal_mark)
        return "".join(general if token == "general" else _literal(token) for token in tokens)
    value *= 100 ** tokens.count("%")
    if fraction := re.search(r"([0#?]+)/([0#?]+|[1-9][0-9]*)", "".join(token[0] for token in tokens)):
        return _fraction(value, tokens, fraction, locale)
    for at, token in enumerate(tokens):
        if token.lower() in ("e+", "e-"):
            mantissa = tokens[:at]
            wholes, decimals = (sum(each in _PLACES for each in side) for side in _split(mantissa))
            step = max(1, wholes)
            power = value.adjusted() // step * step if value else 0
            power += step * (_rounded(value.scaleb(-power), decimals) >= 10**step)
            sign = "-" if power < 0 else token[1].strip("-")
            return (
                _decimal(value.scaleb(-power), mantissa, locale)
                + token[0]
                + sign
                + _whole(abs(power), tokens[at + 1 :], "")
            )
    return _decimal(value, tokens, locale)


def _split(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """At the decimal point."""
    point = tokens.index(".") if "." in tokens else len(tokens)
    return tokens[:point], tokens[point + 1 :]


def _decimal(value: Decimal, tokens: Tokens, locale: Locale) -> str:
    # A comma between places groups the thousands, and each one right after the last place divides by a thousand.
    shape = "".join("0" if token in _PLACES else token if token in (",", ".") else "x" for token in tokens)
    value /= 1000 ** sum(map(len, re.findall(r"(?<=0),+(?![,0])", shape)))
    commas = {at for found in re.finditer(r"(?<=0),+", shape) for at in range(*found.span())}
    before, after = _split([token for at, token in enumerate(tokens) if at not in commas])
    whole, _, decimals = f"{_rounded(value, sum(token in _PLACES for token in after)):f}".partition(".")
    digits = iter(decimals.rstrip("0"))
    if "." in tokens and not any(token in _PLACES for token in before):
        before = [*before, "#"]
    return (
        _whole(int(whole), before, locale.group_mark if re.search("0,+0", shape) else "")
        + locale.decimal_mark * ("." in tokens)
        + "".join(next(digits, _PLACES[token]) if token in _PLACES else _literal(token) for token in after)
    )


def _whole(number: int, tokens: Tokens, group_mark: str) -> str:
    """The places are filled from the right, and the first takes all digits that are left."""
    digits, places = list(str(number or "")), [at for at, token in enumerate(tokens) if token in _PLACES]
    parts, written = list(map(_literal, tokens)), 0
    for at in reversed(places):
        parts[at] = ""
        for _ in range(max(1, len(digits)) if at == places[0] else 1):
            digit = digits.pop() if digits else _PLACES[tokens[at]]
            ends_group = digit.isdigit() and written and written % 3 == 0
            parts[at] = digit + group_mark * bool(ends_group) + parts[at]
            written += digit.isdigit()
    return "".join(parts)


def _fraction(value: Decimal, tokens: Tokens, found: re.Match[str], locale: Locale) -> str:
    before, after = tokens[: found.start()], "".join(map(_literal, tokens[found.end() :]))
    if found[2][0] in _PLACES:
        over, under = Fraction(value).limit_denominator(10 ** len(found[2]) - 1).as_integer_ratio()
    else:
        under = int(found[2])
        over = int(_rounded(value * under, 0))
    whole, over = divmod(over, under) if any(token in _PLACES for token in before) else (0, over)
    if not over:
        return (_whole(whole, before, "").strip() or "0") + after
    return f"{_decimal(Decimal(whole), before, locale)}{over}/{under}{after}"


def _iso(days: float, epoch: int) -> str | None:
    """None before March 1900, where Excel's calendar is its own."""
    if not 61 <= days + epoch <= _LAST_DAY:
        return None
    return (DAY_ZERO + timedelta(epoch, round(days * 86_400))).isoformat()


def _date(days: float, tokens: Section, locale: Locale, epoch: int) -> str:
    tokens, names, noon = _in_its_language(tokens, locale)
    fields = [at for at, token in enumerate(tokens) if _TIME.fullmatch(token)]
    units = "".join(tokens[at].strip("[")[0] for at in fields)
    seconds = _rounded(Decimal(abs(days)) * 86_400, tokens.count("0"))
    day, second = divmod(int(seconds), 86_400)
    is_duration = any(tokens[at][0] == "[" for at in fields)
    if days < 0 and not is_duration:
        raise InvalidInput(f"the cell's date or time is negative ({days:g})")
    hour = second // 3600
    numbers = {
        "h": (hour - 1) % 12 + 1 if noon.keys() & tokens else hour,
        "m": second // 60 % 60,
        "s": second % 60,
    }
    digits = iter(f"{seconds:f}".partition(".")[2])
    parts = [
        noon[token][hour >= 12] if token in noon else next(digits) if token == "0" else _literal(token)
        for token in tokens
    ]
    for place, at in enumerate(fields):
        unit, width = units[place], len(tokens[at].strip("[]"))
        is_minute = width <= 2 and (units[:place].endswith("h") or units[place + 1 :].startswith("s"))
        if tokens[at][0] == "[":
            parts[at] = f"{int(seconds) // _SECONDS[unit]:0{width}}"
        elif unit in "hs" or (unit == "m" and is_minute):
            parts[at] = f"{numbers[unit]:0{min(width, 2)}}"
        else:
            parts[at] = _of_calendar(day + epoch, unit, width, names)
    if "0" in tokens:
        parts[tokens.index("0") - 1] = locale.decimal_mark
    return "-" * (days < 0 < seconds) + "".join(parts)


def _in_its_language(tokens: Section, locale: Locale) -> tuple[Section, Locale, dict[str, tuple[str, str]]]:
    """The tokens, who names their months and days, and what each token for AM and PM shows."""
    noon = dict(zip(_NOON, [("AM", "PM"), ("A", "P"), ("上午", "下午")], strict=True))
    language = next((found[2].lower() for found in map(_CURRENCY.fullmatch, tokens) if found), "")
    if language in _OWN_DATE:
        tokens = _sections(locale.long_date)[0]
    elif language and language not in _OWN_TIME:
        is_number = re.fullmatch("[0-9a-f]+", language)
        number = int(language, 16) & 0xFFFF if is_number else None
        try:
            if number != 0:
                locale = locale_of(language.partition("-x-")[0] if number is None else windows_locale[number])
                noon["am/pm"] = locale.noon
        except (InvalidInput, KeyError):
            if any(token.startswith(("mmm", "ddd")) for token in tokens):
                raise ValueError(language) from None
    return tokens, locale, noon


def _of_calendar(day: int, unit: str, width: int, names: Locale) -> str:
    if day > _LAST_DAY:
        raise InvalidInput("the cell's date lies past the year 9999")
    # Excel's calendar starts on 0 January 1900, and has a 29 February in that year.
    date = DAY_ZERO + timedelta(day + (day < 60))
    year, month, of_month = {0: (1900, 1, 0), 60: (1900, 2, 29)}.get(day, (date.year, date.month, date.day))
    if unit == "y":
        return f"{year % 100:02}" if width <= 2 else str(year)
    if width <= 2:
        return f"{month if unit == 'm' else of_month:0{width}}"
    if unit == "m":
        return names.months[width > 3][month][: 1 if width == 5 else None]
    return names.weekdays[width > 3][(DAY_ZERO.weekday() + day) % 7]


def _rounded(value: Decimal, decimals: int) -> Decimal:
    return _EXACT.quantize(value, Decimal(1).scaleb(-decimals))
