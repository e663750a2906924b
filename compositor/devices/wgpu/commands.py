"""Uploads and dispatches, recorded as data and later encoded as one command buffer."""

from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import wgpu

from compositor.devices import shaders
from compositor.devices.protocol import Dispatch, Launch, Words
from compositor.devices.wgpu.adapters import Gpu
from compositor.devices.wgpu.bindings import Bindings, layout_of
from compositor.devices.wgpu.ids import draw_ids
from compositor.util.rects import area_of

_OFFSET_ALIGNMENT = 256
# Counting these as work bounds a submit's arguments, its attachments, and the time that it takes to encode.
_ARGUMENT_BYTE_WORK, _ATTACHMENT_PIXEL_WORK, _DISPATCH_WORK = 4, 8, 50_000


class _Upload(NamedTuple):
    start: int
    words: Words


class _Compute(NamedTuple):
    launch: Launch
    offsets: list[int]


class _Raster(_Compute):
    """Hits are a render pass instead, into an id texture with a depth attachment."""


class Commands:
    """They run in the order in which they were added. None refers to a block, so blocks are let go as early as ever."""

    def __init__(self) -> None:
        self.work = 0.0
        """A byte that is uploaded counts as a pixel."""
        self._commands: list[Any] = []
        self._arguments = bytearray()
        self._scratch_words = 0

    def upload(self, start: int, words: Words) -> None:
        """`write_buffer` would overtake the dispatches before it, which may still use that part of the heap."""
        self._commands.append(_Upload(start, words))
        self.work += words.nbytes

    def dispatch(self, dispatch: Dispatch, launch: Launch, work: float) -> None:
        arrays = dispatch.prims.tobytes(), dispatch.prims["bounds"].tobytes(), dispatch.table.tobytes()
        offsets = []
        for data in (bytes(launch.config), *arrays, b"".join([each.header for each in dispatch.textures])):
            offsets.append(len(self._arguments))
            self._arguments += data + bytes(-len(data) % _OFFSET_ALIGNMENT)
        if dispatch.kernel == "hits":
            self._commands.append(_Raster(launch, offsets))
            self.work += _ATTACHMENT_PIXEL_WORK * area_of(dispatch.rect)
        else:
            self._commands.append(_Compute(launch, offsets))
            self._scratch_words = max(self._scratch_words, launch.scratch_words)
        self.work += work + _DISPATCH_WORK + _ARGUMENT_BYTE_WORK * (len(self._arguments) - offsets[0])

    def encode(
        self, gpu: Gpu, encoder: wgpu.GPUCommandEncoder, bindings: Bindings, heap: wgpu.GPUBuffer
    ) -> None:
        """To be called in a turn."""
        bound = bindings.bind(self._arguments, self._scratch_words, heap)
        staging, staged = self._staged(gpu.device), 0
        for kind, commands in groupby(self._commands, type):
            if kind is _Upload:
                for start, words in commands:
                    encoder.copy_buffer_to_buffer(staging, staged, heap, 4 * start, words.nbytes)
                    staged += _aligned(words)
            elif kind is _Raster:
                for launch, offsets in commands:
                    draw_ids(gpu, encoder, bound, offsets, launch.config, heap)
            else:
                compute = encoder.begin_compute_pass()
                for launch, offsets in commands:
                    compute.set_bind_group(0, bound, offsets)
                    for kernel, across in launch.kernels:
                        compute.set_pipeline(compute_pipeline(gpu, kernel))
                        compute.dispatch_workgroups(across, launch.bands)
                compute.end()

    def _staged(self, device: wgpu.GPUDevice) -> wgpu.GPUBuffer | None:
        """The words of all the uploads, in one buffer."""
        if not (uploads := [each.words for each in self._commands if isinstance(each, _Upload)]):
            return None
        size, at = sum(map(_aligned, uploads)), 0
        staging = device.create_buffer(size=size, usage="MAP_WRITE|COPY_SRC", mapped_at_creation=True)
        for words in uploads:
            staging.write_mapped(words, at)
            at += _aligned(words)
        staging.unmap()
        return staging


def _aligned(words: Words) -> int:
    """A mapped range begins on a multiple of eight bytes."""
    return words.nbytes + words.nbytes % 8


@cache
def compute_pipeline(gpu: Gpu, kernel: str) -> wgpu.GPUComputePipeline:
    layout = gpu.device.create_pipeline_layout(bind_group_layouts=[layout_of(gpu.device)])
    entry = {"module": gpu.module(shaders.kernels()[kernel]), "entry_point": kernel}
    return gpu.device.create_compute_pipeline(label=kernel, layout=layout, compute=entry)
