"""Bitmaps on the device. All but the largest share a page that grows, so that many layers can be one draw."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

import wgpu

from compositor.gpu.textures import Texture, new_texture
from compositor.pixels import Pixels

# Not a power of two: rows that far apart would share their sets in a processor's cache.
_PAGE_WIDTH = 4112
_LARGEST_SHARED = 2048
# A page starts low, since a new texture must be cleared, and never takes more than a share of the budget.
_LEAST_HEIGHT, _PAGES_IN_BUDGET = 64, 4


@dataclass
class _Shelf:
    top: int
    height: int
    used: int = 0


@dataclass(eq=False)
class Page:
    texture: Texture
    keys: list[Hashable] = field(default_factory=list)
    shelves: list[_Shelf] = field(default_factory=list)

    def room_for(self, width: int, height: int, most_height: int) -> tuple[int, int] | None:
        across = self.texture.size[0]
        fitting = (each for each in self.shelves if height <= each.height <= 1.5 * height + 8)
        if (shelf := next((each for each in fitting if each.used + width <= across), None)) is None:
            shelf = _Shelf(sum(each.height for each in self.shelves), height)
            if shelf.top + height > most_height:
                return None
            self.shelves.append(shelf)
        shelf.used += width
        return shelf.used - width, shelf.top


class Place(NamedTuple):
    page: Page
    rect: tuple[int, int, int, int]
    """As x, y, width and height."""


class Atlas:
    """A page leaves the device whole, so nothing is ever moved within one."""

    def __init__(self, device: wgpu.GPUDevice, max_side: int, budget: int) -> None:
        self._device, self._width = device, min(_PAGE_WIDTH, max_side)
        self._most_height = min(max_side, budget // _PAGES_IN_BUDGET // (4 * self._width))
        self.places: dict[Hashable, Place] = {}
        self.pages: dict[Texture, Page] = {}
        self._open: Page | None = None

    def add(self, bitmaps: dict[Hashable, Pixels]) -> bool:
        """Whether that replaced the texture of a page."""
        heights: dict[Page, int] = {}
        for key, pixels in sorted(bitmaps.items(), key=lambda pair: -len(pair[1])):
            height, width, _ = pixels.shape
            page, (x, y) = self._room_for(width, height)
            page.keys.append(key)
            self.places[key], heights[page] = (
                Place(page, (x, y, width, height)),
                max(heights.get(page, 0), y + height),
            )
        outgrown = [page for page, height in heights.items() if height > page.texture.size[1]]
        for page in outgrown:
            self._grow(page, heights[page])
        for key, pixels in bitmaps.items():
            page, (x, y, width, height) = self.places[key]
            corner = {"texture": page.texture.texture, "origin": (x, y, 0)}
            self._device.queue.write_texture(corner, pixels, {"bytes_per_row": 4 * width}, (width, height, 1))
        return bool(outgrown)

    def forget(self, texture: Texture) -> None:
        page = self.pages.pop(texture)
        self._open = None if page is self._open else self._open
        for key in page.keys:
            del self.places[key]

    def _room_for(self, width: int, height: int) -> tuple[Page, tuple[int, int]]:
        if max(width, height) > min(_LARGEST_SHARED, self._most_height):
            return self._new_page((width, height)), (0, 0)
        if self._open and (corner := self._open.room_for(width, height, self._most_height)):
            return self._open, corner
        # Where one page has filled, the next will too.
        self._open = self._new_page(
            (self._width, self._most_height if self._open else min(_LEAST_HEIGHT, self._most_height))
        )
        return self._room_for(width, height)

    def _new_page(self, size: tuple[int, int]) -> Page:
        page = Page(new_texture(self._device, size, "rgba8unorm"))
        self.pages[page.texture] = page
        return page

    def _grow(self, page: Page, least_height: int) -> None:
        old = page.texture
        height = min(max(least_height, 2 * old.size[1]), self._most_height)
        page.texture = new_texture(self._device, (self._width, height), "rgba8unorm")
        self.pages[page.texture] = self.pages.pop(old)
        encoder = self._device.create_command_encoder()
        encoder.copy_texture_to_texture(
            {"texture": old.texture}, {"texture": page.texture.texture}, (*old.size, 1)
        )
        self._device.queue.submit([encoder.finish()])
        old.texture.destroy()
