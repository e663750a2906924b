"""The kernels on wgpu. All threads record into one list of commands, and whoever needs texels back submits it.

Recording calls nothing of wgpu, so it goes on while the GPU works and other threads wait for it.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import numpy as np
import wgpu

from compositor.devices import shaders
from compositor.devices.declarations import WGSL, Header
from compositor.devices.protocol import BAND_WORK, Dispatch, OutOfRoom, Texels, Texture, Words, header_of
from compositor.devices.wgpu.adapters import Gpu, padded
from compositor.devices.wgpu.bindings import Bindings, with_room
from compositor.devices.wgpu.commands import Commands, compute_pipeline
from compositor.devices.wgpu.heap import Block, Heap
from compositor.devices.wgpu.ids import id_pipeline
from compositor.util.rects import Rect, in_blocks, of_blocks, overlap, size_of, window

# WebGPU's default limits: of a storage buffer, in words, and of a texture's side.
_MOST_SCRATCH, _LONGEST_ATTACHMENT = 2**25, 8192
_SPARE_BUFFERS = 3


class WgpuDevice:
    def __init__(self, gpu: Gpu, budget: int) -> None:
        self._gpu, self.adapter = gpu, gpu.adapter
        self.largest_texture: float = gpu.largest_buffer // 4
        self.resident = self._heap = Heap(budget, gpu.largest_buffer)
        self._bindings, self._commands = Bindings(gpu.device), Commands()
        self._recording = threading.Lock()
        self._spare: list[wgpu.GPUBuffer] = []
        """Staging buffers that have been read."""
        self._has_failed = False

    @property
    def is_lost(self) -> bool:
        return self._gpu.is_lost or self._has_failed

    def upload(self, texels: Texels) -> Texture:
        def make() -> Block:
            self._make_way(texels.nbytes)
            block = self._heap.allocate(texels.nbytes // 4)
            block.header = header = Header.from_buffer_copy(texels.header)
            header.start, header.cell_start = block.start, block.start + texels.words.size
            with self._recording:
                self._commands.upload(block.start, texels.words)
                self._commands.upload(header.cell_start, texels.cells)
            return block

        return make() if texels.key is None else self._heap.get(texels.key, make)

    def allocate(self, rect: Rect, planes: int, pixel_words: int) -> Block:
        width, height = size_of(rect)
        stride = padded(width * pixel_words)
        block = self._heap.allocate(planes * height * stride)
        block.header = header_of(rect, (planes, height, stride), start=block.start)
        return block

    @contextmanager
    def writing(self, texels: Texels, rect: Rect, keep: bool = False) -> Iterator[Texture]:
        planes, pixel_words = len(texels.words), texels.words.shape[2] // size_of(texels.rect)[0]
        block = cast(Block, self.upload(texels)) if keep else self.allocate(rect, planes, pixel_words)
        yield block
        rows, columns = window(of_blocks(rect, pixel_words, 1), of_blocks(texels.rect, pixel_words, 1))
        self._read(block.start, block.header.stride, texels.words[:, rows, columns])

    def run(self, dispatch: Dispatch) -> None:
        launch = dispatch.launch(at_once=True)
        is_too_long = max(size_of(dispatch.rect)) > min(_LONGEST_ATTACHMENT, self.adapter.max_texture_side)
        if is_too_long if dispatch.kernel == "hits" else launch.scratch_words > _MOST_SCRATCH:
            for half in _halves(dispatch.rect):
                self.run(dispatch._replace(rect=half))
            return
        self._make_way(work := dispatch.work())
        with self._recording:
            self._commands.dispatch(dispatch, launch, work)

    def _make_way(self, work: float) -> None:
        """Long work goes a band at a time. Waiting for each keeps the queue short, for a pick or a cancellation."""
        if self._commands.work > max(BAND_WORK - work, 0):
            self._read(0, 1, np.empty((1, 1, 1), np.uint32))

    def _read(self, start: int, stride: int, out: Words) -> None:
        """Submits all that has been recorded, and waits for these words of the heap."""
        with self._gpu.turn():
            if self._has_failed:
                raise RuntimeError("the commands of this picture were dropped with those of another")
            try:
                mapping, staging = self._submit(start, 4 * stride * out.shape[0] * out.shape[1])
            except BaseException:
                # Resident textures, and other threads' pictures, may lack texels now.
                self._has_failed = True
                raise
        self._gpu.read(mapping, staging, out, stride)
        self._spare.append(staging)

    def _submit(self, start: int, size: int) -> tuple[wgpu.GPUPromise[None], wgpu.GPUBuffer]:
        with self._recording:
            commands, self._commands = self._commands, Commands()
        encoder = self._gpu.device.create_command_encoder()
        heap, staging = self._heap.buffer(self._gpu.device, encoder), self._staging(size)
        commands.encode(self._gpu, encoder, self._bindings, heap)
        encoder.copy_buffer_to_buffer(heap, 4 * start, staging, 0, size)
        return self._gpu.submit(encoder, staging, size), staging

    def _staging(self, size: int) -> wgpu.GPUBuffer:
        """Buffers are unmapped and dropped only here, since that needs a turn."""
        del self._spare[:-_SPARE_BUFFERS]
        if spare := self._spare.pop() if self._spare else None:
            spare.unmap()
        return with_room(self._gpu.device, spare, size, "MAP_READ|COPY_DST")

    def warm_up(self) -> None:
        with self._gpu.turn():
            for kernel in shaders.kernels().keys() - {"hits"}:
                compute_pipeline(self._gpu, kernel)
            for format in ("r32uint", "rgba32uint"):
                id_pipeline(self._gpu, format)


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
