"""Which failures are worth another try, and after how long."""

import random
import re

import httpx

from compositor.errors import TimedOut

# Calls that change nothing, or nothing more the second time.
_REPEATABLE = re.compile(
    r"(?:GET|HEAD) .*|POST /v1/(?:composite|timeline|pick|layout|labels|export|assets|assets/from-url"
    r"|scenes/[^/]+/(?:image|variants|links))"
)
_LONGEST_PAUSE = 30


def pause_before_retry(call: str, outcome: httpx.Response | httpx.HTTPError, failures: int) -> float | None:
    """In seconds, or None to give up. `call` is the method and the path; `failures` counts this one."""
    repeatable, asked = _REPEATABLE.fullmatch(call) is not None, 0
    if isinstance(outcome, httpx.Response):
        # A 429 comes before any work. Work that ran out of time would do so again.
        passing = outcome.status_code in (502, 503) and TimedOut.__name__ not in outcome.text
        retry = outcome.status_code == 429 or (repeatable and passing)
        if (header := outcome.headers.get("retry-after", "")).isdecimal():
            asked = int(header)
    elif isinstance(outcome, httpx.ConnectError | httpx.ConnectTimeout):
        retry = True  # Nothing was sent.
    else:
        # Only once: this call may be what crashed the worker.
        dropped = isinstance(outcome, httpx.NetworkError | httpx.RemoteProtocolError)
        retry = repeatable and dropped and failures == 1
    if not retry or asked > _LONGEST_PAUSE:
        return None
    return asked + min(0.125 * 2.0 ** min(failures, 8), _LONGEST_PAUSE) * random.uniform(0.5, 1)
