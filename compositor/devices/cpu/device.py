"""The CPU reads images where they lie and writes straight into the frame, so renders run side by side."""

import ctypes
from array import array
from contextlib import AbstractContextManager, nullcontext
from math import inf
from typing import Any, cast

import numpy as np

from compositor.devices import shaders
from compositor.devices.adapter import Adapter
from compositor.devices.cpu.kernels import address_of, run_bands, target
from compositor.devices.declarations import WGSL
from compositor.devices.protocol import NO_PRIMS, Dispatch, Launch, Record, Texels, Texture, Words
from compositor.util.bands import CORES, in_parallel
from compositor.util.rects import FAR, Rect, area_of

# Waking a thread takes about as long as this many tiles do.
_TILES_FOR_A_THREAD = 200
# Once glibc has freed a block this large, it reuses smaller ones. Otherwise each picture faults its pages in anew.
_REUSED_BYTES = 31 << 20


class CpuDevice:
    largest_texture = inf
    is_lost, resident = False, None

    def __init__(self) -> None:
        name = f"CPU ({target().cpu}, {CORES} cores, {target().lanes} SIMD lanes)"
        self.adapter = Adapter(name=name, backend="CPU", software=True, max_texture_side=FAR)
        self._has_blend = False
        np.empty(_REUSED_BYTES, np.uint8)

    def upload(self, texels: Texels) -> Texture:
        return texels

    def allocate(self, rect: Rect, planes: int, pixel_words: int) -> Texture:
        return Texels.empty(rect, planes, pixel_words)

    def writing(self, texels: Texels, rect: Rect, keep: bool = False) -> AbstractContextManager[Texture]:
        return nullcontext(texels)

    def run(self, dispatch: Dispatch) -> None:
        """`blend` takes longer to compile than all else that a plain scene needs, so it waits until a tile needs it."""
        launch = dispatch.launch(at_once=False)
        if dispatch.kernel == "blend" and not self._has_blend:
            scratches = self._run(dispatch, launch._replace(stages=launch.stages[:-1]))
            if not any(scratch[_special_mark_at(launch.config)] for scratch in scratches):
                return
            self._has_blend = True
        self._run(dispatch, launch)

    def _run(self, dispatch: Dispatch, launch: Launch) -> list[Words]:
        """Gives each thread's scratch."""
        config, stages, bands, scratch_words = launch
        textures, output = cast(list[Texels], dispatch.textures), cast(Texels, dispatch.output)
        prims = NO_PRIMS if dispatch.prims is None else dispatch.prims
        headers = np.frombuffer(b"".join([each.header.tobytes() for each in textures]), np.uint8)
        buffers = config, prims, np.ascontiguousarray(prims["bounds"]), dispatch.table, headers
        texels = array("Q", [word for each in textures for word in each.addresses[:2]])
        cells = array("Q", [word for each in textures for word in each.addresses[2:]])
        # The bindings before and after the scratch, which is each thread's own.
        before = [word for each in buffers for word in _binding(each)]
        after = [texels.buffer_info()[0], len(textures), cells.buffer_info()[0], len(textures)]
        after += output.addresses[:2]
        kernels = array("Q", [word for name, across in stages for word in (address_of(name), across)])
        counter = ctypes.byref(ctypes.c_uint32())

        def work(_: int) -> Words:
            scratch = np.empty(scratch_words, np.uint32)
            scratch[_special_mark_at(config)] = 0
            bindings = array("Q", (*before, *_binding(scratch), *after))
            run_bands()(bindings.tobytes(), kernels.tobytes(), len(stages), counter, bands)
            return scratch

        tiles = area_of(dispatch.rect) // WGSL.TILE_PIXELS
        return in_parallel(work, range(max(1, min(CORES, bands, tiles // _TILES_FOR_A_THREAD))), "draw")

    def warm_up(self) -> None:
        for kernel in shaders.kernels():
            address_of(kernel)


def _special_mark_at(config: Record) -> int:
    """See wgsl/tiles/lists.wgsl."""
    return int(config["lists"]) - 1


def _binding(buffer: np.ndarray[Any, Any]) -> tuple[int, int]:
    return buffer.ctypes.data, buffer.nbytes // 4
