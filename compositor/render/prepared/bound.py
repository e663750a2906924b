"""One picture as its parts, which other pictures may share.

A prim's pixels depend neither on which other prims are in the list, nor on the rectangle that is drawn. So parts that
were laid out apart, and drawn only here and there, give exactly the pixels of a scene that is drawn whole.
"""

from collections.abc import Container, Hashable, Sequence
from functools import cached_property, partial
from itertools import groupby
from operator import attrgetter

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Texels
from compositor.errors import LimitExceeded
from compositor.render.arranging import Still
from compositor.render.cost import check_limits
from compositor.render.display_list.draws import BLANK, Draw
from compositor.render.display_list.lists import DisplayList
from compositor.render.execution.drawing import Drawing, Plan
from compositor.render.in_view import SceneInView
from compositor.render.layout.boxes import Boxes
from compositor.render.layout.files import SceneFiles
from compositor.render.layout.geometry import overlapping
from compositor.render.layout.tree import ROOT
from compositor.render.painting.crossing import cluster_of, sides_of
from compositor.render.painting.hits import Rule, hit_map
from compositor.render.painting.painter import Painter
from compositor.util.rects import Rect, area_of

Looks = Container[Hashable]


class Part:
    """One of a scene's own layers with all that is in it, or at ROOT all of them."""

    __slots__ = "at", "depth", "in_view", "is_large", "is_linked", "key", "look", "reach", "work"
    in_view: SceneInView
    at: int
    depth: float
    reach: bytes
    """A `Rect` in int32, so that thousands are quickly joined."""
    work: float
    is_large: bool
    """Whether it spans most of the picture."""

    def __init__(self, key: Hashable, is_linked: bool = False) -> None:
        self.key, self.is_linked = key, is_linked
        self.look = object() if is_linked else key
        """On one canvas, parts with equal looks have equal pixels."""

    @property
    def used(self) -> object:
        return self.in_view.boxes.tree.used[self.at]


def lay_out(parts: list[Part], in_view: SceneInView) -> None:
    """They are its scene's own layers."""
    reaches, rect = in_view.reaches.stacked[: len(parts)], in_view.rect
    sides = np.subtract(reaches[:, 2:], reaches[:, :2], dtype=float).clip(0, rect[2:])
    large, packed = (sides[:, 0] * sides[:, 1] > 0.6 * area_of(rect)).tolist(), reaches.tobytes()
    depths, work = in_view.content.depth.tolist(), in_view.reaches.work(rect).tolist()
    for at, part in enumerate(parts):
        part.in_view, part.at, part.depth, part.work = in_view, at, depths[at], work[at]
        part.reach, part.is_large = packed[16 * at : 16 * at + 16], large[at]


def as_one_part(in_view: SceneInView) -> Part:
    part = Part(None, is_linked=True)
    part.in_view, part.at, part.work = in_view, ROOT, in_view.work(in_view.rect)
    part.reach, part.is_large = np.array(in_view.rect, np.int32).tobytes(), True
    return part


