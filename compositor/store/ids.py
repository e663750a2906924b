"""Ids of scenes and jobs. They sort by age, so one serves as a page's cursor, and they cannot be guessed."""

import re
import secrets
import time

from compositor.errors import InvalidInput


def new_id() -> str:
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(9)}"


def is_id(text: str) -> bool:
    """To be asked before a query, since PostgreSQL takes no text with a NUL in it."""
    return re.fullmatch(r"[0-9a-f]{32}", text) is not None


def check_cursor(cursor: str | None) -> None:
    if cursor and not is_id(cursor):
        raise InvalidInput("should be the `next` of an earlier page", field="cursor")
