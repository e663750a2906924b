"""Which failures are worth another try, and after how long."""

import random

import httpx

from compositor.errors import TimedOut

_LONGEST_PAUSE = 30


def pause_before_retry(
    idempotent: bool, outcome: httpx.Response | httpx.HTTPError, failures: int
) -> float | None:
    """In seconds, or None to give up. `failures` counts this one."""
    asked = 0
    if isinstance(outcome, httpx.Response):
        # A 429 comes before any work. Work that ran out of time would do so again.
        transient = outcome.status_code in (502, 503) and TimedOut.__name__ not in outcome.text
        retry = outcome.status_code == 429 or (idempotent and transient)
        if (header := outcome.headers.get("retry-after", "")).isdecimal():
            asked = int(header)
    elif isinstance(outcome, httpx.ConnectError | httpx.ConnectTimeout):
        retry = True  # Nothing was sent.
    else:
        # Only once: this call may be what crashed the worker.
        dropped = isinstance(outcome, httpx.NetworkError | httpx.RemoteProtocolError)
        retry = idempotent and dropped and failures == 1
    if not retry or asked > _LONGEST_PAUSE:
        return None
    return asked + min(0.125 * 2.0 ** min(failures, 8), _LONGEST_PAUSE) * random.uniform(0.5, 1)
