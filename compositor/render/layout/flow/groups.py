"""The boxes of groups, with a layout and without."""

import math
from collections.abc import Iterator

from compositor.errors import InvalidInput
from compositor.render.layout.files import SceneFiles
from compositor.render.layout.flow.box import NO_ROOM, Area, Box, Room, remembered
from compositor.render.layout.flow.flex import SHARE_BEFORE, Flow, gaps, imposed_height
from compositor.render.layout.flow.leaves import CurvedTextBox, ImageBox, TextBox
from compositor.render.layout.flow.placing import placed, spans_of
from compositor.scene.boxes import SIZES, Hugs, alignment, can_flow, hugs, main_axis
from compositor.scene.document import Layer
from compositor.scene.links import clip_bases
from compositor.scene.tree import ids

_SHARE_ALONE = SHARE_BEFORE | {"space-around": 0.5, "space-evenly": 0.5}
_MOST_ANSWERS = 64  # Or a box that every picture shares would grow without end.


class GroupBox(Box):
    """Each child places itself."""

    def __init__(self, layer: Layer, files: SceneFiles, hugging: Hugs, before: Box | None = None) -> None:
        """`before` was its box in another picture. Children that are the same objects keep theirs from there."""
        super().__init__(layer)
        self.hugs, self.files = hugging, files
        self._boxes: dict[str | None, Box] = {}
        if isinstance(before, GroupBox) and (before.hugs, before.layer.layout) == (hugging, layer.layout):
            earlier = map(before._boxes.copy().get, ids(layer.layers or ()))
            self._boxes = {box.layer.id: box for box in earlier if box and len(box.answers) < _MOST_ANSWERS}

    def child(self, layer: Layer) -> Box:
        """Made on demand, since most children of most groups need none."""
        if (box := self._boxes.get(layer.id)) is None or box.layer is not layer:
            if layer.layers is not None:
                hugging = hugs(layer, self.layer.layout, self.hugs)
                box = (FlexBox if layer.layout else GroupBox)(layer, self.files, hugging, box)
            elif layer.image is not None or layer.qr is not None:
                box = ImageBox(layer, self.files)
            elif layer.curve:
                box = CurvedTextBox(layer, self.files)
            else:
                box = Box(layer) if layer.text is None else TextBox(layer, self.files)
            self._boxes[layer.id] = box
        return box

    def areas(self, area: Area, layers: list[Layer]) -> Iterator[Area]:
        """Of these children, when it lies in `area` itself."""
        self._check_pins(area)
        whole, content = self._whole_and_content(area)
        content = content._replace(left=content.left - self.origin(0), top=content.top - self.origin(1))
        return (placed(self.child(layer), whole, content) for layer in layers)

    def content_widths(self, room: Room, height: float | None) -> tuple[float, float]:
        width = self._extent(0, NO_ROOM)
        return width, width

    def content_height(self, room: Room, width: float) -> float:
        return self._extent(1, NO_ROOM if self.hugs[0] else (width - self.padded[0], None))

    def origin(self, axis: int) -> float:
        return self._bounds(NO_ROOM)[axis][0] if self.hugs[axis] else 0

    def _check_pins(self, area: Area) -> None:
        children = self.layer.layers or []
        for axis, size in enumerate(SIZES if children and all(child.pin for child in children) else ()):
            if self.hugs[axis] and not area[2 + axis]:
                cause = f"the parent has no {size} to pin to, and no other child to hug"
                raise InvalidInput(cause, children[0].id, "pin")

    def _whole_and_content(self, area: Area) -> tuple[Area, Area]:
        """In its own pixels. The content lies inside the padding."""
        inner = area.width - self.padded[0], area.height - self.padded[1]
        return area._replace(left=0, top=0), Area(*self.padding[:2], *inner, area.definite)

    def _extent(self, axis: int, room: Room) -> float:
        return max(self._bounds(room)[axis][1] - self.origin(axis), 0) + self.padded[axis]

    @remembered
    def _bounds(self, room: Room) -> list[tuple[float, float]]:
        boxes = (self.child(layer) for layer in self.layer.layers or () if can_flow(layer))
        reaches = [spans_of(box, room) for box in boxes if box.takes_room]
        spans = ([span for each in reaches if (span := each[axis])] or [(0, 0)] for axis in (0, 1))
        return [(min(low for low, _ in some), max(high for _, high in some)) for some in spans]


class FlexBox(GroupBox):
    def __init__(self, layer: Layer, files: SceneFiles, hugging: Hugs, before: Box | None = None) -> None:
        super().__init__(layer, files, hugging, before)
        assert layer.layout
        self._flex = layer.layout
        boxes = (self.child(child) for child in layer.layers or () if can_flow(child))
        self._items = [box for box in boxes if box.takes_room]

    def areas(self, area: Area, layers: list[Layer]) -> Iterator[Area]:
        (whole, content), areas = self._whole_and_content(area), self._item_areas(*area[2:])
        found = {box.layer.id: each for box, each in zip(self._items, areas, strict=True)}
        for layer in layers:
            if layer.id not in found and layer.clipped_to is None:
                along = _SHARE_ALONE.get(self._flex.justify, 0)
                across = SHARE_BEFORE.get(self._flex.align, 0)
                shares = (across, along) if main_axis(self._flex) else (along, across)
                inner = (whole, (0, 0)) if layer.kind == "adjust" else (content, shares)
                found[layer.id] = placed(self.child(layer), whole, *inner)
        bases = clip_bases(layers) if len(found) < len(layers) else {}
        for layer in layers:
            if layer.clipped_to is None:
                yield found[layer.id]
            else:  # Anywhere else it would not be seen.
                base = found[bases[layer.name].id]
                yield placed(self.child(layer), base, base)

    def content_widths(self, room: Room, height: float | None) -> tuple[float, float]:
        inner = None if height is None else height - self.padded[1]
        least, most = self._item_widths(inner, self._limit(room) if inner is None else inner)
        return least + self.padded[0], most + self.padded[0]

    def content_height(self, room: Room, width: float) -> float:
        return self._item_height(width - self.padded[0], self._limit(room)) + self.padded[1]

    def baseline(self, area: Area) -> float:
        """That of its first item, or of the first in its first line that is aligned by one."""
        if not self._items:
            return area.height
        areas = self._item_areas(*area[2:])
        first = 0
        for at, box in enumerate(() if main_axis(self._flex) else self._items):
            if at and self._flex.wrap and areas[at].left < areas[at - 1].left + areas[at - 1].width:
                break
            if alignment(box.layer, self._flex) == "baseline":
                first = at
                break
        return areas[first].top + self._items[first].baseline(areas[first])

    def origin(self, axis: int) -> float:
        return 0

    def _limit(self, room: Room) -> float:
        """The height at which a column wraps if it is given none."""
        return self.clamped(1, math.inf, room) - self.padded[1]

    @remembered
    def _item_areas(self, width: float, height: float, definite: bool) -> list[Area]:
        (left, top, _, _), width, height = self.padding, width - self.padded[0], height - self.padded[1]
        areas = Flow(self._flex, self._items, (width, height if definite else None), width).areas(height)
        return [Area(each.left + left, each.top + top, *each[2:]) for each in areas]

    @remembered
    def _item_height(self, width: float, limit: float) -> float:
        return Flow(self._flex, self._items, (width, None), width).content_height(limit)

    @remembered
    def _item_widths(self, height: float | None, limit: float) -> tuple[float, float]:
        flex, items, room = self._flex, self._items, (None, height)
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
