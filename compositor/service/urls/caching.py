"""How long an answer may be used again, by the rules for a shared cache (RFC 9111)."""

import re
import time
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

import httpx

from compositor.assets.source import Source

_DIRECTIVE = re.compile(r'([\w-]+)(?:="?([^",]*))?')
_VALIDATORS = {b"etag": b"if-none-match", b"last-modified": b"if-modified-since"}
_LONGEST_GUESS = 86_400


class Answer(NamedTuple):
    source: Source
    size: int
    headers: httpx.Headers
    asked_at: float

    @property
    def is_storable(self) -> bool:
        forbidden = self._directives.keys() & {"no-store", "private"} or "*" in self.headers.get("vary", "")
        return not forbidden and bool(self.is_fresh or self.conditions)

    @property
    def is_fresh(self) -> bool:
        age = max(_seconds(self.headers.get("age", "")), self.asked_at - self._date)
        return age + time.time() - self.asked_at < self._lifetime

    @property
    def conditions(self) -> list[tuple[bytes, bytes]]:
        """The headers that ask whether it still holds. They stay bytes, since a tag need not be ASCII."""
        return [(ask, value) for name, value in self.headers.raw if (ask := _VALIDATORS.get(name.lower()))]

    def renewed(self, headers: httpx.Headers, asked_at: float) -> "Answer":
        """By a 304."""
        outdated = {b"age", b"date", *(name.lower() for name, _ in headers.raw)}
        kept = [(name, value) for name, value in self.headers.raw if name.lower() not in outdated]
        return self._replace(headers=httpx.Headers(kept + headers.raw), asked_at=asked_at)

    @property
    def _directives(self) -> dict[str, str]:
        return dict(_DIRECTIVE.findall(self.headers.get("cache-control", "").lower()))

    @property
    def _date(self) -> float:
        return _moment(self.headers.get("date", "")) or self.asked_at

    @property
    def _lifetime(self) -> float:
        directives = self._directives
        if "no-cache" in directives:
            return 0
        for name in "s-maxage", "max-age":
            if name in directives:
                return _seconds(directives[name])
        if "expires" in self.headers:
            return _moment(self.headers["expires"]) - self._date
        # With no word from the server, a tenth of the time for which the file has stayed the same.
        modified = _moment(self.headers.get("last-modified", "")) or self._date
        return min((self._date - modified) / 10, _LONGEST_GUESS)


def _seconds(text: str) -> int:
    return int(text) if re.fullmatch(r"[0-9]{1,12}", text) else 0


def _moment(text: str) -> float:
    """0 if it is no date."""
    try:
        return mktime_tz(parsed) if (parsed := parsedate_tz(text)) else 0
    except (ValueError, OverflowError):
        return 0
