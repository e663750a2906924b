"""One row or column: section 9 of CSS Flexible Box Layout, with `flex-basis: auto`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from compositor.render.layout.flow.box import Area, Box, Room
from compositor.render.layout.flow.leaves import ImageBox
from compositor.scene.boxes import alignment, main_axis
from compositor.scene.flow import Alignment, Flex, Justification

SHARE_BEFORE = {"center": 0.5, "end": 1}
"""Of the spare room, by alignment. The others have none before them."""

_SLACK = 1e-6


@dataclass(slots=True)
class _Item:
    box: Box
    align: Alignment
    stretches: bool
    base: float
    least: float
    most: float
    main: float
    cross: float
    ascent: float = 0


class Flow:
    """Boxes laid out in a content box of `width`, whose height is `room[1]` if that is definite."""

    def __init__(self, flex: Flex, boxes: list[Box], room: Room, width: float) -> None:
        self._flex, self._room, self._width = flex, room, width
        self._axis = main_axis(flex)
        self._gap, self._line_gap = gaps(flex)
        self._items = list(map(self._down if self._axis else self._across, boxes))

    def content_height(self, limit: float) -> float:
        """A column that wraps does so at `limit`."""
        if self._axis:
            return max(map(self._length, self._lines(limit)), default=0)
        return _spanned([self._thickness(line) for line in self._flexed(self._width)], self._line_gap)

    def columns_width(self, limit: float) -> float:
        return _spanned([max(item.cross for item in line) for line in self._lines(limit)], self._line_gap)

    def areas(self, height: float) -> Iterator[Area]:
        length, breadth = (height, self._width) if self._axis else (self._width, height)
        lines = self._flexed(length)
        thicknesses = [self._thickness(line) for line in lines]
        spare = breadth - _spanned(thicknesses, self._line_gap)
        across = 0.0
        for line, thickness in zip(lines, thicknesses, strict=True):
            thickness += max(spare, 0) / len(lines) if self._flex.wrap else spare
            along, between = _justified(self._flex.justify, length - self._length(line), len(line))
            ascent = max((item.ascent for item in line if item.align == "baseline"), default=0)
            for item in line:
                cross = self._cross(item, thickness)
                offset = across + (thickness - cross) * SHARE_BEFORE.get(item.align, 0)
                offset += ascent - item.ascent if item.align == "baseline" else 0
                if self._axis:
                    yield Area(offset, along, cross, item.main, self._is_definite(item))
                else:
                    yield Area(along, offset, item.main, cross, self._is_definite(item))
                along += item.main + self._gap + between
            across += thickness + self._line_gap

    def _across(self, box: Box) -> _Item:
        height = imposed_height(box, self._flex, self._room)
        return self._item(box, *box.content_widths(self._room, height), 0)

    def _down(self, box: Box) -> _Item:
        if _stretches(box, self._flex) and not self._flex.wrap:
            width = measured = box.clamped(0, self._width, self._room)
        else:
            width = measured = box.width_in(self._room, self._width, box.given_height(self._room))
            # An image's own height owes nothing to the height that it is given.
            if isinstance(box, ImageBox):
                measured = box.width_in(self._room, self._width, box.natural[1] + box.padded[1])
        height = box.content_height(self._room, measured)
        return self._item(box, height, height, width)

    def _item(self, box: Box, min_content: float, max_content: float, cross: float) -> _Item:
        axis, room = self._axis, self._room
        given, least, most = box.given(axis, room), box.least(axis, room), box.most(axis, room)
        if least is None:
            # Unlike CSS: `contain` and `cover` say that the image suits a box of any size.
            yields = given is None and box.layer.fit != "fill"
            least = 0 if yields else min(min_content, most, math.inf if given is None else given)
        least = max(least, box.padded[axis])
        base = max(max_content if given is None else given, box.padded[axis])
        main = max(min(base, most), least)
        return _Item(
            box, alignment(box.layer, self._flex), _stretches(box, self._flex), base, least, most, main, cross
        )

    def _length(self, line: list[_Item]) -> float:
        return _spanned([item.main for item in line], self._gap)

    def _lines(self, limit: float) -> list[list[_Item]]:
        lines: list[list[_Item]] = []
        used = 0.0
        for item in self._items:
            used += self._gap + item.main
            if not lines or (self._flex.wrap and used > limit + _SLACK):
                lines.append([])
                used = item.main
            lines[-1].append(item)
        return lines

    def _flexed(self, length: float) -> list[list[_Item]]:
        lines = self._lines(length)
        for line in lines:
            _flex(line, length - self._gap * (len(line) - 1), self._axis)
        for item in self._items:
            box = item.box
            if not self._axis:
                item.cross = box.height_in(self._room, item.main)
                if item.align == "baseline":
                    item.ascent = box.baseline(Area(0, 0, item.main, item.cross, self._is_definite(item)))
            elif (self._flex.wrap or not item.stretches) and (
                self._is_definite(item) or isinstance(box, ImageBox)
            ):
                item.cross = box.width_in(self._room, self._width, item.main)
        return lines

    def _cross(self, item: _Item, thickness: float) -> float:
        if item.stretches:
            return item.box.clamped(1 - self._axis, thickness, self._room)
        if self._axis and thickness > self._width and not isinstance(item.box, ImageBox):
            return item.box.width_in(self._room, thickness, item.main if self._is_definite(item) else None)
        return item.cross

    def _is_definite(self, item: _Item) -> bool:
        imposed = self._room[1] is not None if self._axis else item.stretches
        return imposed or item.box.given(1, self._room) is not None

    def _thickness(self, line: list[_Item]) -> float:
        ascent = max((item.ascent for item in line if item.align == "baseline"), default=0)
        return max(item.cross + (ascent - item.ascent) * (item.align == "baseline") for item in line)


def gaps(flex: Flex) -> tuple[float, float]:
    """Between items, and between lines."""
    rows, columns = flex.gap if isinstance(flex.gap, tuple) else (flex.gap, flex.gap)
    return (rows, columns) if main_axis(flex) else (columns, rows)


def imposed_height(box: Box, flex: Flex, room: Room) -> float | None:
    """That which a box has before its width is known."""
    if room[1] is not None and not (main_axis(flex) or flex.wrap) and _stretches(box, flex):
        return box.clamped(1, room[1], room)
    return box.given_height(room)


def _stretches(box: Box, flex: Flex) -> bool:
    size = box.layer.width if main_axis(flex) else box.layer.height
    return size is None and alignment(box.layer, flex) == "stretch"


def _spanned(sizes: list[float], gap: float) -> float:
    return sum(sizes) + gap * max(len(sizes) - 1, 0)


def _flex(line: list[_Item], length: float, axis: int) -> None:
    """Shares out the spare room, or the lack of it. An item that meets a limit drops out, and the rest go again."""
    growing = sum(item.main for item in line) < length
    free = [
        (item, factor, factor if growing else factor * (item.base - item.box.padded[axis]))
        for item in line
        if (factor := item.box.layer.grow if growing else item.box.layer.shrink)
        and (item.base <= item.main if growing else item.base >= item.main)
    ]
    for item, _, _ in free:
        item.main = item.base
    at_first = length - sum(item.main for item in line)
    while free:
        spare = length - sum(item.main for item in line)
        factors, weights = sum(factor for _, factor, _ in free), sum(weight for _, _, weight in free)
        if factors < 1:
            spare = min(spare, at_first * factors, key=abs)
        wanted = [item.base + (weights and spare * weight / weights) for item, _, weight in free]
        allowed = [
            max(min(size, item.most), item.least) for size, (item, _, _) in zip(wanted, free, strict=True)
        ]
        excess = sum(allowed) - sum(wanted)
        still = []
        for each, before, after in zip(free, wanted, allowed, strict=True):
            if abs(excess) < _SLACK or (after - before) * excess > 0:
                each[0].main = after
            else:
                still.append(each)
        free = still


def _justified(justify: Justification, spare: float, count: int) -> tuple[float, float]:
    """The room before the first item, and between two."""
    if spare > 0 and justify == "space-between" and count > 1:
        return 0, spare / (count - 1)
    if spare > 0 and justify == "space-around":
        return spare / count / 2, spare / count
    if spare > 0 and justify == "space-evenly":
        return spare / (count + 1), spare / (count + 1)
    return spare * SHARE_BEFORE.get(justify, 0), 0
