"""Works on a stream of pictures a few at a time, so that one is decoded or encoded while another is drawn."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def overlapped(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, wait: bool = True
) -> Iterator[Result]:
    """As `map`. It works only a little ahead of its reader, so memory does not grow with the stream.

    `wait` says whether leaving early waits for the items that have begun.
    """
    pool = ThreadPoolExecutor(threads, "compositor-overlap")
    underway: deque[Future[Result]] = deque()
    try:
        for item in items:
            underway.append(pool.submit(copy_context().run, work, item))
            if len(underway) >= 2 * threads:
                yield underway.popleft().result()
        while underway:
            yield underway.popleft().result()
    finally:
        pool.shutdown(wait, cancel_futures=True)
