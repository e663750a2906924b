"""Excel's format codes, such as `#,##0.00 "€"` or `d mmm yyyy` (ECMA-376, 18.8.31).

A code has up to four sections: for positive numbers, negative ones, zero and text. Each is split into tokens.
"""

import operator
import re
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from locale import windows_locale

from compositor.batch.workbooks.customs import Customs, customs_of
from compositor.errors import InvalidInput

_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL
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
_PLACES = {"0": "0", "#": "", "?": " "}
"""What each shows where the number has no digit for it."""
_LONG_DATE = 0xF800  # In the place of a language: whatever the viewer's own long date is.
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DAY_ZERO = datetime(1899, 12, 30)
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)

Tokens = list[str]


def show(value: float | str, code: str, customs: Customs) -> str:
    # The two built-in dates, under openpyxl's names for them, follow the viewer's customs.
    code = {"mm-dd-yy": customs.short_date, "m/d/yy h:mm": f"{customs.short_date} h:mm"}.get(code, code)
    sections = _sections(code)
    if isinstance(value, str):
        tokens = sections[-1] if "@" in sections[-1] else ["@"]
        return "".join(value if token == "@" else _literal(token) for token in tokens)
    tokens, signed = _section_for(value, [each for each in sections[:3] if "@" not in each] or [["general"]])
    if any(map(_TIME.fullmatch, tokens)):
        return _date(value, tokens, customs)
    text = _number(abs(Decimal(f"{value:.15g}")), tokens, customs)  # Spreadsheets keep 15 digits.
    return f"-{text}" if signed and value < 0 and text != _number(Decimal(0), tokens, customs) else text


@lru_cache(1024)
def _sections(code: str) -> list[Tokens]:
    sections: list[Tokens] = [[]]
    for token in _TOKEN.findall(code[:255]):
        if token == ";":
            sections.append([])
        else:
            means = _TIME.fullmatch(token.lower()) or token.lower() in ("general", "am/pm", "a/p")
            sections[-1].append(token.lower() if means else token)
    return sections


def _section_for(value: float, sections: list[Tokens]) -> tuple[Tokens, bool]:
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
    if token.startswith("[$"):  # A currency, and perhaps a language.
        return token[2:-1].partition("-")[0]
    return {'"': token.strip('"'), "\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _number(value: Decimal, tokens: Tokens, customs: Customs) -> str:
    if "general" in tokens:
        general = f"{value:.15g}" if value and not 1e-9 <= value < 1e15 else f"{value.normalize():f}"
        if "." in general and "e" not in general:  # As many digits as Excel's columns show at most.
            general = f"{_rounded(value, max(0, 10 - general.index('.'))).normalize():f}"
        general = general.upper().replace(".", customs.decimal_mark)
        return "".join(general if token == "general" else _literal(token) for token in tokens)
    value *= 100 ** tokens.count("%")
    if fraction := re.search(r"([0#?]+)/([0#?]+|[1-9][0-9]*)", "".join(token[0] for token in tokens)):
        return _fraction(value, tokens, fraction, customs)
    for at, token in enumerate(tokens):
        if token.lower() in ("e+", "e-"):
            mantissa = tokens[:at]
            wholes, decimals = (sum(each in _PLACES for each in side) for side in _split(mantissa))
            step = max(1, wholes)
            power = value.adjusted() // step * step if value else 0
            power += step * (_rounded(value.scaleb(-power), decimals) >= 10**step)
            sign = "-" if power < 0 else token[1].strip("-")
            return (
                _decimal(value.scaleb(-power), mantissa, customs)
                + token[0]
                + sign
                + _whole(abs(power), tokens[at + 1 :], "")
            )
    return _decimal(value, tokens, customs)


def _split(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """At the decimal point."""
    point = tokens.index(".") if "." in tokens else len(tokens)
    return tokens[:point], tokens[point + 1 :]


def _decimal(value: Decimal, tokens: Tokens, customs: Customs) -> str:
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
        _whole(int(whole), before, customs.group_mark if re.search("0,+0", shape) else "")
        + customs.decimal_mark * ("." in tokens)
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


def _fraction(value: Decimal, tokens: Tokens, found: re.Match[str], customs: Customs) -> str:
    before, after = tokens[: found.start()], "".join(map(_literal, tokens[found.end() :]))
    if found[2][0] in _PLACES:
        over, under = Fraction(value).limit_denominator(10 ** len(found[2]) - 1).as_integer_ratio()
    else:
        under = int(found[2])
        over = int(_rounded(value * under, 0))
    whole, over = divmod(over, under) if any(token in _PLACES for token in before) else (0, over)
    if not over:
        return (_whole(whole, before, "").strip() or "0") + after
    return f"{_decimal(Decimal(whole), before, customs)}{over}/{under}{after}"


def _date(days: float, tokens: Tokens, customs: Customs) -> str:
    if language := re.search(r"\[\$[^\]]*-([0-9a-fA-F]+)\]", "".join(tokens)):
        number = int(language[1], 16) & 0xFFFF
        if number == _LONG_DATE:
            tokens = _sections(customs.long_date)[0]
        with suppress(KeyError, InvalidInput):
            customs = customs_of(windows_locale[number])
    fields = [at for at, token in enumerate(tokens) if _TIME.fullmatch(token)]
    units = "".join(tokens[at].strip("[")[0] for at in fields)
    decimals = tokens.count("0")
    seconds = _rounded(Decimal(days) * 86_400, decimals)
    moment = _DAY_ZERO + timedelta(seconds=int(seconds))
    noon = {"am/pm": ("AM", "PM"), "a/p": ("A", "P")}
    hour = (moment.hour - 1) % 12 + 1 if noon.keys() & tokens else moment.hour
    digits = iter(f"{seconds:f}".partition(".")[2])
    parts = [
        noon[token][moment.hour >= 12] if token in noon else next(digits) if token == "0" else _literal(token)
        for token in tokens
    ]
    for place, at in enumerate(fields):
        unit, width = units[place], len(tokens[at].strip("[]"))
        if tokens[at][0] == "[":
            parts[at] = f"{int(seconds) // _SECONDS[unit]:0{width}}"
        elif unit == "y":
            parts[at] = f"{moment.year % 100:02}" if width <= 2 else str(moment.year)
        elif unit == "m" and width > 2:
            parts[at] = customs.months[width > 3][moment.month][: 1 if width == 5 else None]
        elif unit == "d" and width > 2:
            parts[at] = customs.weekdays[width > 3][moment.weekday()]
        else:
            is_minute = units[:place].endswith("h") or units[place + 1 :].startswith("s")
            numbers = {
                "d": moment.day,
                "h": hour,
                "s": moment.second,
                "m": moment.minute if is_minute else moment.month,
            }
            parts[at] = f"{numbers[unit]:0{min(width, 2)}}"
    return "".join(parts)


def _rounded(value: Decimal, decimals: int) -> Decimal:
    return _EXACT.quantize(value, Decimal(1).scaleb(-decimals))
