"""Opens the device that the settings ask for: by default a GPU that can run the kernels, and else the CPU."""

import sys
from pathlib import Path

from compositor.devices.gates import Gates
from compositor.devices.protocol import Device, Texels
from compositor.settings import Settings

# Linux reaches a GPU only through one of these. With none, wgpu and the drivers need not even be loaded.
_GPU_FILES = "dri/renderD*", "nvidia[0-9]*", "dxg", "mali*", "kgsl*"


def open_device(settings: Settings) -> Device:
    may_have_gpu = sys.platform != "linux" or any(any(Path("/dev").glob(name)) for name in _GPU_FILES)
    is_chosen = settings.backend or settings.adapter
    if settings.backend != "CPU" and (is_chosen or may_have_gpu):
        from compositor.devices.wgpu.adapters import hardware_gpu, shared_gpu

        if gpu := shared_gpu(settings.backend, settings.adapter) if is_chosen else hardware_gpu():
            from compositor.devices.wgpu.device import WgpuDevice

            return WgpuDevice(gpu, settings.texture_cache_bytes)
    from compositor.devices.cpu.device import CpuDevice

    return CpuDevice()


def rasterise(settings: Settings, gates: Gates, fragments: Texels | None) -> Texels:
    """On any adapter, a software one too, whichever device runs the kernels."""
    from compositor.devices.wgpu.adapters import shared_gpu
    from compositor.devices.wgpu.gates import draw_gates

    backend = None if settings.backend == "CPU" else settings.backend
    return draw_gates(
        shared_gpu(backend, settings.adapter, ', which `state` and "antialias": "msaa" need'),
        gates,
        fragments,
    )
