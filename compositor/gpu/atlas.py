"""Bitmaps on the device. All but the largest share a page that grows, so that many layers can be one draw."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import wgpu

from compositor.assets.bitmap import Bitmap
from compositor.gpu.textures import Texture, new_texture
from compositor.util.pixels import Pixels

# Not a power of two: rows that far apart would share their sets in a processor's cache.
_PAGE_WIDTH = 4112
_LARGEST_SHARED = 2048
# A page starts low, since a new texture must be cleared, and never takes more than a share of the budget.
_LEAST_HEIGHT, _PAGES_IN_BUDGET, _PASSING_PAGES_IN_BUDGET = 64, 4, 32
_STALE_FRAMES = 64


@dataclass
class _Shelf:
    top: int
    height: int
    used: int = 0


@dataclass(eq=False)
class Page:
    texture: Texture
    most_height: int
    passing: bool
    keys: list[Hashable] = field(default_factory=list)
    shelves: list[_Shelf] = field(default_factory=list)

    @property
    def filled(self) -> int:
        return self.shelves[-1].top + self.shelves[-1].height if self.shelves else 0

    def room_for(self, width: int, height: int) -> tuple[int, int] | None:
        across = self.texture.size[0]
        fitting = (each for each in self.shelves if height <= each.height <= 1.5 * height + 8)
        if (shelf := next((each for each in fitting if each.used + width <= across), None)) is None:
            shelf = _Shelf(self.filled, height)
            if shelf.top + height > self.most_height:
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
        self._device, self._max_side, self._budget = device, max_side, budget
        self._width = min(_PAGE_WIDTH, max_side)
        self.places: dict[Hashable, Place] = {}
        self.pages: dict[Texture, Page] = {}
        self._open: dict[bool, Page] = {}
        """For lasting bitmaps, and for passing ones."""

    def add(self, bitmaps: Mapping[Bitmap, Pixels]) -> bool:
        """Takes bitmaps that have no place yet. Whether that replaced the texture of a page."""
        new: dict[Hashable, Place] = {}
        for bitmap in sorted(bitmaps, key=lambda bitmap: -bitmap.size[1]):
            if bitmap.key not in new:
                page, corner = self._room_for(bitmap)
                new[bitmap.key] = Place(page, (*corner, *bitmap.size))
        grown = {page for page, _ in new.values() if page.filled > page.texture.size[1]}
        for page in grown:
            self._grow(page)
        for bitmap, pixels in bitmaps.items():
            page, (x, y, width, height) = new[bitmap.key]
            into = {"texture": page.texture.texture, "origin": (x, y, 0)}
            self._device.queue.write_texture(into, pixels, {"bytes_per_row": 4 * width}, (width, height, 1))
        # Last, or a device that ran out of memory above would show these as blank from then on.
        for key, place in new.items():
            place.page.keys.append(key)
            self.places[key] = place
        return bool(grown)

    def stale(self, frame: int) -> list[Texture]:
        """Full pages of passing bitmaps, none of which is wanted any more."""
        full = (page for page in self.pages.values() if page.passing and page is not self._open.get(True))
        return [page.texture for page in full if page.texture.last_used < frame - _STALE_FRAMES]

    def forget(self, texture: Texture) -> None:
        page = self.pages.pop(texture)
        self._open = {passing: each for passing, each in self._open.items() if each is not page}
        for key in page.keys:
            del self.places[key]

    def _room_for(self, bitmap: Bitmap) -> tuple[Page, tuple[int, int]]:
        share = self._budget // (_PASSING_PAGES_IN_BUDGET if bitmap.passing else _PAGES_IN_BUDGET)
        most_height = min(self._max_side, share // (4 * self._width))
        if max(bitmap.size) > _LARGEST_SHARED or bitmap.size[1] > most_height:
            return self._new_page(bitmap.size, bitmap.size[1], bitmap.passing), (0, 0)
        page = self._open.get(bitmap.passing)
        if page and (corner := page.room_for(*bitmap.size)):
            return page, corner
        # Where one has filled, so will the next.
        height = most_height if page else min(_LEAST_HEIGHT, most_height)
        self._open[bitmap.passing] = self._new_page((self._width, height), most_height, bitmap.passing)
        return self._room_for(bitmap)

    def _new_page(self, size: tuple[int, int], most_height: int, passing: bool) -> Page:
        page = Page(new_texture(self._device, size, "rgba8unorm"), most_height, passing)
        self.pages[page.texture] = page
        return page

    def _grow(self, page: Page) -> None:
        old = page.texture
        height = min(max(page.filled, 2 * old.size[1]), page.most_height)
        page.texture = new_texture(self._device, (self._width, height), "rgba8unorm")
        self.pages[page.texture] = self.pages.pop(old)
        encoder = self._device.create_command_encoder()
        encoder.copy_texture_to_texture(
            {"texture": old.texture}, {"texture": page.texture.texture}, (*old.size, 1)
        )
        self._device.queue.submit([encoder.finish()])
        old.texture.destroy()
