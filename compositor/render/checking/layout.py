"""The findings that need no pixels. They are worked out once for a part, however many pictures have it."""

from collections.abc import Iterator
from math import ceil, floor, hypot
from weakref import WeakKeyDictionary

import numpy as np

from compositor.assets.derived import doubt_of
from compositor.messages.findings import Finding
from compositor.render.in_view import SceneInView
from compositor.render.layout.flow.placing import lead
from compositor.render.layout.flow.used import stands_for_group
from compositor.render.layout.geometry import overlapping
from compositor.render.layout.tree import ROOT
from compositor.render.prepared import Bound
from compositor.scene.boxes import can_flow
from compositor.scene.data import FindingKind
from compositor.scene.flow import sides_of

Bounds = tuple[float, float, float, float]

# Snapping moves an edge by up to a pixel, and a glyph's ink is measured with half of one to spare.
_SLACK = 1.5
_LEAST_PIXELS, _LEAST_SHARE, _LEAST_POINTS = 9, 1 / 120, 5
_MOST_ENLARGED = 1.5
# An image that is no larger on one side is a colour or a gradient, and is meant to be stretched.
_SWATCH = 4
_EDGES = "left", "top", "right", "bottom"
_of_layouts: WeakKeyDictionary[SceneInView, dict[int, list[Finding]]] = WeakKeyDictionary()


def layout_findings(bound: Bound) -> list[Finding]:
    """In document order."""
    for in_view in bound.views:
        if in_view not in _of_layouts:
            _of_layouts[in_view] = Inspector(in_view).by_root()
    found = {in_view: _of_layouts[in_view] for in_view in bound.views}
    if not any(found.values()):
        return []
    return [each for part in bound.parts for each in found[part.in_view].get(part.at, ())]


