"""Reads an animation's frames in any order, at the cost of one frame each while they come in order."""

import threading
from collections import deque
from collections.abc import Callable, Iterator

from compositor.assets.formats.reader import Shown
from compositor.util.watch import checkpoint

# Several renders may play one file at once, and each may draw a few frames side by side.
_MOST_HEADS, _RECENT = 4, 3


class _Head:
    def __init__(self, frames: Iterator[Shown], first: int) -> None:
        self.frames, self.next = frames, first
        self.recent: deque[Shown] = deque(maxlen=_RECENT)


class Player:
    """Thread-safe."""

    def __init__(self, frames_from: Callable[[int], Iterator[Shown]], nbytes: int) -> None:
        self._frames_from, self.nbytes = frames_from, nbytes
        self._heads: deque[_Head] = deque(maxlen=_MOST_HEADS)
        self._lock = threading.Lock()

    def frame(self, index: int, key: int) -> Shown:
        """`key` is the last frame up to it at which decoding can begin."""
        with self._lock:
            near = [head for head in self._heads if key - _RECENT <= head.next <= index + len(head.recent)]
            if near:
                head = max(near, key=lambda head: head.next)
                self._heads.remove(head)  # Until it is sure that it does not fail.
            else:
                head = _Head(self._frames_from(key), key)
            while head.next <= index:
                checkpoint()
                head.recent.append(next(head.frames))
                head.next += 1
            self._heads.append(head)
            return head.recent[index - head.next]
