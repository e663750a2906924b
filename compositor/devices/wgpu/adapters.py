"""Finds an adapter, and opens it once for the process."""

import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import wgpu

from compositor.devices import shaders
from compositor.devices.adapter import Adapter
from compositor.errors import Unavailable
from compositor.util.bands import CORES, bands, in_parallel

_BEST_FIRST = ("DiscreteGPU", "IntegratedGPU", "VirtualGPU", "Unknown", "CPU")
_INSTALL = (
    "On Debian or Ubuntu, Mesa's software driver serves: apt-get install mesa-vulkan-drivers libvulkan1"
)
# Indices are i32, and a heap is copied as it grows.
_LARGEST_BUFFER = 2**31 - 256
# One core copies a large picture out for longer than the GPU takes to draw it.
_BYTES_FOR_A_THREAD = 2**21

_opening = threading.Lock()
_opened: dict[tuple[str | None, int], "Gpu"] = {}


class Gpu:
    def __init__(self, adapter: wgpu.GPUAdapter) -> None:
        limits = adapter.limits
        self.largest_buffer = min(
            limits["max-storage-buffer-binding-size"], limits["max-buffer-size"], _LARGEST_BUFFER
        )
        self.device = adapter.request_device_sync()
        self.adapter = Adapter(
            name=adapter.info["device"],
            backend=adapter.info["backend_type"],
            software=adapter.info["adapter_type"] == "CPU",
            max_texture_side=limits["max-texture-dimension-2d"],
        )
        self.module = cache(self._module)
        self._process, self._lock = os.getpid(), threading.RLock()

    @contextmanager
    def turn(self) -> Iterator[wgpu.GPUDevice]:
        """Turns are short, so a pick waits for one band of a long render at most."""
        if os.getpid() != self._process:
            raise Unavailable('a forked process cannot use its parent\'s adapter: start workers with "spawn"')
        with self._lock:
            yield self.device

    def _module(self, name: str) -> wgpu.GPUShaderModule:
        code = "\n".join(file.text for file in shaders.files_of(name, "memory/wgpu"))
        return self.device.create_shader_module(label=name, code=code)

    def read(
        self, encoder: wgpu.GPUCommandEncoder, buffer: wgpu.GPUBuffer, out: np.ndarray[Any, Any], stride: int
    ) -> None:
        """Submits the commands that fill a buffer, with `stride` words to a row, and copies it out."""
        planes, height, width = out.shape
        self.device.queue.submit([encoder.finish()])
        buffer.map_sync("READ", 0, size := 4 * planes * height * stride)
        try:
            words = np.frombuffer(buffer.read_mapped(0, size, copy=False), np.uint32)
            words = words.reshape(planes, height, stride)[..., :width]
            parts = bands(height, min(CORES, size // _BYTES_FOR_A_THREAD))
            in_parallel(lambda rows: np.copyto(out[:, rows], words[:, rows]), parts, "draw")
        finally:
            buffer.unmap()


def padded(words: int) -> int:
    """A copy from a texture needs rows of a multiple of 256 bytes."""
    return -(-words // 64) * 64


@cache
def _adapters() -> list[wgpu.GPUAdapter]:
    if sys.platform == "linux":
        os.environ.setdefault("XDG_RUNTIME_DIR", tempfile.gettempdir())  # Or Mesa complains on stderr.
    found = wgpu.gpu.enumerate_adapters_sync()
    return sorted(
        found,
        key=lambda each: (
            _BEST_FIRST.index(each.info["adapter_type"]),
            each.info["backend_type"] == "OpenGL",
        ),
    )


def has_hardware() -> bool:
    with _opening:
        return any(each.info["adapter_type"] != "CPU" for each in _adapters())


def shared_gpu(backend: str | None, place: int, needed_by: str = "") -> Gpu:
    with _opening:
        if (backend, place) not in _opened:
            adapters = [each for each in _adapters() if backend in (None, each.info["backend_type"])]
            if not adapters:
                raise Unavailable(f"there is no {backend or 'graphics'} adapter{needed_by}. {_INSTALL}")
            if place >= len(adapters):
                raise Unavailable(
                    f"there is no adapter {place}: they are numbered from 0 to {len(adapters) - 1}"
                )
            _opened[backend, place] = Gpu(adapters[place])
        return _opened[backend, place]
