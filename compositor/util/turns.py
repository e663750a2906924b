"""Lets a request give up its turn to work while it only waits, without the queue being passed through every call."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

stepping_aside: ContextVar[Callable[[], AbstractContextManager[None]]] = ContextVar(
    "stepping_aside", default=nullcontext
)
"""Set by whoever hands out the turns."""


def off_turn() -> AbstractContextManager[None]:
    """Around a long wait. At its end the request queues again, so it must hold no lock that others wait for."""
    return stepping_aside.get()()
