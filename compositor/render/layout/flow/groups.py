"""The boxes of groups, with a layout and without."""

import math
from collections.abc import Iterator

from compositor.errors import InvalidInput
from compositor.render.layout.flow.box import NO_ROOM, Box, Frame, Room
from compositor.render.layout.flow.files import Files
from compositor.render.layout.flow.flex import SHARE_BEFORE, Flow, gaps, imposed_height
from compositor.render.layout.flow.leaves import PictureBox, TextBox
from compositor.render.layout.flow.placing import placed, spans_of
from compositor.scene.boxes import SIZES, Hugs, alignment, can_flow, hugs, main_axis
from compositor.scene.document import Layer
from compositor.scene.flow import Flex
from compositor.scene.links import clip_bases

_SHARE_ALONE = SHARE_BEFORE | {"space-around": 0.5, "space-evenly": 0.5}


def box_of(layer: Layer, files: Files, flex: Flex | None, parent_hugs: Hugs) -> Box:
    """`flex` is the parent's layout."""
    if layer.layers is not None:
        return (FlexBox if layer.layout else GroupBox)(layer, files, hugs(layer, flex, parent_hugs))
    if layer.image is not None or layer.qr is not None:
        return PictureBox(layer, files)
    return Box(layer) if layer.text is None else TextBox(layer, files)


class GroupBox(Box):
    """Each child places itself."""

    def __init__(self, layer: Layer, files: Files, hugging: Hugs) -> None:
        super().__init__(layer)
        self.hugs = hugging
        self.files = files
        self._boxes: dict[int, Box] = {}
        self._known_bounds: dict[Room, list[tuple[float, float]]] = {}

    def child(self, layer: Layer) -> Box:
        """Made on demand, since most children of most groups need none."""
        if (box := self._boxes.get(id(layer))) is None:
            box = self._boxes[id(layer)] = box_of(layer, self.files, self.layer.layout, self.hugs)
        return box

    def frames(self, frame: Frame, layers: list[Layer]) -> Iterator[Frame]:
        """Of these children, when it lies in `frame` itself."""
        self._check_pins(frame)
        area, content = self._areas(frame)
        content = content._replace(left=content.left - self.origin(0), top=content.top - self.origin(1))
        return (placed(self.child(layer), area, content) for layer in layers)

    def content_widths(self, room: Room, height: float | None) -> tuple[float, float]:
        width = self._extent(0, NO_ROOM)
        return width, width

    def content_height(self, room: Room, width: float) -> float:
        return self._extent(1, NO_ROOM if self.hugs[0] else (width - self.padded[0], None))

    def origin(self, axis: int) -> float:
        return self._bounds(NO_ROOM)[axis][0] if self.hugs[axis] else 0

    def _check_pins(self, frame: Frame) -> None:
        children = self.layer.layers or []
        for axis, size in enumerate(SIZES if children and all(child.pin for child in children) else ()):
            if self.hugs[axis] and not frame[2 + axis]:
                cause = f"the parent has no {size} to pin to, and no other child to hug"
                raise InvalidInput(cause, children[0].id, "pin")

    def _areas(self, frame: Frame) -> tuple[Frame, Frame]:
        """Its whole box, and what is inside the padding."""
        inner = frame.width - self.padded[0], frame.height - self.padded[1]
        return frame._replace(left=0, top=0), Frame(*self.padding[:2], *inner, frame.definite)

    def _extent(self, axis: int, room: Room) -> float:
        return max(self._bounds(room)[axis][1] - self.origin(axis), 0) + self.padded[axis]

    def _bounds(self, room: Room) -> list[tuple[float, float]]:
        if room not in self._known_bounds:
            boxes = (self.child(layer) for layer in self.layer.layers or () if can_flow(layer))
            reaches = [spans_of(box, room) for box in boxes if box.takes_room]
            spans = ([span for each in reaches if (span := each[axis])] or [(0, 0)] for axis in (0, 1))
            self._known_bounds[room] = [
                (min(low for low, _ in some), max(high for _, high in some)) for some in spans
            ]
        return self._known_bounds[room]


