"""The kernels as machine code. Each is compiled once for a machine, and loaded once in a process."""

import ctypes
import os
import threading
from collections.abc import Callable, Sequence
from functools import cache

from llvmlite.binding import llvm_version_info

from compositor.devices import shaders
from compositor.devices.cpu.compiler import native
from compositor.devices.cpu.compiler.cache import cached
from compositor.devices.cpu.compiler.source import File

# Takes bands from a counter that all threads share, and runs each stage on each. So a thread leaves Python only once.
_RUN_BANDS = """
define void @run_bands(ptr %bindings, ptr %stages, i32 %count, ptr %counter, i32 %bands) nounwind {
  br label %take
take:
  %band = atomicrmw add ptr %counter, i32 1 monotonic
  %some = icmp ult i32 %band, %bands
  br i1 %some, label %stage, label %done
stage:
  %n = phi i32 [0, %take], [%next, %stage]
  %kernel.at = getelementptr [2 x i64], ptr %stages, i32 %n, i32 0
  %across.at = getelementptr [2 x i64], ptr %stages, i32 %n, i32 1
  %kernel = load ptr, ptr %kernel.at
  %across = load i32, ptr %across.at
  call void %kernel(ptr %bindings, i32 %across, i32 %band)
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %stage, label %take
done:
  ret void
}
"""
_SIGNATURE = ctypes.CFUNCTYPE(
    None, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_uint32
)

_compiling = threading.Lock()
_loaded: dict[tuple[str, native.Target], native.Loaded] = {}


def target() -> native.Target:
    """COMPOSITOR_CPU_MODEL names an LLVM processor in place of this one, such as `haswell`, to measure its code."""
    model = os.environ.get("COMPOSITOR_CPU_MODEL")
    return native.host()._replace(cpu=model, features="", lanes=8) if model else native.host()


def ir_of(files: Sequence[File], name: str, lanes: int) -> str:
    from compositor.devices.cpu.compiler.lower import lower
    from compositor.devices.cpu.compiler.program import Function
    from compositor.devices.cpu.compiler.resolve import Module

    entry = Module(files)[name]
    assert isinstance(entry, Function)
    return lower(entry, name, lanes)


def _load(name: str, source: object, ir: Callable[[], str]) -> int:
    with _compiling:
        if (key := (name, target())) not in _loaded:
            code = cached(name, (source, key, llvm_version_info), lambda: native.object_code(ir(), key[1]))
            _loaded[key] = native.Loaded(code, name)
        return _loaded[key].address


@cache
def address_of(kernel: str) -> int:
    files = shaders.files_of(shaders.kernels()[kernel], "memory/cpu")
    return _load(kernel, files, lambda: ir_of(files, kernel, target().lanes))


@cache
def run_bands() -> Callable[[bytes, bytes, int, object, int], None]:
    """It releases the GIL."""
    return _SIGNATURE(_load("run_bands", _RUN_BANDS, lambda: _RUN_BANDS))
