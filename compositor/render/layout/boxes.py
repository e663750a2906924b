"""Measures each layer's box and puts it in its parent, from the leaves up. None of it depends on the view."""

from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from compositor.assets.library import ImageInfo
from compositor.errors import InvalidInput
from compositor.render.layout.files import Asset, SceneFiles
from compositor.render.layout.flow.root import Root
from compositor.render.layout.flow.used import Used, needs_flow
from compositor.render.layout.formulas import Math, Number, applied
from compositor.render.layout.geometry import Floats, Indices, extent_of, joined, moved, through, turned
from compositor.render.layout.tree import Tree
from compositor.scene.depth import DepthMap
from compositor.scene.document import Scene
from compositor.scene.values import LEAST, AnchorName, anchor_point

if TYPE_CHECKING:
    from compositor.text.block import TextBlock

# Anchors and turns are complex numbers, which become an array sooner than pairs do.
_ANCHORS = {None: complex("nan"), **{name: complex(*anchor_point(name)) for name in get_args(AnchorName)}}
_DIMENSIONS = attrgetter("width", "height", "min_height", "padding")


class Boxes:
    def __init__(self, scene: Scene, files: SceneFiles, used: Sequence[Used | None] | None = None) -> None:
        """Of a still. If that has a layout, `used` says where it put these of its layers."""
        assert scene.width and scene.height
        if used is None and (scene.padding or needs_flow(scene.layers)):
            used = Root(scene, files).used
        self.files, self.size, self.tree = files, (scene.width, scene.height), (tree := Tree(scene, used))
        images = tree.having("image")
        self.images: Indices | slice = slice(None) if len(images) == len(tree) else np.array(images, int)
        self.assets, self.asset_of = self.assets_for(images, "image")
        self.texts: dict[int, TextBlock] = {
            at: files.typesetter.set(tree.layers[at], _DIMENSIONS(tree.used[at]))
            for at in (*tree.having("text"), *tree.having("qr"))
        }
        self.masks = self.assets_for(tree.having("mask"), "mask.image")
        mapped = [at for at in tree.having("depth") if isinstance(tree.layers[at].depth, DepthMap)]
        self.mapped = [tree.layers[at] for at in mapped]
        self.maps = [
            *self.assets_for(mapped, "depth.map")[0],
            *self.assets_for(tree.having("displace"), "displace.map")[0],
        ]
        self.image_size = sizes_of(self.assets).take(self.asset_of, 0)
        self.crop = self._crops(images)
        """For each image: from the unit square to the part of it that is used."""
        self.box = np.zeros((len(tree), 4))
        """From the unit square to the layer's own pixels."""
        self._measure(images)
        self.scale = np.maximum(_pairs(tree.column("scale")), LEAST)
        self.to_parent = np.zeros((len(tree), 3, 3))
        """From the box's unit square to the parent's pixels."""
        self._place()

    def assets_for(self, layers: list[int], field: str) -> tuple[list[Asset], list[int]]:
        """The different files that some layers name, and which is each one's."""
        if not layers:
            return [], []
        files = self.tree.of(layers, field)
        keys = [file if type(file) is str else id(file) for file in files]
        first = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1), strict=True))
        places = sorted(first.values())
        assets = [self.files.image(files[n], self.tree.layers[layers[n]], field) for n in places]
        number = {keys[n]: count for count, n in enumerate(places)}
        return assets, list(map(number.__getitem__, keys))

    def shown_images(self) -> list[ImageInfo]:
        tree = self.tree
        if "visible" not in tree.given:
            return [asset.info for asset in self.assets]
        pairs = zip(tree.having("image"), self.asset_of, strict=True)
        return [self.assets[number].info for at, number in pairs if tree.is_shown(at)]

    def _crops(self, images: list[int]) -> Floats:
        crops = np.zeros((len(images), 4))
        crops[:, :2] = self.image_size
        if cropped := self.tree.having("crop"):
            chosen = np.searchsorted(images, cropped)
            crops[chosen] = np.roll(self.tree.of(cropped, "crop"), 2, 1)
            for n in np.flatnonzero((crops[:, :2] + crops[:, 2:] > self.image_size + 1e-6).any(1)):
                cause = "it leaves the image, which is {:.0f} × {:.0f}".format(*self.image_size[n])
                raise InvalidInput(cause, self.tree.layers[images[n]].id, "crop")
        return crops

    def _measure(self, images: list[int]) -> None:
        """Sizes all but the groups that have none."""
        tree, size = self.tree, self.box[:, :2]
        self._given = given = tree.numbers("width", "height") if tree.given & {"width", "height"} else None
        size[self.images] = natural = self.crop[:, :2]
        if given is not None and images:
            wanted = given[self.images]
            by_other_side = natural * wanted[:, ::-1] / natural[:, ::-1]
            size[self.images] = _or_else(wanted, _or_else(by_other_side, natural))
        if len(images) < len(tree):
            room = np.tile(np.array(self.size, float), (len(tree), 1))
            for depth, level in enumerate(tree.levels if given is not None else ()):
                room[level] = _or_else(given[level], room[tree.parents[level]] if depth else room[level])  # type: ignore[index]
            room[self.images] = size[self.images]
            size[:] = room
        for at, text in self.texts.items():
            size[at] = text.width, text.height
        np.maximum(size, LEAST, out=size)

    def _place(self) -> None:
        tree, turns = self.tree, turned(np.array(self.tree.column("rotation"), float))
        anchors = [
            complex(*each) if type(each) is tuple else _ANCHORS[each] for each in tree.column("anchor")
        ]
        given = tree.column("x"), tree.column("y"), turns, anchors, self.scale, self.box
        for level in reversed(tree.levels):
            self._fit_groups(level)
            self.to_parent[level] = applied(_placed, *[each[level] for each in given]).reshape(-1, 3, 3)
            if own := [at for at in tree.having("corners") if level.start <= at < level.stop]:
                self.to_parent[own] = through(np.array(tree.of(own, "corners"), float))

    def _fit_groups(self, level: slice) -> None:
        """A side that is not given is that of the children's bounds."""
        tree = self.tree
        groups = [at for at in tree.groups if level.start <= at < level.stop]
        if all(tree.used[at].width and tree.used[at].height for at in groups):
            return
        below = np.arange(tree.children[groups[0]].start, tree.children[groups[-1]].stop)
        below = np.setdiff1d(below, [at for at in tree.having("adjust") if tree.layers[at].kind == "adjust"])
        extents = extent_of(moved(self.to_parent[below]))
        owners = np.searchsorted(groups, tree.parents[below])
        low, high = np.full((len(groups), 2), np.inf), np.full((len(groups), 2), -np.inf)
        np.minimum.at(low, owners, extents[:, :2])
        np.maximum.at(high, owners, extents[:, 2:])
        bounds = joined(np.where(high > low, high - low, 1), np.where(high >= low, low, 0))
        sized = np.zeros((len(groups), 2), bool) if self._given is None else ~np.isnan(self._given[groups])
        self.box[groups] = np.where(np.tile(sized, 2), self.box[groups], bounds)


def sizes_of(assets: list[Asset]) -> Floats:
    return np.array([asset.info[:2] for asset in assets], float).reshape(-1, 2)


def _pairs(values: list[Any]) -> Floats:
    """Of numbers and pairs."""
    if tuple not in map(type, values):
        return np.array((values, values), float).T
    return np.array([each if type(each) is tuple else (each, each) for each in values], float)


def _or_else(values: Floats, otherwise: Floats) -> Floats:
    return np.where(np.isnan(values), otherwise, values)


def _placed(
    m: Math, x: Number, y: Number, turn: Number, anchor: Number, scale: Number, box: Number
) -> list[Number]:
    width, height, is_free = box[0] * scale[0], box[1] * scale[1], anchor != anchor
    u, v = m.where(is_free, 0.5, anchor.real), m.where(is_free, 0.5, anchor.imag)
    x, y = x + is_free * (box[2] * scale[0] + width / 2), y + is_free * (box[3] * scale[1] + height / 2)
    a, b, d, e = turn.real * width, -turn.imag * height, turn.imag * width, turn.real * height
    return [a, b, x - a * u - b * v, d, e, y - d * u - e * v, 0, 0, 1]
