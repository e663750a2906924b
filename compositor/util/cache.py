"""Least-recently-used caches under a budget of bytes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import Future
from typing import Any, TypeVar, cast

T = TypeVar("T")

# What a key and its bookkeeping cost, so that a flood of tiny values is bounded too.
_LEAST_BYTES = 512
# The values on trial share this part of the budget, unless the last few are larger. Small ones need no trial.
_TRIAL_SHARE, _FEWEST_ON_TRIAL, _SMALL_SHARE = 1 / 8, 4, 1 / 8192
_MOST_REMEMBERED = 10_000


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


class TrialCache(ByteCache):
    """A large value is kept only briefly until it has had to be made twice, as in the 2Q policy.

    Most of a batch's images are never wanted again. Kept, they would push out those that are, and each would take
    fresh memory, which can cost as much as decoding it.
    """

    def __init__(self, budget: int) -> None:
        super().__init__(budget)
        self._on_trial: OrderedDict[Hashable, int] = OrderedDict()
        self._trial_bytes, self._fewest_on_trial = 0, _FEWEST_ON_TRIAL
        self._tried: OrderedDict[int, None] = OrderedDict()

    def allow(self, count: int) -> None:
        """So many values may be on trial, however large, since one picture needs them together."""
        self._fewest_on_trial = max(self._fewest_on_trial, count)

    def expect(self, key: Hashable) -> None:
        """Its value is sure to be wanted again."""
        with self._lock:
            self._end_trial(key)
            self._remember(key)

    def _used(self, key: Hashable) -> Any:
        if key in self._on_trial:
            self._on_trial.move_to_end(key)
        return super()._used(key)

    def _keep(self, key: Hashable, value: object) -> None:
        size = getattr(value, "nbytes", 0)
        if self.budget * _SMALL_SHARE < size <= self.budget and hash(key) not in self._tried:
            self._on_trial[key] = size
            self._trial_bytes += size
            while (
                self._trial_bytes > self.budget * _TRIAL_SHARE and len(self._on_trial) > self._fewest_on_trial
            ):
                self._remove(oldest := next(iter(self._on_trial)))
                self._remember(oldest)
        super()._keep(key, value)

    def _remove(self, key: Hashable) -> Any:
        self._end_trial(key)
        return super()._remove(key)

    def _end_trial(self, key: Hashable) -> None:
        self._trial_bytes -= self._on_trial.pop(key, 0)

    def _remember(self, key: Hashable) -> None:
        self._tried[hash(key)] = None
        if len(self._tried) > _MOST_REMEMBERED:
            self._tried.popitem(last=False)
