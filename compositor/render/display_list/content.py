"""A prim for each layer, all made at once.

That prim is all there is to an image or a flat fill with at most a mask, round corners and a blend mode. The others
are special: they start from their prims too, and are then taken one at a time.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import count, repeat
from typing import Any, cast

import numpy as np

from compositor.assets.color.planes import Working
from compositor.devices.declarations import PRIM, WGSL
from compositor.devices.protocol import Record
from compositor.render.display_list.bitmaps import drawn_anew, reduced
from compositor.render.display_list.depth_scales import DepthScales, white_is_near
from compositor.render.display_list.draws import MODES, UNBOUNDED, copied, premultiplied
from compositor.render.display_list.lists import Bitmap, Cropped, Masked, Offscreen
from compositor.render.display_list.tones import Tones
from compositor.render.layout.boxes import sizes_of
from compositor.render.layout.files import Asset
from compositor.render.layout.footprint import Footprints
from compositor.render.layout.geometry import HAIR, Flags, Floats, joined, moved
from compositor.render.layout.placement import Placement
from compositor.scene.boxes import BOX_FIELDS
from compositor.scene.depth import DepthMap
from compositor.scene.units import number_in
from compositor.scene.values import LEAST
from compositor.util.rects import EVERYWHERE

_PRIM_FIELDS = {
    *("id", "image", "fill", "fit", "focus", "crop", "sampling", "shape", "radius", "mask"),
    *("x", "y", "width", "height", "anchor", "scale", "rotation", "flip", "corners", "snap"),
    *("depth", "opacity", "visible", "pickable", "blend", "label", "keypoints", "allow"),
    *BOX_FIELDS,
}


class Content:
    def __init__(self, placed: Placement, tones: Tones) -> None:
        self.tones = tones
        self.placed, self.boxes, self.tree = placed, placed.boxes, (tree := placed.tree)
        self.footprints = prints = Footprints(placed)
        self.bitmaps: list[Bitmap] = []
        """Prims count them from 1."""
        self.prims = prims = np.zeros(len(tree), PRIM)
        prims["to_u"], prims["to_v"], prims["to_w"] = prints.to_unit.swapaxes(0, 1)
        prims["bounds"], prims["to_box"], prims["fill"] = prints.bounds, placed.to_box, 1
        prims["opacity"] = tree.column("opacity") if "opacity" in tree.given else 1
        self._flag()
        if placed.fillers:
            prims["bounds"][placed.fillers] = EVERYWHERE
            prims["flags"][placed.fillers] &= ~np.uint32(WGSL.BOUNDED)
        self.focus = dict.fromkeys(tree.owners("lens"), 0.5)
        """The depth that each lens is focused on, which painting/focus.py finds."""
        self.miniatures: dict[float, Content] = {}
        self.measured: dict[Hashable, Offscreen | None] = {}
        """The same layers at other scales, and what was made of them: see miniatures.py."""
        self.depth_scales = DepthScales(placed.boxes)
        for layer in placed.boxes.mapped:
            white_is_near(placed.boxes, layer, cast(DepthMap, layer.depth))
        self.varying: list[int] = []
        """The layers whose depth varies. In `depth` they have their greatest."""
        self.depth = prims["depth"] = self._depths()
        self._paint_images()
        self._paint_fills()
        self._cut()
        if blended := tree.having("blend"):
            prims["mode"][blended] = list(map(MODES.__getitem__, tree.of(blended, "blend")))

    @cached_property
    def special(self) -> list[int]:
        """The layers that need more than their prim."""
        tree = self.tree
        found = {at for field in tree.given - _PRIM_FIELDS for at in tree.having(field)}
        found.update(at for at in tree.having("blend") if tree.layers[at].blend in UNBOUNDED)
        found.update(at for at in tree.having("fill") if type(tree.layers[at].fill) is not str)
        found.update(at for at in tree.having("shape") if tree.layers[at].shape != "ellipse")
        found.update(at for at in tree.having("radius") if type(tree.layers[at].radius) is tuple)
        found.update(at for group in (*tree.owners("fog"), *self.focus) for at in tree.children[group])
        return sorted(found.union(self.varying, tree.clipped, tree.casters))

    @cached_property
    def nearest(self) -> Floats:
        """Each layer's least depth."""
        depths = self.depth.copy()
        depths[self.varying] = [self.tree.layers[at].depth_range[0] for at in self.varying]
        return depths

    @cached_property
    def fragments(self) -> Record:
        """The prims as they go into a cluster."""
        (prims := copied(self.prims))["flags"] |= WGSL.FRAGMENT
        return prims

    @cached_property
    def all_bitmaps(self) -> set[Bitmap]:
        """With the maps, which belong to no prim yet."""
        maps = (Bitmap("depth", asset.source.id, asset.info[:2]) for asset in self.boxes.maps)
        return {*self.bitmaps, *maps}

    def varies_in(self, group: int) -> bool:
        """Whether the depth of one of its children varies, and depths decide their order."""
        is_listed = self.tree.fields_of(group).order == "listed"
        return not is_listed and any(map(self.tree.children[group].__contains__, self.varying))

    def _flag(self) -> None:
        scene, prints = self.tree.scene, self.footprints
        flags = WGSL.BOUNDED | WGSL.TO_LINEAR * (scene.blend_space == "linear")
        flags |= (WGSL.HARD_EDGES | WGSL.HARD_SHAPE) * (scene.antialias == "none")
        own = np.where(self.placed.on_pixels, flags | WGSL.HARD_EDGES, flags)
        if self.tree.given & {"corners", "warp"}:
            own |= prints.projective * WGSL.PROJECTIVE | prints.uneven * WGSL.UNEVEN
        self.prims["flags"] = own
        if scene.antialias == "msaa":
            self.prims["corners_x"], self.prims["corners_y"] = moved(self.placed.quad).swapaxes(0, 1)

    def _depths(self) -> Floats:
        depths = self.tree.column("depth")
        if not set(map(type, depths)) <= {float, int}:
            self.varying = [at for at, depth in enumerate(depths) if not isinstance(depth, float | int)]
            for at in self.varying:
                depths[at] = self.tree.layers[at].depth_range[1]
        return np.array(depths, float)

    def _paint_images(self) -> None:
        tree, boxes, chosen = self.tree, self.boxes, self.boxes.images
        if not boxes.assets:
            return
        size, to_texel = boxes.image_size, self.placed.to_source[chosen]
        length = self.footprints.length[chosen]
        crop, as_it_is = boxes.crop, self._among_images(tree.having("sampling"))
        if any(asset.info.vector for asset in boxes.assets):
            vector = self._is_vector(boxes.assets, boxes.asset_of)
            full = np.where(vector, drawn_anew(size, to_texel, length), size)
            zoom = np.tile(full / size, 2)
            size, to_texel, crop, as_it_is = full, to_texel * zoom, crop * zoom, vector[:, 0] | as_it_is
        options: Iterable[Cropped | None] = repeat(None)
        if "crop" in tree.given:
            low = np.minimum(np.floor(crop[:, 2:]), size - 1)
            high = np.ceil(crop[:, 2:] + crop[:, :2]).clip(low + 1, size)
            whole = ((low == 0) & (high == size)).all(1)
            parts = zip(whole, size.astype(int).tolist(), joined(low, high).astype(int).tolist(), strict=True)
            options = [None if is_all else Cropped(tuple(full), tuple(part)) for is_all, full, part in parts]
            size, to_texel = high - low, joined(to_texel[:, :2], to_texel[:, 2:] - low)
        level = reduced(size, to_texel, length)
        if as_it_is is not False:
            level[as_it_is] = size[as_it_is]
        ratio = level / size
        floats = [self.tones.working_for(asset.info) for asset in boxes.assets]
        kinds = [
            ("photo" if asset.info.is_opaque else "image", own)
            for asset, own in zip(boxes.assets, floats, strict=True)
        ]
        self.prims["texture"][chosen] = self._numbered(kinds, boxes.assets, boxes.asset_of, level, options)
        if any(are_linear := [bool(own and own.is_linear) for own in floats]):
            self.prims["flags"][chosen] &= ~(np.uint32(WGSL.TO_LINEAR) * np.take(are_linear, boxes.asset_of))
        self.read_texels(chosen, to_texel * joined(ratio, ratio))
        if nearest := tree.having("sampling"):
            paints = self.prims["paint"]
            paints[[at for at in nearest if paints[at] != WGSL.PAINT_ALIGNED]] = WGSL.PAINT_NEAREST

    def read_texels(self, chosen: Any, to_texel: Floats) -> None:
        """Sets how some prims read their bitmaps. One whose texels lie on the pixels needs no filter."""
        quad = self.placed.quad[chosen]
        paint = np.where(self.footprints.uneven[chosen], WGSL.PAINT_FOOTPRINT, WGSL.PAINT_BILINEAR)
        misfit = abs(to_texel - joined(self.footprints.length[chosen], np.rint(to_texel[:, 2:])))
        exact = self.placed.on_pixels[chosen] & (np.maximum.reduce(misfit, 1) < HAIR)
        if "displace" in self.tree.given:
            exact &= ~np.isin(np.arange(len(self.tree))[chosen], self.tree.having("displace"))
        aligned = exact & (np.minimum(quad[:, 0, 0], quad[:, 1, 1]) > 0)
        paint[exact], paint[aligned] = WGSL.PAINT_NEAREST, WGSL.PAINT_ALIGNED
        offset = np.where(aligned[:, None], np.rint(to_texel[:, 2:] - quad[:, :2, 2]), to_texel[:, 2:])
        to_s, to_t = self.prims["to_s"], self.prims["to_t"]
        self.prims["paint"][chosen] = paint
        to_s[chosen, 0], to_t[chosen, 1] = to_texel[:, 0], to_texel[:, 1]
        to_s[chosen, 2], to_t[chosen, 2] = offset[:, 0], offset[:, 1]

    def _paint_fills(self) -> None:
        if fills := self.tree.having("fill"):
            given = [each if type(each) is str else "white" for each in self.tree.of(fills, "fill")]
            colors = {css: premultiplied(css) for css in set(given)}
            self.prims["color"][fills] = list(map(colors.__getitem__, given))

    def _cut(self) -> None:
        """Round corners, ellipses and masks. Unlike corners, and any shape with a stroke, are left to shapes.py."""
        tree, prims = self.tree, self.prims
        radii = dict(zip(tree.having("radius"), tree.of(tree.having("radius"), "radius"), strict=True))
        radii |= {at: "50%" for at in tree.having("shape") if tree.layers[at].shape == "ellipse"}
        for at in tree.having("stroke"):
            radii.pop(at, None)
        if rounded := [at for at, radius in radii.items() if isinstance(radius, float | int)]:
            size = self.boxes.box[rounded, :2]
            prims["radii"][rounded] = np.minimum(tree.of(rounded, "radius"), size.min(1) / 2)[:, None] / size
            prims["flags"][rounded] |= WGSL.ROUNDED
        if shares := {at: number_in(radius) / 100 for at, radius in radii.items() if type(radius) is str}:
            prims["radii"][list(shares)] = np.clip(list(shares.values()), LEAST, 0.5)[:, None]
            prims["flags"][list(shares)] |= WGSL.ROUNDED
        if masked := tree.having("mask"):
            assets, asset_of = self.boxes.masks
            size, length = sizes_of(assets)[asset_of], self.footprints.length[masked]
            to_texel = self.stretched(masked, "mask", size)
            level = np.where(
                self._is_vector(assets, asset_of),
                drawn_anew(size, to_texel, length),
                reduced(size, to_texel, length),
            )
            options = map(Masked, tree.of(masked, "mask.channel"), tree.of(masked, "mask.invert"))
            prims["mask"][masked] = self._numbered(
                [("mask", None)] * len(assets), assets, asset_of, level, options
            )
            prims["to_mask"][masked] = to_texel * np.tile(level / size, 2)

    def stretched(self, layers: list[int], field: str, size: Floats) -> Floats:
        """From the content's unit square to the texels of masks or maps of these sizes."""
        image_size = np.full((len(self.tree), 2), np.nan)
        image_size[self.boxes.images] = self.boxes.image_size
        over_source = np.array(self.tree.of(layers, f"{field}.over")) == "source"
        over_source &= ~np.isnan(image_size[layers, 0])
        on_source = self.placed.to_source[layers] / np.tile(image_size[layers], 2)
        to_unit = np.where(over_source[:, None], on_source, self.placed.to_box[layers])
        return to_unit * joined(size, size)

    def _among_images(self, layers: list[int]) -> Flags | bool:
        return np.isin(self.tree.having("image"), layers) if layers else False

    @staticmethod
    def _is_vector(assets: list[Asset], asset_of: list[int]) -> Flags:
        return np.array([asset.info.vector for asset in assets])[asset_of, None]

    def _numbered(
        self,
        kinds: Sequence[tuple[Any, Working | None]],
        assets: list[Asset],
        asset_of: list[int],
        sizes: Floats,
        options: Iterable[Cropped | Masked | None],
    ) -> list[int]:
        keys = zip(asset_of, *sizes.astype(int).T.tolist(), options, strict=False)
        numbers = defaultdict[tuple[Any, ...], int](count(len(self.bitmaps) + 1).__next__)
        numbered = list(map(numbers.__getitem__, keys))
        self.bitmaps += [
            Bitmap(kinds[n][0], assets[n].source.id, (width, height), own, None, kinds[n][1])
            for n, width, height, own in numbers
        ]
        return numbered