class Inspector:
    """Its lengths are the canvas's, whatever the view."""

    def __init__(self, in_view: SceneInView) -> None:
        self._in_view, self._boxes, self._tree = in_view, in_view.boxes, in_view.boxes.tree
        self._placed, self._scale = in_view.content.placed, in_view.view.scale

    def by_root(self) -> dict[int, list[Finding]]:
        """For each of the scene's own layers with all that is in it, and under ROOT for them all."""
        tree, found = self._tree, dict[int, list[Finding]]()
        astray = dict(self._outside()) | dict(self._texts_astray()) | dict(self._overflowing())
        # What a group takes along is not told again.
        noted = [(at, *astray[at]) for at in astray if astray.keys().isdisjoint(tree.groups_of(at))]
        noted += (*self._of_texts(), *self._enlarged(), *self._doubtful())
        if noted := [each for each in noted if self.counts(*each[:2])]:
            places = {at: place for place, at in enumerate(tree.inside())}
            for at, kind, message in sorted(noted, key=lambda each: places[each[0]]):
                for root in (*tree.groups_of(at), at)[0], ROOT:
                    found.setdefault(root, []).append(self.finding(at, kind, message))
        return found

    def counts(self, at: int, kind: FindingKind) -> bool:
        """Not if the layer is unseen, or if it or a group around it allows that kind."""
        tree = self._tree
        if stands_for_group(tree.layers[at]) or not tree.is_shown(at):
            return False
        return all(
            tree.layers[each].opacity and kind not in (tree.layers[each].allow or ())
            for each in (*tree.groups_of(at), at)
        )

    def finding(self, at: int, kind: FindingKind, message: str) -> Finding:
        text = self._boxes.texts.get(at)
        left, top, right, bottom = self.on_canvas(at, text.letters if text and any(text.letters) else None)
        box = floor(left), floor(top), ceil(right) - floor(left), ceil(bottom) - floor(top)
        return Finding(kind=kind, layer=self._tree.layers[at].name, box=box, message=message)

    def on_canvas(self, at: int, part: Bounds | None = None) -> Bounds:
        """Around a layer's box, or around some of the box's own pixels."""
        (a, b, c), (d, e, f), (g, h, i) = self._placed.matrix[at].tolist()
        (width, height, *_), (x, y) = self._boxes.box[at].tolist(), self._placed.origin
        us, vs = (
            ([each / width for each in part[::2]], [each / height for each in part[1::2]])
            if part
            else ([0, 1],) * 2
        )
        flip = self._tree.layers[at].flip
        us, vs = (
            [1 - each for each in own] if flip in (axis, "both") else own
            for axis, own in (("x", us), ("y", vs))
        )
        weighed = [(u, v, max(g * u + h * v + i, 1e-9)) for u in us for v in vs]
        xs = [((a * u + b * v + c) / w + x) / self._scale for u, v, w in weighed]
        ys = [((d * u + e * v + f) / w + y) / self._scale for u, v, w in weighed]
        return min(xs), min(ys), max(xs), max(ys)

    def font_size(self, at: int) -> float:
        """Of a text, after any shrinking and any scale."""
        text, ((_, b, _), (_, e, _), (g, h, i)) = self._boxes.texts[at], self._placed.matrix[at].tolist()
        return float(text.size * hypot(b, e) / (i + (g + h) / 2) / text.height / self._scale)

    def _past_the_canvas(self, bounds: Bounds) -> tuple[FindingKind, str] | None:
        words = _beyond(bounds, (0, 0, *self._boxes.size))
        return ("off-canvas", f"it reaches {words} of the canvas") if words else None

    def _outside(self) -> Iterator[tuple[int, tuple[FindingKind, str]]]:
        """A picture or a shape may be meant to bleed off the canvas, but not to miss it."""
        missing = ~overlapping(self._in_view.content.prims["bounds"], self._placed.canvas)
        for at in missing.nonzero()[0].tolist():
            if self._tree.layers[at].kind in ("image", "fill") and self._past_the_canvas(self.on_canvas(at)):
                yield at, ("off-canvas", "it lies wholly outside the canvas")

    def _texts_astray(self) -> Iterator[tuple[int, tuple[FindingKind, str]]]:
        tree = self._tree
        for at, text in self._boxes.texts.items():
            if not any(text.letters):
                continue
            plates = [each for each in tree.groups_of(at) if tree.layers[each].background]
            if found := self._past_the_canvas(letters := self.on_canvas(at, text.letters)):
                yield at, found
            elif (
                plates and not tree.layers[at].pin and (words := _beyond(letters, self.on_canvas(plates[-1])))
            ):
                yield at, ("overflow", f"it reaches {words} of {tree.layers[plates[-1]].id!r}")

    def _overflowing(self) -> Iterator[tuple[int, tuple[FindingKind, str]]]:
        """What a row or a column has no room for."""
        tree = self._tree
        for group in tree.owners("layout"):
            width, height = self._boxes.size if group == ROOT else self._boxes.box[group, :2].tolist()
            left, top, right, bottom = sides_of(tree.fields_of(group).padding)
            for at in tree.children[group]:
                layer, used = tree.layers[at], tree.used[at]
                across, down = used.width or 0, used.height or used.min_height or 0
                if min(across, down) < _SLACK or not can_flow(layer) or not used.visible:
                    continue
                x, y = used.x - lead(layer, 0, across), used.y - lead(layer, 1, down)
                if words := _beyond(
                    (x, y, x + across, y + down), (left, top, width - right, height - bottom)
                ):
                    room = "the scene" if group == ROOT else repr(tree.layers[group].id)
                    spills: tuple[FindingKind, str] = "overflow", f"it reaches {words} of the room in {room}"
                    yield at, self._past_the_canvas(self.on_canvas(at)) or spills

    def _of_texts(self) -> Iterator[tuple[int, FindingKind, str]]:
        dpi = self._tree.scene.dpi
        least = _LEAST_POINTS * dpi / 72 if dpi else max(_LEAST_PIXELS, _LEAST_SHARE * min(self._boxes.size))
        for at, text in self._boxes.texts.items():
            if not any(text.lines):
                continue
            if text.is_truncated:
                yield at, "truncated", "it is cut short with an ellipsis"
            if text.breaks_words:
                yield at, "overflow", "a word is too long for the box, and is broken"
            if (size := self.font_size(at)) < least - 1e-6:
                yield at, "tiny-text", f"it is {size:.3g} px, and here text under {least:.3g} is hard to read"

    def _doubtful(self) -> Iterator[tuple[int, FindingKind, str]]:
        for at in self._tree.having("image") if "cutout" in self._tree.given else ():
            layer = self._tree.layers[at]
            if doubt := doubt_of(layer.image) or doubt_of(getattr(layer.depth, "map", None)):
                yield at, "doubtful-cutout", doubt

    def _enlarged(self) -> Iterator[tuple[int, FindingKind, str]]:
        boxes = self._boxes
        if not boxes.assets:
            return
        drawn, source = (
            self._in_view.content.footprints.length[boxes.images],
            self._placed.to_source[boxes.images],
        )
        ratios = np.maximum.reduce(drawn / source[:, :2], 1) / self._scale
        for n in (ratios > _MOST_ENLARGED + 0.01).nonzero()[0].tolist():
            layer, info = (
                self._tree.layers[at := self._tree.having("image")[n]],
                boxes.assets[boxes.asset_of[n]].info,
            )
            if not (info.vector or layer.sampling == "nearest" or layer.blur or min(info[:2]) <= _SWATCH):
                own = f"{info.width} × {info.height}"
                yield (
                    at,
                    "enlarged",
                    f"its {own} pixels are drawn {ratios[n]:.2g} times as large, and look soft",
                )


def _beyond(inner: Bounds, outer: Bounds) -> str:
    """In words, how far it reaches past the worst edge. Empty if it is within."""
    pasts = outer[0] - inner[0], outer[1] - inner[1], inner[2] - outer[2], inner[3] - outer[3]
    return f"{most:.0f} px past the {_EDGES[pasts.index(most)]}" if (most := max(pasts)) > _SLACK else ""
