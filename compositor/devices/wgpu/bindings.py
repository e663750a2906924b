"""The buffers of wgsl/lib/job.wgsl. Each is written anew for a dispatch, and only ever grows."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import wgpu

_VISIBLE = wgpu.ShaderStage
_READ_ONLY = 5
"""How many bindings come before the scratch and the heap."""


@cache
def layout_of(device: wgpu.GPUDevice) -> wgpu.GPUBindGroupLayout:
    read_only = {
        "visibility": _VISIBLE.COMPUTE | _VISIBLE.VERTEX | _VISIBLE.FRAGMENT,
        "buffer": {"type": "read-only-storage"},
    }
    writable = {"visibility": _VISIBLE.COMPUTE | _VISIBLE.FRAGMENT, "buffer": {"type": "storage"}}
    entries = [
        {"binding": at, **kind} for at, kind in enumerate([*[read_only] * _READ_ONLY, writable, writable])
    ]
    return device.create_bind_group_layout(entries=entries)


class Bindings:
    """To be used in a turn of its device."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._device = device
        self._buffers: dict[int | str, wgpu.GPUBuffer] = {}
        self._bound: tuple[list[wgpu.GPUBuffer], wgpu.GPUBindGroup | None] = [], None

    def buffer(self, name: int | str, size: int, usage: str = "STORAGE|COPY_DST") -> wgpu.GPUBuffer:
        if name not in self._buffers or self._buffers[name].size < size:
            self._buffers[name] = self._device.create_buffer(
                size=1 << max(size - 1, 4095).bit_length(), usage=usage
            )
        return self._buffers[name]

    def bind(
        self, contents: Sequence[np.ndarray[Any, Any]], scratch_words: int, heap: wgpu.GPUBuffer
    ) -> wgpu.GPUBindGroup:
        """`contents` are those of the first bindings."""
        sizes = [each.nbytes for each in contents] + [0] * (_READ_ONLY - len(contents))
        buffers = [
            *map(self.buffer, range(_READ_ONLY), sizes),
            self.buffer("scratch", 4 * scratch_words),
            heap,
        ]
        for buffer, content in zip(buffers, contents, strict=False):
            self._device.queue.write_buffer(buffer, 0, content.tobytes())
        if buffers != self._bound[0]:
            entries = [{"binding": at, "resource": {"buffer": buffer}} for at, buffer in enumerate(buffers)]
            group = self._device.create_bind_group(layout=layout_of(self._device), entries=entries)
            self._bound = buffers, group
        return self._bound[1]
