"""A texture of many small pictures, one after the other."""

from collections.abc import Hashable

import numpy as np

from compositor.devices.protocol import NOTHING, Texels, Words


class Atlas:
    """It only grows, so a prim that reads it stays right for as long as it is held. One thread at a time may add."""

    def __init__(self) -> None:
        self.texels = NOTHING
        """All so far. Their key changes with each addition, so a device with a memory of its own takes them anew."""
        self.length = 0
        self._name, self._words = object(), np.empty(0, np.uint32)

    @property
    def key(self) -> Hashable:
        return self.texels.key

    def add(self, pictures: list[Words]) -> None:
        start, end = self.length, self.length + sum(map(len, pictures))
        if end >= len(self._words):
            old, self._words = self._words, np.empty(max(end + 1, 2 * start), np.uint32)
            self._words[:start] = old[:start]
        np.concatenate(pictures, out=self._words[start:end])
        self.length = end
        self.texels = Texels((0, 0, end, 1), self._words[None, None, : end + 1], key=(self._name, end))
