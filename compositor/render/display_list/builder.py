"""What the layers of one display list share, and the draws that they are all made of."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from math import inf, sqrt
from typing import Any

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.errors import LimitExceeded
from compositor.render.display_list.content import Content
from compositor.render.display_list.draws import BLANK, CLEAR, WHITE, Draw
from compositor.render.display_list.flatten import Flattener
from compositor.render.display_list.lists import DisplayList, Offscreen
from compositor.render.display_list.samples import multisampled
from compositor.render.layout.flow.used import stands_for_group
from compositor.render.layout.geometry import Floats, Point, as_rect, reach
from compositor.scene.values import Rgba
from compositor.settings import Settings
from compositor.util.rects import EVERYWHERE, Rect, area_of, grown, overlap, union
from compositor.util.watch import checkpoint

OFFSCREEN_WORK = 60_000
"""Work is counted in pixels of a plain image. Making an offscreen costs as much as so many, beside its own."""
_EDGES = WGSL.BOUNDED | WGSL.ROUNDED


def check_work(settings: Settings, work: float) -> None:
    if work > (limit := settings.max_work):
        raise LimitExceeded(f"drawing the scene takes more work than {limit:,} pixels do (max_work)")


class Builder:
    def __init__(self, content: Content, largest_bitmap: float = inf) -> None:
        self.content, self.tree, self.settings = content, content.tree, content.boxes.files.settings
        self.linear = self.tree.scene.blend_space == "linear"
        self.largest_bitmap = largest_bitmap
        """In bytes. Of a larger one, only the part that shows is taken."""
        self.cached: dict[Hashable, Offscreen] = {}
        self._nodes: dict[int, Node] = {}
        self.work = 0.0

    def node(self, at: int) -> "Node":
        return self._nodes.get(at) or self._nodes.setdefault(at, Node(self, at))

    def spend(self, work: float) -> None:
        """Most scenes past the limit are refused before they get here: see render/cost.py."""
        self.work += work
        check_work(self.settings, self.work)

    def colors(
        self,
        draws: Sequence[Draw],
        rect: Rect,
        record: int = WGSL.RECORD_PLANES,
        background: Rgba = CLEAR,
        flags: int = 0,
    ) -> DisplayList:
        config = {
            "record": record,
            "flags": flags
            | WGSL.LINEAR_LIGHT_BLENDING * self.linear
            | WGSL.UNCLIPPED * self.content.tones.is_unclipped,
            "origin": self.content.placed.origin,
            "background": background,
            "depth_samples": self._depth_samples(),
        }
        made = Flattener(self.content.bitmaps).flatten(draws, rect, "blend", config)
        return multisampled(made) if self.tree.scene.antialias == "msaa" else made

    def _depth_samples(self) -> int:
        """Many layers that cross do so nearly everywhere, and each sample draws them all again."""
        if self.tree.scene.antialias == "none":
            return 0
        return int(WGSL.MOST_DEPTH_SAMPLES if len(self.content.varying) <= 2 else WGSL.SAMPLES)

    def hits(
        self, draws: Sequence[Draw], rect: Rect, record: int, flags: int = 0, threshold: float = 0
    ) -> DisplayList:
        config = {"record": record, "flags": flags, "threshold": threshold}
        made = Flattener(self.content.bitmaps).flatten(draws, rect, "hits", config)
        return made._replace(pixel_words=4 if record == WGSL.RECORD_HIT else 1)

    def offscreen(self, draws: Sequence[Draw], planes: int = 4) -> Offscreen:
        """Their graphic on nothing. With one plane, only its alpha."""
        left, top, right, bottom = union(draw.bounds for draw in draws)
        rect = left, top, max(right, left + 2), max(bottom, top + 2)
        return self.offscreen_of(self.colors(draws, rect)._replace(planes=planes))

    def offscreen_of(self, made: DisplayList) -> Offscreen:
        checkpoint()
        self.spend(OFFSCREEN_WORK + area_of(made.rect))
        return Offscreen(made.rect, made.planes, made)

    def solid(self, rect: Rect, color: Rgba = CLEAR, **fields: Any) -> Draw:
        return Draw(BLANK, rect).but(set_flags=WGSL.TO_LINEAR * self.linear, color=color, **fields)

    def sequence(self, draws: Sequence[Draw], **fields: Any) -> Draw:
        """They go straight onto the backdrop, one after the other. It has no graphic to fade, blend or mask."""
        return Draw(BLANK, union(draw.bounds for draw in draws), inside=draws, inlined=True, **fields)


class Node:
    """One layer, where layers are taken one at a time."""

    def __init__(self, builder: Builder, at: int) -> None:
        self.builder, self.at, self.layer = builder, at, builder.tree.layers[at]
        self.content, self.placed, self.used = builder.content, builder.content.placed, builder.tree.used[at]
        self.zoom: Point = tuple(self.placed.zoom[at].tolist())
        self.children = builder.tree.children.get(at, range(0))
        self.clipped, self.casters = builder.tree.clipped.get(at, ()), builder.tree.casters.get(at, ())
        self.motion = self.placed.motions.get(at)
        self.parent = int(builder.tree.parents[at])
        # A clipped layer is part of its base's graphic, and a background is part of its group's box.
        is_part = self.layer.clipped_to or stands_for_group(self.layer)
        owner = None if is_part else builder.tree.fields_of(self.parent)
        self.fog, self.lens = (owner.fog, owner.lens) if owner else (None, None)

    @property
    def is_isolated(self) -> bool:
        """Fog and a lens need its graphic by itself."""
        return bool(self.fog or self.lens) and self.layer.kind != "adjust"

    @property
    def is_boundless(self) -> bool:
        return self.layer.is_boundless and self.used is self.layer

    @property
    def quad(self) -> Floats:
        quad: Floats = self.placed.quad[self.at]
        return quad

    @property
    def groups(self) -> list["Node"]:
        return list(map(self.builder.node, self.builder.tree.groups_of(self.at)))

    @property
    def passes_through(self) -> bool:
        """A group that is adjusted, clipped to or cast onto needs a graphic of its own after all."""
        layer = self.layer
        return layer.blend == "pass-through" and not (
            layer.adjust or self.casters or self.is_isolated or (self.clipped and not layer.clip_apart)
        )

    @cached_property
    def has_layer_style(self) -> bool:
        """Whether it has styles or blending options: see effects/layer_style.py."""
        layer = self.layer
        has_options = layer.blend_if or layer.channels is not None or layer.edge_gamma != 1
        return bool(layer.styles or has_options or (layer.clip_apart and self.clipped))

    @cached_property
    def has_graphic(self) -> bool:
        return not self.passes_through and self.layer.kind != "adjust"

    @property
    def is_single(self) -> bool:
        """Whether it is one graphic with one way to blend, which can then be sorted and tested at each pixel."""
        return self.has_graphic and (self.is_isolated or not (self.layer.knockout or self.has_layer_style))

    @property
    def varies(self) -> bool:
        return self.layer.depth_varies

    @property
    def mode(self) -> str:
        """How it blends once it is one graphic."""
        return "normal" if self.layer.blend == "pass-through" else self.layer.blend

    @property
    def is_ground(self) -> bool:
        return self.at in self.builder.tree.grounds

    @cached_property
    def start(self) -> Draw:
        """Its prim, before any effect, opacity or blend mode."""
        prim = self.content.prims[self.at : self.at + 1]
        rounded = WGSL.ROUNDED * bool(self.layer.radius)
        return Draw(prim, as_rect(prim["bounds"][0])).but(
            clear_flags=rounded, opacity=1, mode=WGSL.NORMAL, mask=None
        )

    @cached_property
    def _edgeless(self) -> Draw:
        return self.start.but(
            clear_flags=_EDGES | WGSL.TO_LINEAR, texture=None, paint=WGSL.PAINT_GROUP, bounds=EVERYWHERE
        )

    def edgeless(self, rect: Rect, paint: int, set_flags: int = 0, **fields: Any) -> Draw:
        """It fills its bounds, and has the layer's quad only for masks and maps to lie in."""
        return self._edgeless.but(set_flags=set_flags, paint=paint, bounds=rect, **fields)

    def group(
        self, draws: Sequence[Draw | None], push: int = WGSL.OP_PUSH_CLEAR, inlined: bool = False
    ) -> Draw | None:
        if not (inside := [draw for draw in draws if draw]):
            return None
        name = self.at if push == WGSL.OP_PUSH_COPY else None
        bounds = union(draw.bounds for draw in inside)
        return Draw(self._edgeless.prims, bounds, self._edgeless.links, inside, push, inlined, name=name)

    def in_light(self, draws: Sequence[Draw]) -> Offscreen:
        """Their graphic in linear light, whatever the blend space is."""
        whole = self.group(draws)
        assert whole
        return self.builder.offscreen([whole.but(set_flags=0 if self.builder.linear else WGSL.TO_LINEAR)])

    def showing(
        self, offscreen: Offscreen, rect: Rect, to_output: Floats | None = None, tint: Rgba | None = None
    ) -> Draw | None:
        """An offscreen where it lies, or under an affine map and read bilinearly. `tint` colours its alpha."""
        fields: dict[str, Any] = {"texture": offscreen, "color": tint or CLEAR}
        paint, whole = WGSL.PAINT_OFFSCREEN, offscreen.rect
        flags = WGSL.TO_LINEAR * self.builder.linear if tint else 0
        if to_output is None:
            flags |= WGSL.TINTED * bool(tint)
        else:
            paint, whole = WGSL.PAINT_SHADOW if tint else WGSL.PAINT_MOVED, reach(to_output, grown(whole, 1))
            fields["to_s"], fields["to_t"], _ = np.linalg.inv(to_output)
        return self.edgeless(bounds, paint, flags, **fields) if (bounds := overlap(whole, rect)) else None

    def with_alpha(self, draw: Draw, rect: Rect) -> tuple[Offscreen, Draw | None]:
        """An offscreen with its alpha, and the draw again. A group is drawn only once, or nesting would double it."""
        offscreen = self.builder.offscreen([draw], 4 if self.children else 1)
        return offscreen, self.showing(offscreen, rect) if self.children else draw

    def as_prim(self, draw: Draw) -> Draw:
        """Its alpha and its depth, for the hits kernel, which has no groups."""
        if not draw.inside:
            return draw.but(mode=WGSL.NORMAL)
        alpha = self.builder.offscreen([draw.but(mode=WGSL.NORMAL)], 1)
        prim = self.edgeless(draw.bounds, WGSL.PAINT_OFFSCREEN, WGSL.TINTED, texture=alpha, color=WHITE)
        return prim.but(depth=draw.prims["depth"], depths=draw.links.get("depths", ()))

    def length_px(self, length: float, field: str) -> float:
        """Of an effect that is the same in every direction, in output pixels."""
        return self.check_reach(length * sqrt(self.zoom[0] * self.zoom[1]), field)

    def check_reach(self, px: float, field: str) -> float:
        if px > (limit := self.builder.settings.max_blur):
            cause = f"it comes to {px:g} output pixels, and the limit is {limit} (max_blur)"
            raise LimitExceeded(cause, self.layer.id, field)
        return px
