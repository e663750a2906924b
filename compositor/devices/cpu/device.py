"""The CPU reads images where they lie and writes straight into the picture, so renders run side by side."""

import ctypes
import struct
from array import array
from contextlib import AbstractContextManager, nullcontext
from math import inf
from typing import cast

import numpy as np

from compositor.devices import shaders
from compositor.devices.adapter import Adapter
from compositor.devices.cpu.kernels import address_of, run_bands, target
from compositor.devices.declarations import WGSL
from compositor.devices.protocol import NOTHING, Dispatch, Launch, Texels, Texture, binding_of
from compositor.util.bands import CORES, in_parallel
from compositor.util.rects import FAR, Rect, area_of

# Waking a thread takes about as long as this many tiles do.
_TILES_FOR_A_THREAD = 400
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
        """`blend` takes longer to compile than all that plain prims need, so it waits until a tile needs it."""
        launch = dispatch.launch(at_once=False)
        if dispatch.kernel == "blend" and not self._has_blend:
            if not self._run(dispatch, launch._replace(kernels=launch.kernels[:-1])):
                return
            self._has_blend = True
        self._run(dispatch, launch)

    def _run(self, dispatch: Dispatch, launch: Launch) -> bool:
        """Whether any tile had a special prim: see `special_mark_at` in wgsl/tiles/lists.wgsl."""
        config, kernels, bands, scratch_words = launch
        textures, prims = cast(list[Texels], dispatch.textures), dispatch.prims
        texels, cells = (array("Q", b"".join([each.bindings[at] for each in textures])) for at in (0, 1))
        uniform, headers = array("I", bytes(config)), array("I", b"".join([each.header for each in textures]))
        buffers = prims, np.ascontiguousarray(prims["bounds"]), dispatch.table
        # The bindings before and after the scratch, which is each thread's own.
        before = b"".join([_binding(uniform), *map(binding_of, buffers), _binding(headers)])
        outputs = cast(list[Texels], [dispatch.output, dispatch.masks or NOTHING])
        after = b"".join([_binding(texels, 2), _binding(cells, 2), *[each.bindings[0] for each in outputs]])
        calls = array(
            "Q", [word for name, across in kernels for word in (address_of(name), across)]
        ).tobytes()
        counter = ctypes.byref(ctypes.c_uint32())

        def work(_: int) -> bool:
            scratch = np.empty(scratch_words, np.uint32)
            scratch[config.lists - 1] = 0
            run_bands()(before + binding_of(scratch) + after, calls, len(kernels), counter, bands)
            return bool(scratch[config.lists - 1])

        tiles = area_of(dispatch.rect) // WGSL.TILE_PIXELS
        return any(in_parallel(work, range(max(1, min(CORES, bands, tiles // _TILES_FOR_A_THREAD))), "draw"))

    def warm_up(self) -> None:
        for kernel in shaders.kernels():
            address_of(kernel)


def _binding(items: "array[int]", width: int = 1) -> bytes:
    address, length = items.buffer_info()
    return struct.pack("2Q", address, length // width)
