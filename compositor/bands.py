"""Spreads work on one image over the cores, for codecs and filters that release the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from threading import current_thread
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")


@cache
def _pool(name: str) -> ThreadPoolExecutor:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(cores, thread_name_prefix=f"compositor-{name}")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # A child has none of the pool's threads.


def bands(rows: int, count: int) -> list[slice]:
    """About `count` even runs of rows. It ignores the number of cores, so that results do too."""
    count = max(1, min(count, rows))
    return [slice(*ends) for ends in pairwise(rows * band // count for band in range(count + 1))]


def in_parallel(work: Callable[[Part], Result], parts: Sequence[Part], pool: str = "band") -> list[Result]:
    """Within the same pool it works in turn, or it would wait for a thread that it occupies."""
    if len(parts) < 2 or current_thread().name.startswith(f"compositor-{pool}"):
        return [work(part) for part in parts]
    return list(_pool(pool).map(work, parts))
