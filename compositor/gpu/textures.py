"""Textures, and a pool of them for surfaces."""

from dataclasses import dataclass

import wgpu

from compositor.plan.geometry import size_of
from compositor.plan.steps import Format, Surface

_USAGE = wgpu.TextureUsage

Kind = tuple[tuple[int, int], Format, int]


@dataclass(slots=True, eq=False)
class Texture:
    texture: wgpu.GPUTexture
    view: wgpu.GPUTextureView
    kind: Kind
    nbytes: int
    last_used: int = 0

    @property
    def size(self) -> tuple[int, int]:
        return self.kind[0]


def new_texture(device: wgpu.GPUDevice, size: tuple[int, int], format: Format, samples: int = 1) -> Texture:
    readable = samples == 1 and not format.startswith("depth")
    usage = _USAGE.RENDER_ATTACHMENT | (_USAGE.TEXTURE_BINDING | _USAGE.COPY_SRC | _USAGE.COPY_DST) * readable
    texture = device.create_texture(size=(*size, 1), format=format, sample_count=samples, usage=usage)
    return Texture(
        texture,
        texture.create_view(),
        (size, format, samples),
        Surface((0, 0, *size), format, samples).nbytes,
    )


class Pool:
    """Sizes are rounded up, so that a layer that moves or turns finds its textures again in the next frame."""

    def __init__(self, device: wgpu.GPUDevice, max_side: int) -> None:
        self._device, self._max_side = device, max_side
        self._free: dict[Kind, list[Texture]] = {}
        self.all: set[Texture] = set()

    def take(self, surface: Surface, samples: int) -> Texture:
        width, height = (min(_rounded(side), self._max_side) for side in size_of(surface.rect))
        kind = (width, height), surface.format, samples
        if free := self._free.get(kind):
            return free.pop()
        texture = new_texture(self._device, *kind)
        self.all.add(texture)
        return texture

    def give_back(self, texture: Texture) -> None:
        self._free.setdefault(texture.kind, []).append(texture)

    def forget(self, texture: Texture) -> None:
        self.all.remove(texture)
        self._free[texture.kind].remove(texture)


def _rounded(side: int) -> int:
    step = max(64, 1 << max(0, side.bit_length() - 5))
    return -(-side // step) * step
