"""How far each layer can reach, and what drawing it costs, from the document alone.

Work is counted in pixels of a plain image. It is known before any effect is planned, so a refusal is quick.
"""

from math import log2

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.errors import LimitExceeded
from compositor.render.display_list.builder import OFFSCREEN_WORK, Builder, Node, check_work
from compositor.render.display_list.draws import UNBOUNDED
from compositor.render.display_list.lists import Bitmap
from compositor.render.effects import defocus, layer_style, outline, parallax, styles
from compositor.render.effects.blur import reach_of
from compositor.render.effects.casting import shadow_bounds, softest
from compositor.render.effects.disc import DISC_WORK
from compositor.render.effects.order import EFFECTS
from compositor.render.layout.geometry import Floats, as_rect
from compositor.render.layout.tree import ROOT
from compositor.settings import Settings
from compositor.util.rects import EVERYWHERE, NOWHERE, Rect, area_of, grown, union

_DECODE_WORK, _MODE_WORK, _OUTLINE_WORK, _SHADOW_WORK, _STATE_WORK = 0.5, 1, 12, 4, 10
_LAYER_STYLE_WORK, _SOFTEN_WORK, _MINIATURE_WORK = 4, 12, 3_000_000
# For each pixel that a camera's ray may travel, and for each round of sorting fragments.
_RAY_WORK, _SORT_WORK = 1 / 16, 1 / 8
# No lone prim weighs more, even under multisampling.
_MOST_PRIM_WORK = (1 + _MODE_WORK) * WGSL.SAMPLES
_LAYER_WORK = OFFSCREEN_WORK / 3
"""Of a special layer, in Python."""
WARP_WORK = 1_000_000


class Reaches:
    def __init__(self, builder: Builder) -> None:
        self._builder, tree = builder, builder.tree
        self.bounds = builder.content.prims["bounds"].copy()
        """All that each layer can change, with its effects."""
        self._margins, self._fixed = np.zeros((2, len(tree)))
        self._weights, self._copies = np.ones((2, len(tree)))
        if hidden := tree.having("visible"):
            self.bounds[hidden] = NOWHERE
        for at in reversed(builder.content.special):
            if tree.used[at].visible:
                self.bounds[at] = self._reach(builder.node(at))
        self.stacked = self.bounds
        """The same, but nowhere for a clipped layer."""
        if tree.bases:
            self.stacked = self.bounds.copy()
            self.stacked[list(tree.bases)] = NOWHERE

    def _reach(self, node: Node) -> Rect:
        layer, bounds = node.layer, as_rect(self.bounds[node.at])
        if layer.layers is not None:
            inner = self.bounds[node.children.start : node.children.stop]
            bounds = as_rect(np.r_[inner[:, :2].min(0), inner[:, 2:].max(0)]) if len(inner) else NOWHERE
        elif node.is_boundless:
            bounds = EVERYWHERE
        margin, weight = outline.margin_of(node), 1.0 + _OUTLINE_WORK * bool(layer.outline)
        for field, effect in EFFECTS.items():
            if value := getattr(layer, field):
                margin += effect.margin(node)
                weight += effect.work * (len(value) if isinstance(value, list) else 1)
        if node.has_layer_style:
            margin += layer_style.margin_of(node)
            weight += _LAYER_STYLE_WORK + sum(
                styles.work_of(node, style.effect) for style in layer.styles or ()
            )
        shadows, casts = layer.shadows, int(bool(layer.reflection))
        if bounds[0] < bounds[2]:
            bounds = grown(bounds, margin)
            bounds = union([bounds, *(shadow_bounds(node, each, bounds) for each in layer.own_shadows)])
        if node.motion or node.is_isolated:
            further, more = _optics(node)
            bounds = grown(bounds, further) if bounds[0] < bounds[2] else bounds
            margin, weight = margin + further, weight + more
        if shadows:
            casts += sum(len(each.receivers) for each in shadows)
            margin += reach_of(max(max(softest(node, each)) for each in shadows))
            weight += _SOFTEN_WORK * sum(bool(each.soften) for each in shadows)
        if layer.adjust:
            weight += EFFECTS["blur"].work * sum(step.sharpen is not None for step in layer.adjust)
        measures = any(each.contact for each in shadows) + len(layer.matched) + bool(layer.printed_on)
        self._fixed[node.at] = _LAYER_WORK + _MINIATURE_WORK * measures
        weight += _SHADOW_WORK * (len(shadows) + casts) + _STATE_WORK * bool(layer.state)
        self._margins[node.at], self._weights[node.at] = margin, weight
        self._copies[node.at] = 1 + casts + (node.has_layer_style and (node.passes_through or bool(shadows)))
        return EVERYWHERE if layer.blend in UNBOUNDED else _finite(bounds)

    def work(self, rect: Rect) -> Floats:
        """For each of the scene's own layers, with all that is in it."""
        content, tree = self._builder.content, self._builder.tree
        margins, copies = self._margins.copy(), self._copies.copy()
        for level in tree.levels[1:]:
            margins[level] += margins[tree.parents[level]]
            # Groups within groups are drawn once, however often they are read: see painting/graphics.py.
            copies[level] = np.maximum(copies[level], copies[tree.parents[level]])
        low = np.maximum(self.bounds[:, :2], rect[:2] - margins[:, None])
        high = np.minimum(self.bounds[:, 2:], rect[2:] + margins[:, None])
        weights = self._weights + _MODE_WORK * (content.prims["mode"] != WGSL.NORMAL)
        if content.varying:
            weights += _SORT_WORK * log2(len(tree)) ** 2
        if tree.scene.antialias == "msaa":
            weights *= WGSL.SAMPLES
        work: Floats = np.maximum(high - low, 0).prod(1) * weights
        work += self._fixed
        work *= copies
        boxes = content.boxes
        sharing_a_file = np.bincount(np.array(boxes.asset_of, int))[boxes.asset_of]
        work[boxes.images] += _DECODE_WORK * boxes.image_size.prod(1) / sharing_a_file
        for level in reversed(tree.levels[1:]):
            np.add.at(work, tree.parents[level], work[level])
        return work[: len(tree.children[ROOT])]

    def is_light(self, rect: Rect) -> bool:
        """Whether it is sure to be within the limit, without counting."""
        content, settings = self._builder.content, self._builder.settings
        most = _MOST_PRIM_WORK * len(self.bounds) * area_of(rect) + content.boxes.image_size.prod(1).sum()
        return not content.special and most < settings.max_work


def _optics(node: Node) -> tuple[float, float]:
    """What a camera and a lens add to a layer's margin, and to its work."""
    margin = parallax.margin_of(node)
    work = margin * _RAY_WORK
    if radius := node.check_reach(defocus.blur_of(node), "lens.blur"):
        return margin + defocus.reach_of(radius), work + (defocus.DEFOCUS_WORK if node.varies else DISC_WORK)
    return margin, work


def _finite(bounds: Rect) -> Rect:
    left, top, right, bottom = (max(EVERYWHERE[0], min(edge, EVERYWHERE[2])) for edge in bounds)
    return left, top, right, bottom


def decoded_bytes(bitmaps: set[Bitmap]) -> int:
    """Images count at the size at which they are drawn."""
    return sum([bitmap.nbytes for bitmap in bitmaps])


def check_limits(settings: Settings, work: float, decoded: int) -> None:
    if decoded > (limit := settings.max_decoded_bytes):
        raise LimitExceeded(f"the scene's images decode to more than {limit:,} bytes (max_decoded_bytes)")
    check_work(settings, work)
