"""All textures in one buffer, by first fit. It grows up to a budget, then evicts, and only then grows further."""

import threading
import weakref
from bisect import insort
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Iterable

import wgpu

from compositor.devices.declarations import Header
from compositor.devices.protocol import OutOfRoom, Texture
from compositor.devices.wgpu.adapters import padded

_USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.COPY_DST
_FIRST_WORDS = 1 << 20


class Block:
    """A texture in the heap. Commands run in order, so its words can be used again as soon as it is dropped."""

    header: Header

    def __init__(self, start: int) -> None:
        self.start = start


class Heap:
    """Thread-safe. It hands out places at once, and its buffer catches up when commands are submitted."""

    def __init__(self, budget: int, limit: int) -> None:
        self._budget, self._limit = min(budget, limit) // 256 * 64, limit // 256 * 64
        self._size, self._free = _FIRST_WORDS, [(0, _FIRST_WORDS)]
        self._dropped: deque[tuple[int, int]] = deque()
        self._resident: OrderedDict[Hashable, Texture] = OrderedDict()
        """The least recently used first."""
        self._buffer: wgpu.GPUBuffer | None = None
        self._lock = threading.Lock()

    def found(self, keys: Iterable[Hashable]) -> list[Texture | None]:
        with self._lock:
            return [self._used(key) if key in self._resident else None for key in keys]

    def get(self, key: Hashable, make: Callable[[], Texture]) -> Texture:
        (block,) = self.found([key])
        if block is None:
            block = make()
            with self._lock:
                self._resident[key] = block
        return block

    def _used(self, key: Hashable) -> Texture:
        self._resident.move_to_end(key)
        return self._resident[key]

    def allocate(self, words: int) -> Block:
        words = padded(words)
        with self._lock:
            while (start := self._first_fit(words)) is None:
                size = self._size
                if size >= self._budget and self._resident:
                    self._resident.popitem(last=False)
                elif size < self._limit:
                    most = self._budget if size < self._budget else self._limit
                    self._size = min(max(2 * size, size + words), most)
                    self._dropped.append((size, self._size))
                else:
                    raise OutOfRoom
        weakref.finalize(block := Block(start), self._dropped.append, (start, start + words))
        return block

    def _first_fit(self, words: int) -> int | None:
        if self._dropped:
            while self._dropped:
                insort(self._free, self._dropped.pop())
            merged = self._free[:1]
            for start, end in self._free[1:]:
                merged[-1:] = [(merged[-1][0], end)] if merged[-1][1] == start else [merged[-1], (start, end)]
            self._free = merged
        for at, (start, end) in enumerate(self._free):
            if end - start >= words:
                self._free[at : at + 1] = [(start + words, end)] * (start + words < end)
                return start
        return None

    def buffer(self, device: wgpu.GPUDevice, encoder: wgpu.GPUCommandEncoder) -> wgpu.GPUBuffer:
        """With room for every block so far. To be called in a turn."""
        if not (old := self._buffer) or old.size < 4 * self._size:
            self._buffer = device.create_buffer(size=4 * self._size, usage=_USAGE)
            if old:
                encoder.copy_buffer_to_buffer(old, 0, self._buffer, 0, old.size)
        return self._buffer
