"""A scene that has been laid out for one view."""

from collections.abc import Callable, Hashable
from functools import cached_property, partial
from math import inf

from compositor.messages.queries import View
from compositor.render.cost import WARP_WORK, Reaches, check_limits, decoded_bytes
from compositor.render.display_list.builder import Builder, Node
from compositor.render.display_list.content import Content
from compositor.render.display_list.draws import Draw
from compositor.render.display_list.tones import tones_of
from compositor.render.layout.boxes import Boxes
from compositor.render.layout.camera import under_cameras
from compositor.render.layout.geometry import Indices
from compositor.render.layout.placement import Placement, output_rect
from compositor.render.painting.crossing import as_fragment
from compositor.render.painting.painter import Painter
from compositor.util.rects import Rect, area_of, size_of

# What it weighs in a cache: by itself, for each layer, and for each byte of a text, whose prims it may keep.
_OWN_BYTES, _LAYER_BYTES, _TEXT_FACTOR = 20_000, 3000, 6
_MOST_KEPT_PIXELS = 2048**2
_One = Callable[[Painter, Node, Rect], list[Draw]]


class SceneInView:
    """It has a prim for each layer, and can be drawn any number of times, by any thread."""

    def __init__(self, boxes: Boxes, view: View) -> None:
        settings = boxes.files.settings
        on_canvas = output_rect(view, boxes.size, settings)
        check_limits(settings, WARP_WORK * len(boxes.tree.having("warp")), 0)
        self.view, self.boxes = view, boxes
        self.rect: Rect = (0, 0, *size_of(on_canvas))
        tones = tones_of(boxes.tree.scene, view, boxes.shown_images())
        self.content = Content(under_cameras(Placement(boxes, view.scale, on_canvas[:2])), tones)
        self.reaches = Reaches(Builder(self.content))
        self.is_focused = not self.content.focus
        self._kept: dict[Hashable, list[Draw] | None] = {}
        self._asked: set[Hashable] = set()

    @cached_property
    def nbytes(self) -> int:
        texts = sum(text.nbytes for text in self.boxes.texts.values())
        return _OWN_BYTES + _LAYER_BYTES * len(self.boxes.tree) + _TEXT_FACTOR * texts

    @cached_property
    def decoded_bytes(self) -> int:
        return decoded_bytes(self.content.all_bitmaps)

    def work(self, rect: Rect) -> float:
        return 0 if self.reaches.is_light(rect) else float(self.reaches.work(rect).sum())

    def check(self, rect: Rect) -> None:
        check_limits(self.boxes.files.settings, self.work(rect), self.decoded_bytes)

    def painter(self, largest_bitmap: float = inf) -> Painter:
        return Painter(Builder(self.content, largest_bitmap), self.reaches)

    def draws_of(self, painter: Painter, layers: Indices, rect: Rect, cross: bool) -> list[Draw]:
        """Some of its layers, in turn or for a cluster. From the second time on, those with no offscreen are kept."""
        prims, one = (self.content.fragments, as_fragment) if cross else (self.content.prims, Painter.blended)
        return painter.runs(layers, prims, painter.special, partial(self._kept_draws, one, painter, rect))

    def _kept_draws(self, one: _One, painter: Painter, rect: Rect, node: Node) -> list[Draw]:
        key = one, node.at, (largest := node.builder.largest_bitmap)
        if key in self._asked and key not in self._kept and area_of(self.rect) <= _MOST_KEPT_PIXELS:
            self._kept[key], whole = None, self.painter(largest)
            draws = one(whole, whole.builder.node(node.at), self.rect)
            self._kept[key] = None if whole.builder.work else draws
        self._asked.add(key)
        return self._kept.get(key) or one(painter, node, rect)
