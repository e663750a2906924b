"""Draws any part of a view, in slices that fit the device."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import chain
from math import inf
from typing import TypeVar

from compositor.devices.choice import open_device, rasterise
from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Device, OutOfRoom, Texels, Words
from compositor.errors import LimitExceeded
from compositor.render.display_list.lists import DisplayList
from compositor.render.execution.renderer import Renderer
from compositor.render.execution.textures import Textures
from compositor.render.in_view import SceneInView
from compositor.render.painting.focus import focus_of
from compositor.render.painting.painter import Painter
from compositor.settings import Settings
from compositor.util.cache import ByteCache
from compositor.util.rects import EVERYWHERE, Rect, area_of, parts_of, size_of, union
from compositor.util.watch import stage

Plan = Callable[[Painter, Rect], DisplayList]
T = TypeVar("T")

# The side of a slice that may have offscreens, and the bytes that those may take while it can still be halved.
_SIDE_WITH_EFFECTS, _ROOM = 2048, 2**30
_LEAST_SIDE_FOR_ROOM = 256
_LEAST_BITMAP_BYTES = 2**18
_LIST_PIXELS = 100_000  # Making one more list takes as long as drawing so many.


class Drawing:
    """The device is opened when it is first needed, and again if it is lost."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._device: Device | None = None
        # Each row's text may cast a new shadow, and those must not push images out.
        self.shadows = ByteCache(settings.texture_cache_bytes // 8)
        self.textures = ByteCache(settings.texture_cache_bytes - self.shadows.budget)

    @property
    def device(self) -> Device:
        if self._device is None or self._device.is_lost:
            self._device = open_device(self._settings)
        return self._device

    @property
    def largest_bitmap(self) -> float:
        largest = self.device.largest_texture
        return largest if largest == inf else min(largest, 4 * self._settings.max_texture_side**2)

    def draw(self, in_view: SceneInView, plan: Plan, out: Texels, rects: Sequence[Rect] = ()) -> Texels:
        """All of `out`, unless some rectangles are given."""
        self._focus(in_view)
        return self.draw_lists(
            [in_view], lambda largest, rect: plan(in_view.painter(largest), rect), out, rects
        )

    def draw_lists(
        self,
        views: Collection[SceneInView],
        plan: Callable[[float, Rect], DisplayList],
        out: Texels,
        rects: Sequence[Rect],
    ) -> Texels:
        """`plan` gives the list of a slice from these layouts, with no bitmap of more than so many bytes."""
        side = self._settings.max_texture_side
        if any(each.content.special or each.boxes.tree.scene.antialias == "msaa" for each in views):
            side = min(side, _SIDE_WITH_EFFECTS)
        side -= side % WGSL.TILE
        rects = rects or [out.rect]
        # Rectangles that lie close together share a list.
        regions = (
            [union(rects)] if area_of(union(rects)) <= 2 * sum(map(area_of, rects)) + _LIST_PIXELS else rects
        )
        slices = ([each] if max(size_of(each)) <= side else parts_of(each, side, side) for each in regions)
        pending = [(part, self.largest_bitmap) for part in chain.from_iterable(slices)]
        while pending:
            rect, largest = pending.pop()
            try:
                with stage("plan"):
                    made = plan(largest, rect)
                room = _ROOM if area_of(rect) > _LEAST_SIDE_FOR_ROOM**2 else inf
                self._run(views, made, out, room, rects)
            except OutOfRoom:
                side = 1 << max((max(size_of(rect)) - 1).bit_length() - 1, 0)
                smaller = _smaller(largest, can_slice=area_of(rect) > 1)
                pending += ((part, smaller) for part in parts_of(rect, side, side))
        return out

    def at_a_pixel(
        self, in_view: SceneInView, ask: Callable[[Painter, Callable[[DisplayList], Words]], T]
    ) -> T:
        """For what cannot be sliced. `ask` gets a painter and a way to draw its lists, again if they do not fit."""

        def words_of(made: DisplayList) -> Words:
            self._run([in_view], made, out := Texels.empty(made.rect, 1, made.pixel_words))
            return out.words

        largest = self.largest_bitmap
        while True:
            try:
                return ask(in_view.painter(largest), words_of)
            except OutOfRoom:
                largest = _smaller(largest, can_slice=False)

    def _focus(self, in_view: SceneInView) -> None:
        """Inner lenses first, since what they show can be what an outer one is focused on."""
        if in_view.is_focused:
            return
        for group in reversed(in_view.content.focus):
            in_view.content.focus[group] = self.at_a_pixel(in_view, partial(focus_of, group))
        in_view.is_focused = True

    def _run(
        self,
        views: Collection[SceneInView],
        made: DisplayList,
        out: Texels,
        room: float = inf,
        rects: Sequence[Rect] = (EVERYWHERE,),
    ) -> None:
        textures = Textures(
            device := self.device, self.textures, self.shadows, [each.boxes for each in views]
        )
        Renderer(device, textures, partial(rasterise, self._settings), room).draw(made, out, rects)


def _smaller(largest_bitmap: float, can_slice: bool) -> float:
    """For another try, after running out of room."""
    smaller = max(largest_bitmap / 4, _LEAST_BITMAP_BYTES)
    if smaller >= largest_bitmap and not can_slice:
        raise LimitExceeded("one pixel of the scene needs more memory than the device has") from None
    return smaller
