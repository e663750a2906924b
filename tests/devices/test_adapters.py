"""Adapters that are too old, and devices that fail. Mesa plays them, each in a process of its own."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Mesa")

HEAD = """
import wgpu
from compositor import Compositor, CompositorError
from compositor.devices import choice
from compositor.devices.wgpu import adapters
from compositor.settings import Settings

def attempt(compositor, **layer):
    scene = {"width": 9, "height": 5, "order": "listed", "layers": [{"fill": "#123456", **layer}]}
    try:
        print(compositor.render(scene).array[2, 4, :3].tobytes().hex())
    except CompositorError as error:
        print(error.status, error)
"""
# As if OpenGL's adapter were a graphics card.
AS_HARDWARE = """
choice._GPU_FILES = ["null"]
for each in adapters._adapters():
    if each.info["backend_type"] == "OpenGL":
        each.info["adapter_type"] = "IntegratedGPU"
adapters._adapters().sort(key=lambda each: each.info["adapter_type"] == "CPU")
"""
OLD = {"MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_GLES_VERSION_OVERRIDE": "3.0"}
TOO_OLD = {
    "no compute shaders": OLD | {"MESA_EXTENSION_OVERRIDE": "-GL_ARB_compute_shader"},
    "no storage buffers": OLD | {"MESA_EXTENSION_OVERRIDE": "-GL_ARB_shader_storage_buffer_object"},
    "old GLSL": OLD | {"MESA_GLSL_VERSION_OVERRIDE": "330"},
}


def printed(script, backends, variables=()):
    has_them = f"{{each.info['backend_type'] for each in adapters._adapters()}} >= {set(backends)}"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("COMPOSITOR_")}
    done = subprocess.run(
        [sys.executable, "-c", f"{HEAD}\nif not {has_them}: raise SystemExit(77)\n{script}"],
        env=environment | dict(variables),
        capture_output=True,
        text=True,
    )
    if done.returncode == 77:
        pytest.skip(f"needs Mesa's drivers for {' and '.join(backends)}")
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize("variables", TOO_OLD.values(), ids=TOO_OLD)
def test_an_adapter_that_is_too_old_is_passed_over_or_refused_by_name(variables):
    script = """
usual = Compositor()
attempt(usual)
attempt(usual, state={})
print(choice.open_device(Settings()).adapter.backend)
attempt(Compositor(backend="OpenGL"))
"""
    *drawn, refusal = printed(AS_HARDWARE + script, ["OpenGL", "Vulkan"], variables)
    assert drawn == ["123456", "123456", "CPU"]
    assert refusal.startswith("503 there is no usable OpenGL adapter") and "compute shaders" in refusal


def test_a_card_that_can_run_the_kernels_is_chosen():
    script = "print(choice.open_device(Settings()).adapter.backend)"
    assert printed(AS_HARDWARE + script, ["OpenGL"]) == ["OpenGL"]


@pytest.mark.parametrize(("backend", "layer"), [("Vulkan", {}), ("CPU", {"state": {}})])
def test_a_lost_device_fails_one_call_and_is_opened_again(backend, layer):
    script = f"""
compositor = Compositor(backend={backend!r})
attempt(compositor, **{layer})
for gpu in adapters._opened.values():
    wgpu.backends.wgpu_native._api.libf.wgpuDeviceDestroy(gpu.device._internal)
attempt(compositor, **{layer})
attempt(compositor, **{layer})
"""
    before, failure, after = printed(script, ["Vulkan"])
    assert (before, after) == ("123456", "123456")
    assert failure.startswith("503") and "was lost" in failure


def test_a_call_that_the_driver_refuses_is_an_error_of_ours_and_the_device_stays():
    script = """
compositor = Compositor(backend="Vulkan")
attempt(compositor)
gpu = adapters.shared_gpu("Vulkan", 0)
try:
    with gpu.turn() as device:
        device.create_buffer(size=2**50, usage="STORAGE")
except CompositorError as error:
    print(error.status, gpu is adapters.shared_gpu("Vulkan", 0))
attempt(compositor)
"""
    assert printed(script, ["Vulkan"]) == ["123456", "503 True", "123456"]
