"""The kernels as compute passes. Hits are a render pass instead, into an id texture with a depth attachment."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import cast

import numpy as np
import wgpu

from compositor.devices import shaders
from compositor.devices.declarations import TEXTURE, WGSL
from compositor.devices.protocol import NO_ROWS, Dispatch, Launch, OutOfRoom, Texels, Texture, header_of
from compositor.devices.wgpu.adapters import Gpu, padded
from compositor.devices.wgpu.bindings import Bindings, layout_of
from compositor.devices.wgpu.heap import Block, Heap
from compositor.devices.wgpu.ids import draw_ids, id_pipeline
from compositor.util.rects import Rect, in_blocks, of_blocks, overlap, size_of, window

# WebGPU's default limits: of a storage buffer, in words, and of a texture's side.
_MOST_SCRATCH, _LONGEST_ATTACHMENT = 2**25, 8192


class WgpuDevice:
    def __init__(self, gpu: Gpu, budget: int) -> None:
        self._gpu, self.adapter = gpu, gpu.adapter
        self.largest_texture: float = gpu.largest_buffer // 4
        with gpu.turn() as device:
            self._heap, self._bindings = Heap(device, budget, gpu.largest_buffer), Bindings(device)

    @property
    def is_lost(self) -> bool:
        return self._gpu.is_lost

    def upload(self, texels: Texels) -> Texture:
        with self._gpu.turn() as device:
            resident = self._heap.resident
            if (block := resident.pop(texels.key, None)) is None:
                block = self._heap.allocate(texels.nbytes // 4)
                block.header = texels.header.copy()
                for field, words, start in (
                    ("start", texels.words, 0),
                    ("cell_start", texels.cells, texels.words.size),
                ):
                    block.header[field] = block.start + start
                    device.queue.write_buffer(self._heap.buffer, 4 * (block.start + start), words)
            if texels.key is not None:
                resident[texels.key] = block
            return block

    def allocate(self, rect: Rect, planes: int, pixel_words: int) -> Block:
        width, height = size_of(rect)
        stride = padded(width * pixel_words)
        with self._gpu.turn():
            block = self._heap.allocate(planes * height * stride)
        block.header = header_of(rect, (planes, height, stride), start=block.start)
        return block

    @contextmanager
    def writing(self, texels: Texels, rect: Rect, keep: bool = False) -> Iterator[Texture]:
        planes, pixel_words = len(texels.words), texels.words.shape[2] // size_of(texels.rect)[0]
        block = cast(Block, self.upload(texels)) if keep else self.allocate(rect, planes, pixel_words)
        yield block
        rows, columns = window(of_blocks(rect, pixel_words, 1), of_blocks(texels.rect, pixel_words, 1))
        out = texels.words[:, rows, columns]
        size = 4 * planes * int(block.header["plane"])
        with self._gpu.turn() as device:
            staging = self._bindings.buffer("read", size, "MAP_READ|COPY_DST")
            encoder = device.create_command_encoder()
            encoder.copy_buffer_to_buffer(self._heap.buffer, 4 * block.start, staging, 0, size)
            self._gpu.read(encoder, staging, out, int(block.header["stride"]))

    def run(self, dispatch: Dispatch) -> None:
        launch = dispatch.launch(at_once=True)
        rastered = dispatch.kernel == "hits"
        is_too_long = max(size_of(dispatch.rect)) > min(_LONGEST_ATTACHMENT, self.adapter.max_texture_side)
        if is_too_long if rastered else launch.scratch_words > _MOST_SCRATCH:
            for half in _halves(dispatch.rect):
                self.run(dispatch._replace(rect=half))
            return
        rows = NO_ROWS if dispatch.rows is None else dispatch.rows
        headers = np.frombuffer(b"".join([each.header.tobytes() for each in dispatch.textures]), TEXTURE)
        contents = launch.job, rows, rows["bounds"], dispatch.table, headers
        with self._gpu.turn() as device:
            bound = self._bindings.bind(contents, 0 if rastered else launch.scratch_words, self._heap.buffer)
            encoder = device.create_command_encoder()
            if rastered:
                draw_ids(self._gpu, encoder, bound, dispatch, self._heap.buffer)
            else:
                self._compute(encoder, bound, launch)
            device.queue.submit([encoder.finish()])

    def _compute(self, encoder: wgpu.GPUCommandEncoder, bound: wgpu.GPUBindGroup, launch: Launch) -> None:
        compute = encoder.begin_compute_pass()
        compute.set_bind_group(0, bound)
        for kernel, across in launch.stages:
            compute.set_pipeline(_pipeline(self._gpu, kernel))
            compute.dispatch_workgroups(across, launch.bands)
        compute.end()

    def warm_up(self) -> None:
        with self._gpu.turn():
            for kernel in shaders.kernels().keys() - {"hits"}:
                _pipeline(self._gpu, kernel)
            for format in ("r32uint", "rgba32uint"):
                id_pipeline(self._gpu, format)


@cache
def _pipeline(gpu: Gpu, kernel: str) -> wgpu.GPUComputePipeline:
    layout = gpu.device.create_pipeline_layout(bind_group_layouts=[layout_of(gpu.device)])
    stage = {"module": gpu.module(shaders.kernels()[kernel]), "entry_point": kernel}
    return gpu.device.create_compute_pipeline(label=kernel, layout=layout, compute=stage)


def _halves(rect: Rect) -> list[Rect]:
    """Between tiles."""
    left, top, right, bottom = in_blocks(rect, WGSL.TILE, WGSL.TILE)
    if (right - left, bottom - top) == (1, 1):
        raise OutOfRoom
    x, y = (left + right) // 2, (top + bottom) // 2
    if right - left > bottom - top:
        halves = (left, top, x, bottom), (x, top, right, bottom)
    else:
        halves = (left, top, right, y), (left, y, right, bottom)
    return [part for half in halves if (part := overlap(of_blocks(half, WGSL.TILE, WGSL.TILE), rect))]
