"""Layers laid on one another, in the order that holds at each pixel."""

from dataclasses import replace
from functools import cache, partial
from itertools import combinations, product

import numpy as np

from tests.reference import layers, optics, pipeline, styles
from tests.reference.blending import OPERATORS, blend, blend_filled, near_a_step
from tests.reference.color import join, split
from tests.reference.placement import image_frames, walk
from tests.reference.sheet import Sheet

NEEDS_SOMETHING_BEHIND = ("source-in", "source-atop")
NEEDS_NOTHING_BEHIND = ("source-out", "xor", "destination-over", "destination-atop")
ERASERS = ("destination-in", "destination-out")
# Two varying depths this close are where the layers cross, which is a geometric edge.
CROSSING = 1e-3
WITHIN_A_PIXEL = list(product((-0.5, 0, 0.5), repeat=2))
NEAR_THRESHOLD = 2 / 255


class Painter:
    def __init__(self, stage, roots, threshold, to_canvas):
        self.stage, self.threshold, self.to_canvas = stage, threshold, to_canvas
        self.nodes = list(walk(roots))
        self.by_id = {node.get("id"): node for node in self.nodes}
        self.bare = cache(partial(layers.bare_picture, self))
        self.finished = cache(partial(layers.finished, self))
        self.floors = {}
        self.depth = cache(stage.depth)

    def base_of(self, node):
        return self.base_of(self.by_id[node.get("clip")]) if "clip" in node.layer else node

    def clipped_to(self, node):
        return [other for other in self.nodes if other is not node and self.base_of(other) is node]

    def stack(self, siblings, order, sheet):
        nodes = [node for node in siblings if "clip" not in node.layer and node.get("visible", True)]
        self.floors |= {(None, *node.groups)[-1]: sheet for node in nodes}
        if order == "listed":
            return self.listed(nodes, sheet)
        varying = {node for node in nodes if not np.isscalar(node.get("depth", 0.5))}
        if not varying:
            for node in sorted(nodes, key=lambda node: -node.get("depth", 0.5)):
                sheet = self.draw(node, sheet)
            return sheet
        for turn in np.argsort([-self.depth(node) for node in nodes], axis=0, kind="stable"):
            for index in np.unique(turn):
                sheet = sheet.where(turn == index, self.draw(nodes[index], sheet))
        for a, b in combinations(nodes, 2):
            if varying & {a, b}:
                close = abs(self.depth(a) - self.depth(b)) < CROSSING
                both = self.reach(a) & self.reach(b)
                sheet = sheet.doubting(close & both)
                sheet = replace(sheet, doubt=sheet.doubt | (self.on_crossing(a, b) & both))
        return sheet

    def on_crossing(self, a, b):
        """The pixels that are antialiased. Hits still go by their centres."""
        orders = [self.depth(a, offset) < self.depth(b, offset) for offset in WITHIN_A_PIXEL]
        return np.any(orders, 0) & ~np.all(orders, 0) & (not self.stage.hard)

    def reach(self, node):
        has_picture = {"image", "fill", "layers"} & set(node.layer) and node.get("blend") != "pass-through"
        return self.finished(node).alpha > 0 if has_picture and node.get("blend") not in OPERATORS else True

    def listed(self, nodes, sheet):
        attachments = pipeline.Attachments(self.stage.nowhere.shape)
        for node in nodes:
            if not any("state" in other.layer for other in nodes):
                sheet = self.draw(node, sheet)
                continue
            state = node.get("state", {})
            attachments.clear(state)
            source, cutoff = self.finished(node), state.get("alpha_cutoff", 0)
            if cutoff is None:
                shown = image_frames(node)[0] if "image" in node.layer else node.matrix
                fragments = self.stage.box_coverage(shown, self.stage.points)[0] > 0
            else:
                fragments = source.alpha.round(9) > cutoff
            if "scissor" in state:
                low, size = np.reshape(state["scissor"], (2, 2))
                at = self.to_canvas(self.stage.points)
                fragments &= ((at > low) & (at <= low + size)).all(-1)
            passed = attachments.test(state, fragments, self.depth(node), node.mirrored)
            if state.get("color_write", True):
                drawn = self.draw(node, sheet)
                if "blend_func" in state:
                    drawn = replace(
                        drawn, rgba=pipeline.blend_func(state["blend_func"], sheet.rgba, source.rgba)
                    )
                sheet = sheet.where(passed, drawn)
        return sheet

    def draw(self, node, backdrop):
        mode = node.get("blend", "normal")
        if not node.get("visible", True):
            return backdrop
        if styles.OPTIONS & set(node.layer):
            return styles.draw(self, node, backdrop)
        fog, radius = self.stage.optics(node)
        if mode == "pass-through" and (fog or radius is not None):
            mode = "normal"
        if mode == "pass-through":
            return self.mixed(node, backdrop, self.stack(node.children, node.get("order"), backdrop))
        if not {"image", "fill", "layers"} & set(node.layer):
            return self.mixed(node, backdrop, self.adjusted(node, backdrop, mode))
        source = self.finished(node)
        if fog:
            source = optics.fogged(self.stage, source, fog, self.depth(node))
        behind, own = backdrop.marks, self.owned(node, source.marks)
        if mode in OPERATORS:
            behind, own = self.operated(mode, backdrop, source, own)
        if radius and radius > 0.5:
            return replace(
                optics.out_of_focus(self.stage, mode, backdrop, source, radius), marks=behind + own
            )
        hidden = (source.alpha >= 1) & (mode == "normal")
        doubt = (backdrop.doubt & ~hidden) | source.doubt | near_a_step(mode, backdrop.rgba, source.rgba)
        if node.get("knockout") or (0 < node.get("fill_opacity", 1) < 1 and not layers.has_decoration(node)):
            return Sheet(self.filled(node, mode, backdrop.rgba, source.rgba), doubt, behind + own)
        return Sheet(blend(mode, backdrop.rgba, source.rgba), doubt, behind + own)

    def filled(self, node, mode, backdrop, source):
        """Under a knockout, the layer is blended onto what its group began with, and that replaces the rest."""
        fill, target = node.get("fill_opacity", 1), node.get("knockout")
        if not target:
            return blend_filled(mode, backdrop, source / fill, fill)
        rgb, alpha = split(self.bare(node).rgba)
        floor = self.floors[(None, *node.groups)[-1] if target is True else self.by_id[target]].rgba
        decorated = layers.has_decoration(node)
        inside = floor if decorated else blend_filled(mode, floor, join(rgb, np.ones_like(alpha)), fill)
        cut = backdrop + (inside - backdrop) * alpha * node.get("opacity", 1)
        return blend(mode, cut, source) if decorated else cut

    def owned(self, node, marks):
        """Hits as a layer passes them up: at its depth, and only if it can be picked."""
        shows = (
            node.get("fill_opacity", 1)
            or "outline" in node.layer
            or node.get("knockout")
            or node.get("styles")
        )
        if node.get("opacity", 1) == 0 or not shows:
            return ()
        marks = (replace(mark, depth=self.depth(node)) for mark in marks)
        return tuple(
            mark
            for mark in marks
            if node.get("pickable", True) or not mark.node or node not in (*mark.node.groups, mark.node)
        )

    def operated(self, mode, backdrop, source, own):
        """The marks of what is behind a canvas operator, and its own."""
        kept = OPERATORS[mode](source.alpha, backdrop.alpha)[1] + np.zeros_like(source.alpha)
        unsure = source.doubt | (abs(kept - self.threshold) < NEAR_THRESHOLD)
        behind = tuple(mark.times(kept >= self.threshold, unsure) for mark in backdrop.marks)
        if mode in NEEDS_SOMETHING_BEHIND + NEEDS_NOTHING_BEHIND:
            shows = (backdrop.alpha >= 0.5) == (mode in NEEDS_SOMETHING_BEHIND)
            # Where the backdrop is translucent, it is both something and nothing.
            unsure = backdrop.doubt | ((backdrop.alpha > 0) & (backdrop.alpha < 1 - NEAR_THRESHOLD))
            own = tuple(mark.times(shows, unsure) for mark in own)
        return behind, () if mode in ERASERS else own

    def adjusted(self, node, backdrop, mode):
        rgb, alpha = split(backdrop.rgba)
        opaque = join(rgb, np.ones_like(alpha))
        changed = layers.adjusted(self.stage, opaque, node.get("adjust"))
        doubt = backdrop.doubt | (near_a_step(mode, opaque, changed) & (backdrop.alpha > 0))
        return Sheet(blend(mode, opaque, changed) * alpha, doubt, backdrop.marks)

    def mixed(self, node, backdrop, result):
        """For layers with no picture of their own: opacity and mask fade between before and after."""
        stage = self.stage
        share, rim = np.ones(stage.nowhere.shape), stage.nowhere
        if node.get("radius"):
            share, rim = stage.rounding(node)
        elif "layers" not in node.layer and {"width", "height"} & set(node.layer):
            share, rim = stage.box_coverage(node.matrix, stage.points)
        if "mask" in node.layer:
            share = share * stage.mask(node)
        kept = len(backdrop.marks)
        own = tuple(mark.times(share, rim) for mark in self.owned(node, result.marks[kept:]))
        strength = share * node.get("opacity", 1)
        rgba = backdrop.rgba + (result.rgba - backdrop.rgba) * strength[..., None]
        doubt = rim | (backdrop.doubt & (strength < 1)) | (result.doubt & (strength > 0))
        return Sheet(rgba, doubt, result.marks[:kept] + own)
