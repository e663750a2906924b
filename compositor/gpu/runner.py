"""Runs slices on the device and reads them back, keeping textures between them under a byte budget."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from compositor.assets.bitmap import Bitmap
from compositor.gpu.atlas import Atlas
from compositor.gpu.buffers import FrameBuffers, Growing
from compositor.gpu.device import shared_device
from compositor.gpu.recorder import Inputs, Recorder
from compositor.gpu.textures import Pool, new_texture
from compositor.plan.geometry import size_of
from compositor.plan.schedule import touched_by
from compositor.plan.slices import Slice
from compositor.plan.steps import FLOAT_INPUTS, INPUTS, Pass, Surface
from compositor.settings import Settings
from compositor.util.bands import in_parallel
from compositor.util.pixels import Pixels
from compositor.util.watch import stage

_ROW_ALIGNMENT = 256
_MOST_BIND_GROUPS = 4096


class Runner:
    def __init__(self, settings: Settings) -> None:
        self._device = shared_device(settings.backend, settings.adapter)
        self.adapter = self._device.adapter
        self.max_side = min(settings.max_texture_side, self.adapter.max_texture_side)
        self.texture_bytes = 0
        self._budget = settings.texture_cache_bytes
        self._frame = 0
        self._groups: dict[Inputs, wgpu.GPUBindGroup] = {}
        self._device.call(self._open)

    def run(self, job: Slice, out: NDArray[Any]) -> None:
        """Fills `out`, whose rows must be contiguous, with the slice's result."""
        last_use: dict[Surface, int] = {}
        bitmaps: set[Bitmap] = set()
        for at, step in enumerate(job.steps):
            for each in touched_by(step):
                if isinstance(each, Surface):
                    last_use[each] = at
                else:
                    bitmaps.add(each)
        del last_use[job.result]
        fresh: dict[Hashable, Pixels] = {}
        while True:  # Until no other thread has pushed a bitmap off the device in between.
            with stage("decode"):
                missing = [
                    each for each in bitmaps if each.key not in self._atlas.places and each.key not in fresh
                ]
                decoded = in_parallel(Bitmap.pixels, missing, pool="decode")
                fresh.update(zip((bitmap.key for bitmap in missing), decoded, strict=True))
            with stage("draw"):
                if self._device.call(lambda: self._run(job, last_use, bitmaps, fresh, out)):
                    return

    def close(self) -> None:
        if self._device.is_usable:
            self._device.call(self._close)

    def _open(self) -> None:
        device = self._device.wgpu
        self._atlas, self._pool = Atlas(device, self.max_side, self._budget), Pool(device, self.max_side)
        self._buffers = FrameBuffers(device, self._device.pipelines)
        self._staging = Growing(device, wgpu.BufferUsage.MAP_READ)
        floats, words = new_texture(device, (1, 1), "rgba8unorm"), new_texture(device, (1, 1), "r32uint")
        self._unbound = [floats if name in FLOAT_INPUTS else words for name in INPUTS]

    def _close(self) -> None:
        """What is left is small, and lets a render that is still under way finish."""
        self._trim(0)
        self._buffers.destroy()
        self._staging.buffer.destroy()
        self._open()

    def _run(
        self,
        job: Slice,
        last_use: Mapping[Surface, int],
        bitmaps: set[Bitmap],
        fresh: Mapping[Hashable, Pixels],
        out: NDArray[Any],
    ) -> bool:
        self._frame += 1
        places = self._atlas.places
        missing = [bitmap for bitmap in bitmaps if bitmap.key not in places]
        if not all(bitmap.key in fresh for bitmap in missing):
            return False
        if self._atlas.add({bitmap: fresh[bitmap.key] for bitmap in missing}):
            self._groups.clear()
        for bitmap in bitmaps:
            places[bitmap.key].page.texture.last_used = self._frame
        passes = [step for step in job.steps if isinstance(step, Pass)]

        done_after: dict[int, list[Surface]] = {}
        for surface, at in last_use.items():
            done_after.setdefault(at, []).append(surface)
        encoder = self._device.wgpu.create_command_encoder()
        recorder = Recorder(
            encoder,
            self._device.pipelines,
            self._buffers,
            self._pool,
            places,
            self._bind,
            self._frame,
            passes,
        )
        try:
            for at, step in enumerate(job.steps):
                recorder.render(step) if isinstance(step, Pass) else recorder.copy(step)
                if at in done_after:
                    recorder.release(*done_after[at])
            self._read_back(encoder, recorder.texture(job.result).texture, size_of(job.result.rect), out)
        finally:
            recorder.release()
            self._trim(self._budget)
        return True

    def _read_back(
        self,
        encoder: wgpu.GPUCommandEncoder,
        texture: wgpu.GPUTexture,
        size: tuple[int, int],
        out: NDArray[Any],
    ) -> None:
        stride = -(-out[0].nbytes // _ROW_ALIGNMENT) * _ROW_ALIGNMENT
        self._staging.reserve(stride * len(out))
        staging = self._staging.buffer
        encoder.copy_texture_to_buffer(
            {"texture": texture}, {"buffer": staging, "bytes_per_row": stride}, (*size, 1)
        )
        self._device.wgpu.queue.submit([encoder.finish()])
        # The plain READ mode would submit an empty command buffer first.
        staging.map_sync("READ_NOSYNC", 0, stride * len(out))
        try:
            rows = np.frombuffer(staging.read_mapped(copy=False), out.dtype).reshape(len(out), -1)
            out[:] = rows[:, : out[0].size].reshape(out.shape)
        finally:
            staging.unmap()

    def _bind(self, inputs: Inputs) -> wgpu.GPUBindGroup:
        if (group := self._groups.get(inputs)) is None:
            entries = [
                {"binding": at, "resource": (texture or self._unbound[at]).view}
                for at, texture in enumerate(inputs)
            ]
            layout = self._device.pipelines.inputs_layout
            group = self._groups[inputs] = self._device.wgpu.create_bind_group(layout=layout, entries=entries)
        return group

    def _trim(self, budget: int) -> None:
        """Only between frames: destroying a texture that a recorded frame uses would abort the process."""
        textures, stale = [*self._pool.all, *self._atlas.pages], self._atlas.stale(self._frame)
        total = sum(texture.nbytes for texture in textures)
        if stale or total > budget or len(self._groups) > _MOST_BIND_GROUPS:
            self._groups.clear()
            for texture in sorted(textures, key=lambda texture: texture.last_used):
                if total > budget or texture in stale:
                    (self._pool if texture in self._pool.all else self._atlas).forget(texture)
                    texture.texture.destroy()
                    total -= texture.nbytes
        self.texture_bytes = total
