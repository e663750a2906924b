"""Reads an animation's frames in any order, at the cost of one frame each while they come in order."""

import threading
from collections import deque
from collections.abc import Callable, Iterator

from compositor.util.pixels import Pixels
from compositor.util.watch import checkpoint

# Several renders may play one file at once, and each may draw a few frames side by side.
_MOST_HEADS, _RECENT = 4, 3


class _Head:
    def __init__(self, frames: Iterator[Pixels]) -> None:
        self.frames, self.next = frames, 0
        self.recent: deque[Pixels] = deque(maxlen=_RECENT)


class Player:
    """Thread-safe."""

    def __init__(self, frames: Callable[[], Iterator[Pixels]], nbytes: int) -> None:
        self._frames, self.nbytes = frames, nbytes
        self._heads: deque[_Head] = deque(maxlen=_MOST_HEADS)
        self._lock = threading.Lock()

    def frame(self, index: int) -> Pixels:
        with self._lock:
            behind = [head for head in self._heads if head.next - len(head.recent) <= index]
            if behind:
                head = max(behind, key=lambda head: head.next)
                self._heads.remove(head)  # Until it is sure that it does not fail.
            else:
                head = _Head(self._frames())
            while head.next <= index:
                checkpoint()
                head.recent.append(next(head.frames))
                head.next += 1
            self._heads.append(head)
            return head.recent[index - head.next]
