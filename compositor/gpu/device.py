"""The process's one device, and the one thread that uses it."""

import os
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import wgpu

from compositor.errors import Unavailable
from compositor.gpu import c_types
from compositor.gpu.pipelines import Pipelines
from compositor.sdk.queries import Adapter

Result = TypeVar("Result")

_BEST_FIRST = ("DiscreteGPU", "IntegratedGPU", "VirtualGPU", "Unknown", "CPU")
_INSTALL = (
    "On Debian or Ubuntu, Mesa's software driver serves: apt-get install mesa-vulkan-drivers libvulkan1"
)

_opening = threading.Lock()
_opened: dict[tuple[str | None, int], "Device"] = {}


class Device:
    def __init__(self, backend: str | None, place: int) -> None:
        self._process = os.getpid()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="compositor-gpu")
        self.wgpu, self.adapter = self.call(lambda: _open(backend, place))
        self.pipelines = self.call(lambda: Pipelines(self.wgpu))

    @property
    def is_usable(self) -> bool:
        return os.getpid() == self._process

    def call(self, job: Callable[[], Result]) -> Result:
        """Jobs run in the order that they come, so a short one waits for one slice of a long one at most."""
        if not self.is_usable:
            raise Unavailable('a forked process cannot draw once its parent has: start workers with "spawn"')
        return self._thread.submit(job).result()


def shared_device(backend: str | None, place: int) -> Device:
    with _opening:
        if (backend, place) not in _opened:
            _opened[backend, place] = Device(backend, place)
        return _opened[backend, place]


def _open(backend: str | None, place: int) -> tuple[wgpu.GPUDevice, Adapter]:
    if sys.platform == "linux":
        os.environ.setdefault("XDG_RUNTIME_DIR", tempfile.gettempdir())  # Or Mesa complains on stderr.
    c_types.install()
    adapters = [
        each for each in wgpu.gpu.enumerate_adapters_sync() if backend in (None, each.info["backend_type"])
    ]
    if not adapters:
        raise Unavailable(f"there is no {backend or 'graphics'} adapter. {_INSTALL}")
    if place >= len(adapters):
        raise Unavailable(f"there is no adapter {place}: they are numbered from 0 to {len(adapters) - 1}")
    best = sorted(adapters, key=_rank)[place]
    described = Adapter(
        name=best.info["device"],
        backend=best.info["backend_type"],
        software=best.info["adapter_type"] == "CPU",
        max_texture_side=best.limits["max-texture-dimension-2d"],
    )
    return best.request_device_sync(), described


def _rank(adapter: wgpu.GPUAdapter) -> tuple[int, bool]:
    return _BEST_FIRST.index(adapter.info["adapter_type"]), adapter.info["backend_type"] == "OpenGL"
