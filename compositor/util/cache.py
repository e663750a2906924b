"""Least-recently-used caches under a budget of bytes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import Future
from typing import Any, TypeVar, cast

T = TypeVar("T")

# What a key and its bookkeeping cost, so that a flood of tiny values is bounded too.
_LEAST_BYTES = 512


class ByteCache:
    """A value's size is its `nbytes`. One thread makes a missing value while the others wait for it."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.bytes_used = self.hits = self.misses = 0
        self._kept: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._underway: dict[Hashable, Future[Any]] = {}
        self._lock = threading.Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._kept

    def found(self, keys: Iterable[Hashable]) -> list[Any]:
        """The values that are there already, and None for the others."""
        with self._lock:
            return [self._used(key) if key in self._kept else None for key in keys]

    def take(self, key: Hashable) -> Any:
        """Removes a value, if it is there."""
        with self._lock:
            return self._remove(key) if key in self._kept else None

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()
            self.bytes_used = 0

    def put(self, key: Hashable, value: object) -> None:
        with self._lock:
            if key in self._kept:
                self._remove(key)
            self._keep(key, value)

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """`make` may use the cache for other keys. Errors, and values past the budget, are not kept."""
        while True:
            with self._lock:
                if key in self._kept:
                    return cast(T, self._used(key))
                if (made := self._underway.get(key)) is None:
                    made = self._underway[key] = Future()
                    self.misses += 1
                    break
            # After a failure each waiter tries for itself: callers write their layer's name into errors.
            if outcome := made.result():
                with self._lock:
                    self.hits += 1
                return cast(T, outcome[0])

        outcome = ()
        try:
            value = make()
            outcome = (value,)
            return value
        finally:
            with self._lock:
                del self._underway[key]
                if outcome:
                    self._keep(key, outcome[0])
            made.set_result(outcome)

    def _used(self, key: Hashable) -> Any:
        self._kept.move_to_end(key)
        self.hits += 1
        return self._kept[key][0]

    def _keep(self, key: Hashable, value: object) -> None:
        size = max(getattr(value, "nbytes", 0), _LEAST_BYTES)
        if size > self.budget:
            return
        self._kept[key] = value, size
        self.bytes_used += size
        while self.bytes_used > self.budget:
            self._remove(next(iter(self._kept)))

    def _remove(self, key: Hashable) -> Any:
        value, size = self._kept.pop(key)
        self.bytes_used -= size
        return value
