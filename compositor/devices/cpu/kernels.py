"""The kernels as machine code. Each is compiled once for a machine, and loaded once in a process."""

import ctypes
import os
import threading
from collections.abc import Callable, Sequence
from functools import cache

from llvmlite.binding import llvm_version_info

from compositor.devices import shaders
from compositor.devices.code_cache import INSTALLED, cached, is_safe
from compositor.devices.cpu.compiler import native
from compositor.devices.frontend.source import File

RUN_BANDS = "run_bands"
# Takes bands from a counter that all threads share, and runs each kernel on each. So a thread leaves Python only once.
# First it touches more of the stack than any kernel needs, since Windows gives that out a page at a time.
_RUN_BANDS_IR = """
define internal void @touch_stack() noinline nounwind "no-stack-arg-probe" {
  %pages = alloca [16 x [4096 x i8]]
  br label %touch
touch:
  %last = phi i32 [16, %0], [%page, %touch]
  %page = sub i32 %last, 1
  %end = getelementptr [4096 x i8], ptr %pages, i32 %page, i32 4095
  store volatile i8 0, ptr %end
  %more = icmp ne i32 %page, 0
  br i1 %more, label %touch, label %done
done:
  ret void
}

define void @run_bands(ptr %bindings, ptr %kernels, i32 %count, ptr %counter, i32 %bands) nounwind {
  call void @touch_stack()
  br label %take
take:
  %band = atomicrmw add ptr %counter, i32 1 monotonic
  %some = icmp ult i32 %band, %bands
  br i1 %some, label %run, label %done
run:
  %n = phi i32 [0, %take], [%next, %run]
  %kernel.at = getelementptr [2 x i64], ptr %kernels, i32 %n, i32 0
  %across.at = getelementptr [2 x i64], ptr %kernels, i32 %n, i32 1
  %kernel = load ptr, ptr %kernel.at
  %across = load i32, ptr %across.at
  call void %kernel(ptr %bindings, i32 %across, i32 %band)
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %run, label %take
done:
  ret void
}
"""
_SIGNATURE = ctypes.CFUNCTYPE(
    None, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_uint32
)

_compiling = threading.Lock()
_loaded: dict[str, native.Loaded] = {}


def target() -> native.Target:
    """COMPOSITOR_CPU_MODEL names an LLVM processor in place of this one, such as `haswell`, to measure its code."""
    if model := os.environ.get("COMPOSITOR_CPU_MODEL"):
        return native.host()._replace(cpu=model, features="", lanes=8)
    return native.host_family() if is_safe(INSTALLED) else native.host()


def ir_of(files: Sequence[File], name: str, lanes: int) -> str:
    from compositor.devices.cpu.compiler.lower import lower
    from compositor.devices.frontend.program import Function
    from compositor.devices.frontend.resolve import Module

    entry = Module([*files, File("lanes", f"const VECTOR_WIDTH = {max(lanes, 8)};")])[name]
    assert isinstance(entry, Function)
    return lower(entry, name, lanes)


def code_of(name: str, target: native.Target) -> bytes:
    files = [] if name == RUN_BANDS else shaders.files_of(shaders.kernels()[name], "memory/cpu")

    def make() -> bytes:
        return native.object_code(ir_of(files, name, target.lanes) if files else _RUN_BANDS_IR, target)

    return cached(name, (files or _RUN_BANDS_IR, target, llvm_version_info), make)


@cache
def address_of(name: str) -> int:
    with _compiling:
        if name not in _loaded:
            _loaded[name] = native.Loaded(code_of(name, target()), name)
        return _loaded[name].address


@cache
def run_bands() -> Callable[[bytes, bytes, int, object, int], None]:
    """It releases the GIL."""
    return _SIGNATURE(address_of(RUN_BANDS))
