"""Draws scenes and answers questions about them: scene → plan → device → arrays."""

import threading
from collections.abc import Callable
from functools import partial
from math import floor, isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor import watch
from compositor.assets.library import Library
from compositor.assets.source import Resolver, Source
from compositor.frame import Frame
from compositor.plan.files import SceneFiles
from compositor.plan.geometry import IDENTITY, Rect, moved, size_of, union
from compositor.plan.nodes import Node, Tree
from compositor.plan.painter import Painter
from compositor.plan.picking.answers import Words, closest_hit, number_in, read_depths, read_hit
from compositor.plan.picking.hits import Hits
from compositor.plan.picking.passes import Passes, Record, Rule
from compositor.plan.picking.solo import fits_a_sheet, solo_sheets
from compositor.plan.placement import place
from compositor.plan.slices import sliced
from compositor.plan.stage import Stage
from compositor.plan.steps import Surface
from compositor.queries import Adapter, Layout, Pick, PickQuery, PlacedLayer, View
from compositor.scene.document import Scene
from compositor.settings import Settings

if TYPE_CHECKING:
    from compositor.gpu.runner import Runner
    from compositor.plan.canvas import Item

_WHOLE = View()


class Silhouette(NamedTuple):
    """A labelled layer or group as it would show with nothing in front of it."""

    layer: str
    label: str
    numbers: range
    left: int
    top: int
    mask: NDArray[np.bool_]


class Silhouettes(NamedTuple):
    ids: Words
    """The id map under the rule for labels."""
    whole: list[Silhouette]


