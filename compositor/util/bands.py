"""Spreads work on one image over the cores, for codecs and filters that release the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
    """The caller takes back each part that no thread has begun: they may all be waiting for what it makes."""
    if len(parts) < 2:
        return [work(part) for part in parts]
    futures = [_pool(pool).submit(work, part) for part in parts[1:]]
    try:
        return [work(parts[0])] + [
            work(part) if future.cancel() else future.result()
            for part, future in zip(parts[1:], futures, strict=True)
        ]
    finally:
        for future in futures:
            future.cancel()