class FlexBox(GroupBox):
    def __init__(self, layer: Layer, files: Files, hugging: Hugs) -> None:
        super().__init__(layer, files, hugging)
        assert layer.layout
        self._flex = layer.layout
        boxes = (self.child(child) for child in layer.layers or () if can_flow(child))
        self._items = [box for box in boxes if box.takes_room]
        self._widths: dict[tuple[float | None, float], tuple[float, float]] = {}
        self._heights: dict[tuple[float, float], float] = {}
        self._frames: dict[tuple[float, float, bool], list[Frame]] = {}

    def frames(self, frame: Frame, layers: list[Layer]) -> Iterator[Frame]:
        area, content = self._areas(frame)
        found = {box.layer.id: each for box, each in zip(self._items, self._item_frames(frame), strict=True)}
        for layer in layers:
            if layer.id not in found and layer.clip is None:
                along = _SHARE_ALONE.get(self._flex.justify, 0)
                across = SHARE_BEFORE.get(self._flex.align, 0)
                shares = (across, along) if main_axis(self._flex) else (along, across)
                box = self.child(layer)
                found[layer.id] = (
                    placed(box, area, area) if layer.kind == "adjust" else placed(box, area, content, shares)
                )
        bases = clip_bases(layers) if len(found) < len(layers) else {}
        for layer in layers:
            if layer.clip is None:
                yield found[layer.id]
            else:  # Anywhere else it would not be seen.
                base = found[bases[layer.name].id]
                yield placed(self.child(layer), base, base)

    def content_widths(self, room: Room, height: float | None) -> tuple[float, float]:
        key = height, self._limit(room)
        if key not in self._widths:
            inner = None if height is None else height - self.padded[1]
            least, most = self._item_widths((None, inner), key[1] if inner is None else inner)
            self._widths[key] = least + self.padded[0], most + self.padded[0]
        return self._widths[key]

    def content_height(self, room: Room, width: float) -> float:
        key = inner, limit = width - self.padded[0], self._limit(room)
        if key not in self._heights:
            self._heights[key] = Flow(self._flex, self._items, (inner, None), inner).content_height(limit)
        return self._heights[key] + self.padded[1]

    def baseline(self, frame: Frame) -> float:
        """That of its first item, or of the first in its first row that is aligned by one."""
        if not self._items:
            return frame.height
        frames = self._item_frames(frame)
        first = 0
        for at, box in enumerate(() if main_axis(self._flex) else self._items):
            if at and self._flex.wrap and frames[at].left < frames[at - 1].left + frames[at - 1].width:
                break
            if alignment(box.layer, self._flex) == "baseline":
                first = at
                break
        return frames[first].top + self._items[first].baseline(frames[first])

    def origin(self, axis: int) -> float:
        return 0

    def _limit(self, room: Room) -> float:
        """The height at which a column wraps if it is given none."""
        return self.clamped(1, math.inf, room) - self.padded[1]

    def _item_frames(self, frame: Frame) -> list[Frame]:
        if (key := frame[2:]) not in self._frames:
            _, (left, top, width, height, definite) = self._areas(frame)
            flow = Flow(self._flex, self._items, (width, height if definite else None), width)
            frames = flow.frames(height)
            self._frames[key] = [Frame(each.left + left, each.top + top, *each[2:]) for each in frames]
        return self._frames[key]

    def _item_widths(self, room: Room, limit: float) -> tuple[float, float]:
        flex, items = self._flex, self._items
        if not items:
            return 0, 0
        heights = [imposed_height(box, flex, room) for box in items]
        least, most = (
            [box.width_in(room, available, height) for box, height in zip(items, heights, strict=True)]
            for available in (0, math.inf)
        )
        if not main_axis(flex):
            between = gaps(flex)[0] * (len(items) - 1)
            return max(least) if flex.wrap else sum(least) + between, sum(most) + between
        if not flex.wrap:
            return max(least), max(most)
        return max(least), Flow(flex, items, room, math.inf).columns_width(limit)
