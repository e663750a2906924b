"""A frame's quads, parameters and table, packed into buffers that are kept for the next frame."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import wgpu
from numpy.typing import NDArray

from compositor.assets.bitmap import Bitmap
from compositor.gpu.atlas import Place
from compositor.gpu.pipelines import PARAMS_BYTES, Pipelines
from compositor.plan.geometry import size_of
from compositor.plan.steps import PARAMS, QUAD, Draw, Pass

# A dynamic offset is a multiple of 256.
PARAMS_STRIDE = -(-PARAMS_BYTES // 256) * 256
_ROW = {name: at for at, name in enumerate(PARAMS)}
_LEAST_BYTES = 1 << 16


class Growing:
    def __init__(self, device: wgpu.GPUDevice, usage: int) -> None:
        self._device, self._usage = device, usage | wgpu.BufferUsage.COPY_DST
        self.buffer = device.create_buffer(size=_LEAST_BYTES, usage=self._usage)

    def reserve(self, nbytes: int) -> bool:
        """Whether that took a new buffer."""
        if nbytes <= self.buffer.size:
            return False
        self.buffer.destroy()
        self.buffer = self._device.create_buffer(size=1 << (nbytes - 1).bit_length(), usage=self._usage)
        return True

    def write(self, values: NDArray[np.float32]) -> bool:
        renewed = self.reserve(values.nbytes)
        self._device.queue.write_buffer(self.buffer, 0, values)
        return renewed


class FrameBuffers:
    def __init__(self, device: wgpu.GPUDevice, pipelines: Pipelines) -> None:
        self._device, self._layout = device, pipelines.frame_layout
        self.quads = Growing(device, wgpu.BufferUsage.VERTEX)
        self._params = Growing(device, wgpu.BufferUsage.UNIFORM)
        self._table = Growing(device, wgpu.BufferUsage.STORAGE)
        self._sampler = device.create_sampler(mag_filter="linear", min_filter="linear")
        self.group = self._bind()

    def fill(self, passes: Sequence[Pass], places: Mapping[Hashable, Place]) -> None:
        """Draws follow each other in both buffers, in the order that they run."""
        draws = [(draw, each) for each in passes for draw in each.draws]
        if not draws:
            return
        self.quads.write(_quads([draw for draw, _ in draws], places))
        params = np.zeros((len(draws), PARAMS_STRIDE // 16, 4), np.float32)
        table, rows = [], 0
        for own, (draw, each) in zip(params, draws, strict=True):
            own[_ROW["target_size"], :2] = size_of(each.target.rect)
            for name, source in draw.inputs.items():
                own[_ROW[name]] = (
                    places[source.key].rect
                    if isinstance(source, Bitmap)
                    else (*source.rect[:2], *size_of(source.rect))
                )
            for name, value in draw.params.items():
                if isinstance(value, np.ndarray):
                    table.append(value)
                    value, rows = (rows, len(value)), rows + len(value)
                own[_ROW[name], : len(value)] = value
        renewed = self._params.write(params)
        if (bool(table) and self._table.write(np.concatenate(table, dtype=np.float32))) or renewed:
            self.group = self._bind()

    def destroy(self) -> None:
        for each in (self.quads, self._params, self._table):
            each.buffer.destroy()

    def _bind(self) -> wgpu.GPUBindGroup:
        params, table = {"buffer": self._params.buffer, "size": PARAMS_BYTES}, {"buffer": self._table.buffer}
        entries = [
            {"binding": at, "resource": each} for at, each in enumerate((params, table, self._sampler))
        ]
        return self._device.create_bind_group(layout=self._layout, entries=entries)


def _quads(draws: Sequence[Draw], places: Mapping[Hashable, Place]) -> NDArray[np.float32]:
    rects, counts = [], []
    for draw in draws:
        rects += [places[bitmap.key].rect for bitmap, _ in draw.bitmaps] or [(0, 0, 0, 0)]
        counts += [count for _, count in draw.bitmaps] or [len(draw.quads)]
    # As plain bytes: NumPy would copy a structured array field by field.
    quads = np.concatenate([draw.quads.view((np.void, QUAD.itemsize)) for draw in draws])
    quads.view(QUAD)["bitmap"] = np.repeat(np.array(rects, np.float32), counts, 0)
    return quads.view(np.float32)
