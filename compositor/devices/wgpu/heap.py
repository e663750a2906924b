"""All textures in one buffer, by first fit. It grows up to a budget, then evicts, and only then grows further."""

import weakref
from bisect import insort
from collections import OrderedDict, deque
from collections.abc import Hashable

import wgpu

from compositor.devices.protocol import OutOfRoom, Record
from compositor.devices.wgpu.adapters import padded

_USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.COPY_DST
_FIRST_WORDS = 1 << 20


class Block:
    """A texture in the heap. The queue runs in order, so its words can be used again as soon as it is dropped."""

    header: Record

    def __init__(self, start: int) -> None:
        self.start = start


class Heap:
    """To be used in a turn of its device."""

    def __init__(self, device: wgpu.GPUDevice, budget: int, limit: int) -> None:
        self._device, self._budget, self._limit = device, min(budget, limit) // 256 * 64, limit // 256 * 64
        self.buffer = device.create_buffer(size=4 * _FIRST_WORDS, usage=_USAGE)
        self.resident: OrderedDict[Hashable, Block] = OrderedDict()
        """Uploads by their keys, the least recently used first."""
        self._free = [(0, _FIRST_WORDS)]
        self._dropped: deque[tuple[int, int]] = deque()

    def allocate(self, words: int) -> Block:
        words = padded(words)
        while (start := self._first_fit(words)) is None:
            size = self.buffer.size // 4
            if size >= self._budget and self.resident:
                self.resident.popitem(last=False)
            elif size < self._limit:
                self._grow(
                    size,
                    min(max(2 * size, size + words), self._budget if size < self._budget else self._limit),
                )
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

    def _grow(self, size: int, larger: int) -> None:
        buffer = self._device.create_buffer(size=4 * larger, usage=_USAGE)
        encoder = self._device.create_command_encoder()
        encoder.copy_buffer_to_buffer(self.buffer, 0, buffer, 0, 4 * size)
        self._device.queue.submit([encoder.finish()])
        self.buffer = buffer
        self._dropped.append((size, larger))