class Bound:
    """It has a part for each of the still's layers, or one for them all."""

    def __init__(self, still: Still, files: SceneFiles, parts: list[Part], canvas: Hashable) -> None:
        self.still, self.scene, self.files, self.parts, self.canvas = still, still.scene, files, parts, canvas
        self.views = set(map(attrgetter("in_view"), parts))
        self.linked = list(filter(attrgetter("is_linked"), parts))
        # It decides how crossing depths are sampled, and only linked parts have those.
        self._first = first = (self.linked or parts)[0].in_view
        self.size, self.rect, self.bits = first.boxes.size, first.rect, first.content.tones.bits
        self.pixel_words = self.bits // 8 if first.view.output == "color" else 1
        self.crossing = set[Hashable]()
        """The looks of the parts that make a cluster."""
        if parts[0].at != ROOT and len(parts) > 1 and first.content.varies_in(ROOT):
            near, far = np.array([(part.in_view.content.nearest[part.at], part.depth) for part in parts]).T
            sides = dict(zip(parts, sides_of(near, far).tolist(), strict=True))
            self.crossing = {part.look for part in parts if not sides[part]}
            self._depths = {part: (-side, part.depth * abs(side)) for part, side in sides.items()}
        self._looks_in: dict[Rect, list[Hashable]] = {}

    @cached_property
    def reaches(self) -> np.ndarray:
        return np.frombuffer(b"".join(map(attrgetter("reach"), self.parts)), np.int32).reshape(-1, 4)

    @cached_property
    def whole(self) -> SceneInView:
        """All its layers in one layout, and no others."""
        is_one_part = self.parts[0].at == ROOT
        return self._first if is_one_part else SceneInView(self.still.boxes(self.files), self._first.view)

    def blank(self) -> Texels:
        """To draw it into."""
        return Texels.empty(self.rect, 1, self.pixel_words)

    def check(self) -> None:
        decoded = sum(each.decoded_bytes for each in self.views)
        try:
            check_limits(self.files.settings, sum(map(attrgetter("work"), self.parts)), decoded)
        except LimitExceeded:  # Some of those images may be other pictures', or have been counted twice.
            self.whole.check(self.rect)

    def looks_in(self, rect: Rect) -> list[Hashable]:
        """It is equal for pictures that are equal there."""
        if rect not in self._looks_in:
            self._looks_in[rect] = [self.canvas, *(part.look for part in self._reaching(rect))]
        return self._looks_in[rect]

    def boxes_within(self, rect: Rect, files: SceneFiles) -> Boxes:
        """Of only the layers that can bear on a rectangle."""
        if self.parts[0].at == ROOT:
            return self.still.boxes(files)
        shown = overlapping(self.reaches, rect)
        if self.linked:
            shown |= list(map(attrgetter("is_linked"), self.parts))
        return self.still.boxes(files, shown.nonzero()[0].tolist())

    def draw(
        self,
        drawing: Drawing,
        out: Texels,
        rects: Sequence[Rect] = (),
        left_out: Looks = (),
        added: Looks = (),
    ) -> Texels:
        """All of `out`, unless some rectangles are given. If any parts are `added`, it has the others already."""
        if self.parts[0].at != ROOT:
            return drawing.draw_lists(self.views, partial(self._list, left_out, added), out, rects)
        plan: Plan = Painter.picture
        if (view := self.whole.view).output != "color":
            record = WGSL.RECORD_NUMBER if view.output == "ids" else WGSL.RECORD_DEPTH
            plan = partial(hit_map, Rule(view.threshold), record)
        return drawing.draw(self.whole, plan, out, rects)

    def _reaching(self, rect: Rect) -> list[Part]:
        return list(map(self.parts.__getitem__, overlapping(self.reaches, rect).nonzero()[0].tolist()))

    def _list(self, left_out: Looks, added: Looks, largest_bitmap: float, rect: Rect) -> DisplayList:
        parts = self._reaching(rect)
        if left_out:
            parts = [part for part in parts if part.look not in left_out]
        if self.scene.order != "listed":
            parts.sort(key=self._depths.__getitem__ if self.crossing else attrgetter("depth"), reverse=True)
        painters = {
            each: each.painter(largest_bitmap) for each in {self._first, *map(attrgetter("in_view"), parts)}
        }
        old = next((n for n, part in enumerate(parts) if part.look in added), len(parts)) if added else 0
        if 0 < old < len(parts) and parts[old].look in self.crossing:
            old = 0
        drawn, new = (self._draws(some, painters, rect) for some in (parts[:old], parts[old:]))
        if drawn:
            drawn[-1].is_drawn = True
        return painters[self._first].picture_of(drawn + new, rect)

    def _draws(self, parts: list[Part], painters: dict[SceneInView, Painter], rect: Rect) -> list[Draw]:
        draws = list[Draw]()
        for cross, some in groupby(parts, self._crosses) if self.crossing else [(False, iter(parts))]:
            runs = []
            for in_view, run in groupby(some, attrgetter("in_view")):
                if own := in_view.draws_of(
                    painters[in_view], np.array([part.at for part in run]), rect, cross
                ):
                    runs.append(Draw(BLANK, rect, inside=own, inlined=True, bitmaps=in_view.content.bitmaps))
            draws += cluster_of(runs, [draw for run in runs for draw in run.inside], rect) if cross else runs
        return draws

    def _crosses(self, part: Part) -> bool:
        return part.look in self.crossing