class Engine:
    """Every method blocks and is thread-safe. The device is opened when it is first needed."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.library = Library(settings)
        self._opening = threading.Lock()
        self._opened: Runner | None = None

    def render(self, scene: Scene, files: Resolver, view: View | None = None) -> Frame:
        view = view or _WHOLE
        stage = self._stage(self._tree(scene, files), view)
        painter = Painter(stage)
        if view.output == "color":
            return Frame(self._drawn(stage, stage.rect, painter.picture, (np.uint8, 4)))
        record = Record.NUMBER if view.output == "ids" else Record.DEPTH_BITS
        words = self._drawn(
            stage, stage.rect, partial(Hits(painter, Rule(view.threshold)).surface, record), np.uint32
        )
        return Frame(words if view.output == "ids" else read_depths(words))

    def pick(self, scene: Scene, files: Resolver, query: PickQuery) -> Pick:
        tree, nothing = self._tree(scene, files), Pick(hit=None, stack=[] if query.all else None)
        if not (isfinite(query.x + query.y) and 0 <= query.x < tree.size[0] and 0 <= query.y < tree.size[1]):
            return nothing
        x, y, reach = floor(query.x), floor(query.y), floor(query.radius)
        left, top = max(x - reach, 0), max(y - reach, 0)
        region = left, top, min(x + reach + 1, tree.size[0]) - left, min(y + reach + 1, tree.size[1]) - top
        painter, rule = Painter(self._stage(tree, View(region=region))), Rule(query.threshold)
        around = self._details(Hits(painter, rule), painter.stage, painter.stage.rect)
        if (found := closest_hit(around, x - left, y - top, query.radius)) is None:
            return nothing
        hit = read_hit(tree, around[found[::-1]])
        if not query.all:
            return Pick(hit=hit)
        x, y = painter.stage.rect[0] + found[0], painter.stage.rect[1] + found[1]
        return Pick(
            hit=hit, stack=[read_hit(tree, each) for each in self._stack(painter, rule, (x, y, x + 1, y + 1))]
        )

    def silhouettes(
        self, scene: Scene, files: Resolver, view: View | None = None, threshold: float = 0.5
    ) -> Silhouettes:
        stage, rule = self._stage(self._tree(scene, files), view or _WHOLE), Rule(threshold, labels=True)
        hits, passes = Hits(Painter(stage), rule), Passes(stage, rule, Record.NUMBER)
        ids = self._drawn(stage, stage.rect, partial(hits.surface, Record.NUMBER), np.uint32)
        labelled = [node for node in stage.tree.nodes if node.layer.label and _is_shown(node)]
        if fits_a_sheet(stage, stage.rect):
            masks = self._apart(
                stage, passes, [hits.alone(node, stage.rect) for node in labelled], stage.rect, np.uint32
            )
        else:
            masks = [self._alone(stage, hits, passes, node) for node in labelled]
        left, top = stage.rect[:2]
        whole = [
            Silhouette(
                node.layer.name,
                node.layer.label or "",
                node.numbers,
                rect[0] - left,
                rect[1] - top,
                numbers != 0,
            )
            for node, (rect, numbers) in zip(labelled, masks, strict=True)
        ]
        return Silhouettes(ids, whole)

    def layout(self, scene: Scene, files: Resolver) -> Layout:
        """It needs no device, and checks the files' headers."""
        tree = self._tree(scene, files)
        place(tree.roots, IDENTITY, (1, 1))
        return Layout(width=tree.size[0], height=tree.size[1], layers=list(map(_placed_layer, tree.nodes)))

    def adapter(self) -> Adapter:
        return self._runner.adapter

    @property
    def texture_bytes(self) -> int:
        return self._opened.texture_bytes if self._opened else 0

    def warm_up(self) -> None:
        """Compiles the pipelines that most scenes use."""
        from compositor.plan.rehearsal import rehearsals

        for scene in rehearsals():
            self.render(scene, _source_of_bytes)
            self.pick(scene, _source_of_bytes, PickQuery(x=20, y=20))

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    @property
    def _runner(self) -> "Runner":
        with self._opening:
            if self._opened is None:
                from compositor.gpu.runner import Runner  # It loads wgpu.

                self._opened = Runner(self._settings)
            return self._opened

    def _tree(self, scene: Scene, files: Resolver) -> Tree:
        with watch.stage("plan"):
            return Tree(scene, SceneFiles(self._settings, self.library, files))

    def _stage(self, tree: Tree, view: View) -> Stage:
        max_side = self._runner.max_side
        with watch.stage("plan"):
            return Stage(self._settings, self.library, tree, view, max_side)

    def _drawn(self, stage: Stage, rect: Rect, plan: Callable[[Rect], Surface], pixel: Any) -> NDArray[Any]:
        with watch.stage("plan"):
            slices = sliced(stage, rect, plan)
        array = np.empty(size_of(rect)[::-1], pixel)
        while slices:
            each = slices.pop()
            self._runner.run(each, _part(array, each.result.rect, rect))
        return array

    def _details(self, hits: Hits, stage: Stage, rect: Rect) -> Words:
        return self._drawn(stage, rect, partial(hits.surface, Record.DETAILS), (np.uint32, 4))

    def _stack(self, painter: Painter, rule: Rule, pixel: Rect) -> list[Words]:
        """Every hit at a pixel, nearest first: all in one pass if their order is known, else peeled off one by one."""
        stage, found = painter.stage, dict[int, Words]()
        if (items := Hits(painter, rule).in_order(pixel)) is not None:
            passes = Passes(stage, rule, Record.DETAILS)
            for _, slot in self._apart(
                stage, passes, [[item] for item in reversed(items)], pixel, (np.uint32, 4)
            ):
                found.setdefault(number_in(slot[0, 0]), slot[0, 0])
            return [details for number, details in found.items() if number]
        while number := number_in(details := self._details(Hits(painter, rule, found), stage, pixel)[0, 0]):
            found[number] = details
        return list(found.values())

    def _apart(
        self, stage: Stage, passes: Passes, sets: list[list["Item"]], view: Rect, pixel: Any
    ) -> list[tuple[Rect, NDArray[Any]]]:
        """Each set of hits by itself, cut to its bounds."""
        results = [((*view[:2], *view[:2]), np.zeros((0, 0), pixel)) for _ in sets]
        rows = [at for at, items in enumerate(sets) if items]
        placed = [(sets[at], union(item.sprite.bounds for item in sets[at])) for at in rows]
        for sheet in solo_sheets(stage, passes, placed, view):
            whole = sheet.slice.result.rect
            array = np.empty(size_of(whole)[::-1], pixel)
            self._runner.run(sheet.slice, array)
            for at, rect in sheet.places.items():
                results[rows[at]] = placed[at][1], _part(array, rect, whole)
        return results

    def _alone(self, stage: Stage, hits: Hits, passes: Passes, node: Node) -> tuple[Rect, NDArray[Any]]:
        """For a view that is drawn in slices."""
        touched: list[Rect] = []

        def survey(rect: Rect) -> Surface:
            touched.extend(item.sprite.bounds for item in hits.alone(node, rect))
            return Surface((0, 0, 1, 1))

        sliced(stage, stage.rect, survey)
        if not touched:
            return (*stage.rect[:2], *stage.rect[:2]), np.zeros((0, 0))
        bounds = union(touched)
        return bounds, self._drawn(
            stage, bounds, lambda rect: passes.ranked(hits.alone(node, rect), rect), np.uint32
        )


def _part(array: NDArray[Any], rect: Rect, whole: Rect) -> NDArray[Any]:
    return array[rect[1] - whole[1] : rect[3] - whole[1], rect[0] - whole[0] : rect[2] - whole[0]]


def _is_shown(node: Node) -> bool:
    return all(each.layer.visible and (each.base or each).layer.visible for each in (*node.groups, node))


def _source_of_bytes(file: object) -> Source:
    assert isinstance(file, bytes)
    return Source.of(file)


def _placed_layer(node: Node) -> PlacedLayer:
    top_left, top_right, bottom_right, bottom_left = moved(node.matrix)
    return PlacedLayer(
        id=node.layer.name,
        groups=[group.layer.name for group in node.groups],
        number=node.numbers[0] if node.layer.layers is None else None,
        width=node.box[0],
        height=node.box[1],
        corners=(top_left, top_right, bottom_right, bottom_left),
        origin=node.origin,
    )
