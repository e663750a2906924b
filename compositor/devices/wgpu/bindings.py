"""The buffers of wgsl/lib/bindings.wgsl. The dispatches of a submit share a bind group, at different offsets."""

from functools import cache

import wgpu

_VISIBLE = wgpu.ShaderStage
# WebGPU allows four storage buffers with dynamic offsets, which is why the config is a uniform.
_ARGUMENTS = "uniform", *["read-only-storage"] * 4
_LEAST_BYTES = 4096


@cache
def layout_of(device: wgpu.GPUDevice) -> wgpu.GPUBindGroupLayout:
    everywhere = _VISIBLE.COMPUTE | _VISIBLE.VERTEX | _VISIBLE.FRAGMENT
    arguments = (
        {"visibility": everywhere, "buffer": {"type": kind, "has_dynamic_offset": True}}
        for kind in _ARGUMENTS
    )
    writable = {"visibility": _VISIBLE.COMPUTE | _VISIBLE.FRAGMENT, "buffer": {"type": "storage"}}
    entries = [{"binding": at, **kind} for at, kind in enumerate([*arguments, writable, writable])]
    return device.create_bind_group_layout(entries=entries)


def with_room(device: wgpu.GPUDevice, buffer: wgpu.GPUBuffer | None, size: int, usage: str) -> wgpu.GPUBuffer:
    """The buffer itself, or a new one if that is too small."""
    if buffer and buffer.size >= size:
        return buffer
    return device.create_buffer(size=1 << (max(size, 2 * _LEAST_BYTES) - 1).bit_length(), usage=usage)


class Bindings:
    """To be used in a turn of its device. Its buffers only ever grow."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._device = device
        self._buffers: list[wgpu.GPUBuffer | None] = [None] * 3
        self._group: wgpu.GPUBindGroup

    def bind(self, arguments: bytearray, scratch_words: int, heap: wgpu.GPUBuffer) -> wgpu.GPUBindGroup:
        # A binding has one size at every offset, so the buffer's second half is there for it to reach into.
        shared = with_room(self._device, self._buffers[0], 2 * len(arguments), "UNIFORM|STORAGE|COPY_DST")
        scratch = with_room(self._device, self._buffers[1], 4 * scratch_words, "STORAGE")
        if arguments:
            self._device.queue.write_buffer(shared, 0, arguments)
        if self._buffers != [shared, scratch, heap]:
            sizes = (_LEAST_BYTES if kind == "uniform" else shared.size // 2 for kind in _ARGUMENTS)
            resources = [*({"buffer": shared, "size": size} for size in sizes), scratch, heap]
            entries = [{"binding": at, "resource": each} for at, each in enumerate(resources)]
            self._group = self._device.create_bind_group(layout=layout_of(self._device), entries=entries)
            self._buffers = [shared, scratch, heap]
        return self._group
