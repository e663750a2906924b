"""Finds an adapter that can run the kernels, and opens it once for the process, or again if it is lost."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from textwrap import shorten
from typing import Any

import numpy as np
import wgpu

from compositor.devices import shaders
from compositor.devices.adapter import Adapter
from compositor.devices.declarations import WGSL
from compositor.devices.protocol import DeviceLost
from compositor.devices.wgpu.bindings import layout_of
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
_LARGEST_WORKGROUP = f"@compute @workgroup_size({WGSL.TILE}, {WGSL.TILE}) fn main() {{}}"
# wgpu raises the second when it cannot open a device or map a buffer.
_FAULTS = wgpu.GPUError, RuntimeError

_opening = threading.Lock()
_opened: dict[wgpu.GPUAdapter, "Gpu"] = {}
_unfit: dict[wgpu.GPUAdapter, str] = {}


class Gpu:
    def __init__(self, adapter: wgpu.GPUAdapter) -> None:
        limits = adapter.limits
        self.largest_buffer = min(
            limits["max-storage-buffer-binding-size"], limits["max-buffer-size"], _LARGEST_BUFFER
        )
        self.device, self.is_lost = _tried(adapter), False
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
        """For calling wgpu, which one thread does at a time."""
        if os.getpid() != self._process:
            raise Unavailable('a forked process cannot use its parent\'s adapter: start workers with "spawn"')
        with self._lock:
            try:
                yield self.device
            except _FAULTS as error:
                if self._responds():
                    raise Unavailable(f"{self.adapter.name} failed: {shorten(str(error), 200)}") from error
                self.is_lost = True
                raise DeviceLost(f"{self.adapter.name} was lost; the next call opens it again") from error

    def _responds(self) -> bool:
        """wgpu reports a lost device as it would any wrong call."""
        try:
            self.device.create_buffer(size=4, usage="STORAGE")
        except _FAULTS:
            return False
        return True

    def _module(self, name: str) -> wgpu.GPUShaderModule:
        code = "\n".join(file.text for file in shaders.files_of(name, "memory/wgpu"))
        return self.device.create_shader_module(label=name, code=code)

    def submit(
        self, encoder: wgpu.GPUCommandEncoder, buffer: wgpu.GPUBuffer, size: int
    ) -> wgpu.GPUPromise[None]:
        """Submits the commands that fill a buffer. To be called in a turn."""
        self.device.queue.submit([encoder.finish()])
        # With "READ", wgpu submits once more, for the sake of writes that nothing has submitted.
        mapping = buffer.map_async("READ_NOSYNC", 0, size)
        if self.adapter.backend == "OpenGL":
            # A wait holds its one context, and wgpu aborts if another call cannot have that for long.
            mapping.sync_wait()
        return mapping

    def read(
        self, mapping: wgpu.GPUPromise[None], buffer: wgpu.GPUBuffer, out: np.ndarray[Any, Any], stride: int
    ) -> None:
        """Waits for a buffer with `stride` words to a row, copies it out and leaves it mapped. It needs no turn."""
        planes, height, width = out.shape
        try:
            mapping.sync_wait()
            words = np.frombuffer(buffer.read_mapped(copy=False), np.uint32)
        except _FAULTS:
            with self.turn():  # It finds out whether the device is lost.
                raise
        words = words.reshape(planes, height, stride)[..., :width]
        parts = bands(height, min(CORES, 4 * planes * height * stride // _BYTES_FOR_A_THREAD))
        in_parallel(lambda rows: np.copyto(out[:, rows], words[:, rows]), parts, "draw")


def _tried(adapter: wgpu.GPUAdapter) -> wgpu.GPUDevice:
    """An adapter's limits do not tell whether it has all that the kernels need, so a pipeline like theirs is made."""
    if adapter in _unfit:
        raise Unavailable(_unfit[adapter])
    try:
        device = adapter.request_device_sync()
        device.create_compute_pipeline(
            layout=device.create_pipeline_layout(bind_group_layouts=[layout_of(device)]),
            compute={"module": device.create_shader_module(code=_LARGEST_WORKGROUP)},
        )
    except _FAULTS as error:
        cause = f"{adapter.summary} cannot run the compute shaders: {shorten(str(error), 200)}"
        if adapter not in _opened:  # One that has worked may do so again, once its driver is back.
            _unfit[adapter] = cause
        raise Unavailable(cause) from error
    return device


def padded(words: int) -> int:
    """A copy from a texture needs rows of a multiple of 256 bytes."""
    return -(-words // 64) * 64


@cache
def _adapters() -> list[wgpu.GPUAdapter]:
    if sys.platform == "linux":
        os.environ.setdefault("XDG_RUNTIME_DIR", "/tmp")  # Or Mesa complains on stderr.
    found = wgpu.gpu.enumerate_adapters_sync()
    return sorted(
        found,
        key=lambda each: (
            _BEST_FIRST.index(each.info["adapter_type"]),
            each.info["backend_type"] == "OpenGL",
        ),
    )


def _opened_at(adapter: wgpu.GPUAdapter) -> Gpu:
    with _opening:
        if adapter not in _opened or _opened[adapter].is_lost:
            _opened[adapter] = Gpu(adapter)
        return _opened[adapter]


def hardware_gpu() -> Gpu | None:
    """The best that can run the kernels."""
    for adapter in _listed(None):
        if adapter.info["adapter_type"] != "CPU":
            with suppress(Unavailable):
                return _opened_at(adapter)
    return None


def shared_gpu(backend: str | None, place: int, needed_by: str = "") -> Gpu:
    """Place 0 is the best adapter that can run the kernels."""
    adapters, faults = _listed(backend), list[str]()
    if 0 < len(adapters) <= place:
        raise Unavailable(f"there is no adapter {place}: they are numbered from 0 to {len(adapters) - 1}")
    for adapter in adapters[place : place + 1] if place else adapters:
        try:
            return _opened_at(adapter)
        except Unavailable as error:
            faults.append(error.cause)
    lack = f"there is no {'usable ' * bool(faults)}{backend or 'graphics'} adapter{needed_by}"
    raise Unavailable(". ".join([lack, *faults, _INSTALL]))


def _listed(backend: str | None) -> list[wgpu.GPUAdapter]:
    with _opening:
        return [each for each in _adapters() if backend in (None, each.info["backend_type"])]
