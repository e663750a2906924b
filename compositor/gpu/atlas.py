"""Bitmaps on the device. Small ones share pages, so that many layers can be one draw."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

import wgpu

from compositor.gpu.textures import Texture, new_texture
from compositor.pixels import Pixels

# Not a power of two: rows that far apart would share their sets in a processor's cache.
_PAGE_SIDE = 2032
_LARGEST_SHARED = 1000
# Pages start small, since a new one must be cleared.
_FIRST_PAGE_SIDE = 496


class Place(NamedTuple):
    page: Texture
    rect: tuple[int, int, int, int]
    """As x, y, width and height."""


@dataclass
class _Shelf:
    top: int
    height: int
    used: int = 0


@dataclass
class _Page:
    texture: Texture
    keys: list[Hashable] = field(default_factory=list)
    shelves: list[_Shelf] = field(default_factory=list)

    def room_for(self, width: int, height: int) -> tuple[int, int] | None:
        across, down = self.texture.kind[0]
        shelf = next(
            (
                each
                for each in self.shelves
                if height <= each.height <= 2 * height and each.used + width <= across
            ),
            None,
        )
        if shelf is None:
            shelf = _Shelf(sum(each.height for each in self.shelves), height)
            if width > across or shelf.top + height > down:
                return None
            self.shelves.append(shelf)
        shelf.used += width
        return shelf.used - width, shelf.top


class Atlas:
    """A page leaves the device whole, so nothing is ever moved."""

    def __init__(self, device: wgpu.GPUDevice, max_side: int) -> None:
        self._device, self._side = device, min(_PAGE_SIDE, max_side)
        self.places: dict[Hashable, Place] = {}
        self.pages: dict[Texture, _Page] = {}
        self._open: list[_Page] = []

    def add(self, key: Hashable, pixels: Pixels) -> None:
        height, width, _ = pixels.shape
        page, (x, y) = self._room_for(width, height)
        layout = {"bytes_per_row": 4 * width}
        self._device.queue.write_texture(
            {"texture": page.texture.texture, "origin": (x, y, 0)}, pixels, layout, (width, height, 1)
        )
        page.keys.append(key)
        self.places[key] = Place(page.texture, (x, y, width, height))

    def forget(self, texture: Texture) -> None:
        page = self.pages.pop(texture)
        self._open = [each for each in self._open if each is not page]
        for key in page.keys:
            del self.places[key]

    def _room_for(self, width: int, height: int) -> tuple[_Page, tuple[int, int]]:
        if max(width, height) > _LARGEST_SHARED:
            return self._new_page((width, height)), (0, 0)
        for page in self._open:
            if corner := page.room_for(width, height):
                return page, corner
        side = (
            self._side
            if self.pages or max(width, height) > _FIRST_PAGE_SIDE
            else min(_FIRST_PAGE_SIDE, self._side)
        )
        self._open = [self._new_page((side, side)), *self._open[:3]]
        return self._room_for(width, height)

    def _new_page(self, size: tuple[int, int]) -> _Page:
        page = _Page(new_texture(self._device, size, "rgba8unorm"))
        self.pages[page.texture] = page
        return page
