"""Python runs this as it starts, in a server that has this folder on its path: SIGUSR1 then loses the device."""

import signal


def lose_device(*_):
    from wgpu.backends.wgpu_native._api import libf

    from compositor.devices.wgpu.adapters import _opened

    for gpu in _opened.values():
        libf.wgpuDeviceDestroy(gpu.device._internal)
    print("device destroyed", flush=True)


signal.signal(signal.SIGUSR1, lose_device)
