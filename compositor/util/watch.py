"""Lets whoever waits for some work time its stages and call it off, without being passed through every call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import perf_counter


@dataclass
class Watch:
    check: Callable[[], None] = lambda: None
    """Raises once the work is no longer wanted."""
    seconds: dict[str, float] = field(default_factory=dict)
    """Time spent so far, by stage."""


_current: ContextVar[Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watched(watch: Watch) -> Iterator[Watch]:
    token = _current.set(watch)
    try:
        yield watch
    finally:
        _current.reset(token)


def stage_seconds() -> dict[str, float]:
    return watch.seconds if (watch := _current.get()) else {}


def checkpoint() -> None:
    """A place where the work can safely stop."""
    if watch := _current.get():
        watch.check()


@contextmanager
def stage(name: str) -> Iterator[None]:
    checkpoint()
    start = perf_counter()
    try:
        yield
    finally:
        if watch := _current.get():
            watch.seconds[name] = watch.seconds.get(name, 0) + perf_counter() - start
