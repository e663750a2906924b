"""A frame's quads, stacks, parameters and table, packed into buffers that are kept for the next frame."""

from collections.abc import Sequence

import numpy as np
import wgpu
from numpy.typing import NDArray

from compositor.assets.bitmap import Bitmap
from compositor.gpu.batches import (
    Batch,
    PlacedTable,
    Places,
    placed_quads,
    placed_table,
    quad_batches,
    stack_batches,
)
from compositor.gpu.pipelines import PARAMS_BYTES, Pipelines
from compositor.gpu.textures import new_texture
from compositor.plan.geometry import size_of
from compositor.plan.steps import PARAMS, Draw, Pass, PlyTable

# A dynamic offset is a multiple of 256.
PARAMS_STRIDE = -(-PARAMS_BYTES // 256) * 256
_ROW = {name: at for at, name in enumerate(PARAMS)}
_ROW["wide_backdrop"] = _ROW["backdrop"]
_TABLE_WIDTH = 1024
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

    def write(self, values: NDArray[np.generic]) -> bool:
        renewed = self.reserve(values.nbytes)
        self._device.queue.write_buffer(self.buffer, 0, values)
        return renewed


class _Table:
    """Rows of four numbers. It is a texture, which a software adapter reads four times as fast as a buffer."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._device, self._count = device, 0
        self._parts: list[NDArray[np.floating]] = []
        self.texture = new_texture(device, (_TABLE_WIDTH, 4), "rgba32uint")

    def add(self, rows: NDArray[np.floating]) -> tuple[int, int]:
        """Their first row and their number."""
        self._parts.append(rows)
        self._count += len(rows)
        return self._count - len(rows), len(rows)

    def write(self) -> bool:
        """Sends what was added, and starts again. Whether that took a new texture."""
        parts, count, self._parts, self._count = self._parts, self._count, [], 0
        if not count:
            return False
        width, height = min(count, _TABLE_WIDTH), -(-count // _TABLE_WIDTH)
        if renewed := height > self.texture.size[1]:
            self.texture.texture.destroy()
            self.texture = new_texture(self._device, (_TABLE_WIDTH, 1 << height.bit_length()), "rgba32uint")
        rows = np.concatenate([*parts, np.zeros((width * height - count, 4))], dtype=np.float32)
        layout = {"bytes_per_row": 16 * width}
        self._device.queue.write_texture({"texture": self.texture.texture}, rows, layout, (width, height, 1))
        return renewed


class FrameBuffers:
    def __init__(self, device: wgpu.GPUDevice, pipelines: Pipelines) -> None:
        self._device, self._layout = device, pipelines.frame_layout
        self.quads = Growing(device, wgpu.BufferUsage.VERTEX)
        self.stacks = Growing(device, wgpu.BufferUsage.VERTEX)
        self._params = Growing(device, wgpu.BufferUsage.UNIFORM)
        self._table = _Table(device)
        self._sampler = device.create_sampler()
        self.group = self._bind()

    def fill(self, passes: Sequence[Pass], places: Places) -> list[list[Batch]]:
        """Each draw's batches. Draws follow each other in every buffer, in the order that they run."""
        draws = [(draw, each.target.rect) for each in passes for draw in each.draws]
        params = np.zeros((len(draws), PARAMS_STRIDE // 16, 4), np.float32)
        table, stacks, batches = self._table, [], []
        placed: dict[PlyTable, tuple[PlacedTable, tuple[int, int]]] = {}
        for own, (draw, target) in zip(params, draws, strict=True):
            own[_ROW["target_rect"]] = *target[:2], *size_of(target)
            for name, source in draw.inputs.items():
                own[_ROW[name]] = (
                    places[source.key].rect
                    if isinstance(source, Bitmap)
                    else (*source.rect[:2], *size_of(source.rect))
                )
            for name, value in draw.params.items():
                numbers = table.add(value) if isinstance(value, np.ndarray) else value
                own[_ROW[name], : len(numbers)] = numbers
            if isinstance(draw, Draw):
                batches.append(quad_batches(draw, places))
                continue
            if draw.table not in placed:
                plies = placed_table(draw.table, places)
                placed[draw.table] = plies, table.add(plies.rows)
            plies, own[_ROW["plies"], :2] = placed[draw.table]
            ordered, own_batches = stack_batches(draw, plies, places)
            stacks.append(ordered)
            batches.append(own_batches)

        if of_quads := [draw for draw, _ in draws if isinstance(draw, Draw)]:
            self.quads.write(placed_quads(of_quads, places))
        if stacks:
            self.stacks.write(np.concatenate(stacks))
        renewed = bool(draws) and self._params.write(params)
        if table.write() or renewed:
            self.group = self._bind()
        return batches

    def destroy(self) -> None:
        for each in (self.quads, self.stacks, self._params):
            each.buffer.destroy()
        self._table.texture.texture.destroy()

    def _bind(self) -> wgpu.GPUBindGroup:
        params, table = {"buffer": self._params.buffer, "size": PARAMS_BYTES}, self._table.texture.view
        entries = [
            {"binding": at, "resource": each} for at, each in enumerate((params, table, self._sampler))
        ]
        return self._device.create_bind_group(layout=self._layout, entries=entries)
