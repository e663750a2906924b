"""What is kept of earlier frames, under a budget of bytes."""

import threading
from collections.abc import Hashable
from typing import Generic, Protocol, TypeVar

from cachetools import LRUCache

# What a measured layer weighs, with its part of the scene.
NODE_BYTES = 3000


class Weighed(Protocol):
    @property
    def nbytes(self) -> int: ...


Value = TypeVar("Value", bound=Weighed)


class Kept(Generic[Value]):
    """Thread-safe. The least recently used goes first, and a value past the budget is not kept."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._values: LRUCache[Hashable, Value] = LRUCache(budget, lambda value: value.nbytes)
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            return self._values.get(key)

    def take(self, key: Hashable) -> Value | None:
        with self._lock:
            return self._values.pop(key, None)

    def put(self, key: Hashable, value: Value) -> None:
        if value.nbytes <= self.budget:
            with self._lock:
                self._values[key] = value
