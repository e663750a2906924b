"""Spreads work on one image over the cores, for codecs and filters that release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import TypeVar

from compositor.util.cores import usable_cores

Part = TypeVar("Part")
Result = TypeVar("Result")

CORES = usable_cores()

_occupied: list[int] = []


@contextmanager
def occupying(cores: int = 1) -> Iterator[None]:
    """Around work that runs beside other work. Once every core has some, splitting it up would only cost time."""
    _occupied.append(cores)
    try:
        yield
    finally:
        _occupied.remove(cores)


def occupied_cores() -> int:
    return sum(_occupied)


@cache
def _pool(name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(CORES, thread_name_prefix=f"compositor-{name}")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # A child has none of the pool's threads.


def bands(rows: int, count: int) -> list[slice]:
    """About `count` even runs of rows. It ignores the number of cores, so that results do too."""
    count = max(1, min(count, rows))
    return [slice(*ends) for ends in pairwise(rows * band // count for band in range(count + 1))]


def in_parallel(work: Callable[[Part], Result], parts: Sequence[Part], pool: str = "band") -> list[Result]:
    """As `map`. The caller takes parts too, and waits only for threads that have begun: all may be waiting for it."""
    others = min(CORES - max(occupied_cores(), 1), len(parts) - 1)
    if others < 1:
        return [work(part) for part in parts]
    results, errors, waiting = dict[int, Result](), dict[int, Exception](), enumerate(parts)

    def take() -> None:
        try:
            for at, part in waiting:
                results[at] = work(part)
        except Exception as error:
            errors[at] = error
        finally:
            deque(waiting, 0)  # After an error, nobody begins another part.

    helpers = [_pool(pool).submit(take) for _ in range(others)]
    take()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    if errors:
        raise errors[min(errors)]
    return [results[at] for at in range(len(parts))]
