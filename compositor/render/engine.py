"""The engine's calls. Every one blocks and is thread-safe."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.typing import DTypeLike, NDArray

from compositor.assets.library import Library
from compositor.assets.source import Resolver
from compositor.devices.adapter import Adapter
from compositor.devices.protocol import Words
from compositor.encode.bands import Bands
from compositor.encode.timeline import Sound
from compositor.errors import INPUT_ERRORS
from compositor.frame import Frame
from compositor.messages.findings import Finding
from compositor.messages.queries import LabelQuery, Layout, Pick, PickQuery, View, WideView
from compositor.render.arranging import in_pixels, still_of
from compositor.render.checking.layout import layout_findings
from compositor.render.checking.pixels import PixelChecks
from compositor.render.execution.drawing import Drawing
from compositor.render.in_view import SceneInView
from compositor.render.layout.boxes import Boxes
from compositor.render.layout.files import SceneFiles
from compositor.render.layout.report import layout_of
from compositor.render.layout.tree import ROOT
from compositor.render.motion.sound import sound_of
from compositor.render.motion.timeline import Timeline, timeline_of
from compositor.render.painting.hits import Rule
from compositor.render.picking import picks
from compositor.render.picking.distances import distances_in
from compositor.render.picking.excerpt import Excerpt
from compositor.render.picking.labelling import Labelling
from compositor.render.picking.picks import HitMap
from compositor.render.picking.silhouettes import is_one_pass
from compositor.render.prepared import Bound, Prepared, bind_once
from compositor.render.prepared.damage import redrawn
from compositor.render.prepared.pages import Page, pages_of
from compositor.render.prepared.template import SceneAt
from compositor.scene.document import Scene
from compositor.settings import Settings
from compositor.util.cache import ByteCache
from compositor.util.pixels import SAMPLE_TYPES
from compositor.util.rects import Rect, overlap, union
from compositor.util.watch import stage

Template = str | ByteCache
"""Stands for scenes that share layers, which are then laid out and drawn only once.

It is a stored scene's id, or the cache of one batch, so that its files are let go when it ends. Nobody may change
such a scene in place, nor the files that it names.
"""

_WHOLE = View()
# Labels take a little time for each layer of a layout, whoever's it is, and the id map has only 16 bits.
_MOST_SHARED_LAYERS = 4096
_MAP_TYPES: dict[str, DTypeLike] = {"ids": np.uint32, "depth": np.float32}


def _key(template: Template, view: View) -> Hashable:
    """A cache is no part of its own keys, or only the garbage collector could free it."""
    return (
        template if isinstance(template, str) else None,
        view.size,
        view.scale,
        view.region,
        view.bits,
        isinstance(view, WideView),
    )


def _frame(bound: Bound, view: View, words: Words, bands: Bands | None = None) -> Frame:
    dpi = bound.scene.dpi
    samples = words[0].view(_MAP_TYPES.get(view.output, SAMPLE_TYPES[bound.bits]))
    frame = Frame(
        samples.reshape(len(samples), -1, 4) if view.output == "color" else samples,
        dpi and dpi * view.scale,
        bands=bands,
    )
    if view.findings:
        frame.findings = layout_findings(bound)
    return frame


class Engine:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.library = Library(settings)
        self._drawing = Drawing(settings)
        self._stored = ByteCache(settings.frame_cache_bytes)

    def render(
        self, scene: Scene, files: Resolver, view: View | None = None, template: Template | None = None
    ) -> Frame:
        view = view or _WHOLE
        (bound,) = self._bind([(scene, view.time)], files, view, template)
        return self._picture(bound, view, template)

    def pictures(
        self, moments: Sequence[SceneAt], files: Resolver, view: View, template: Template | None
    ) -> list[Callable[[], Frame]]:
        """Lays them out together. Each call then draws one, or raises what `render` would."""
        try:
            bound = self._bind(moments, files, view, template)
        except INPUT_ERRORS:  # Alone, only the one that is at fault fails.
            return [
                partial(self.render, scene, files, view.model_copy(update={"time": time}), template)
                for scene, time in moments
            ]
        if template is None:
            pages = pages_of(bound, self._drawing)
            return [partial(self._page, each, view, page) for each, page in zip(bound, pages, strict=True)]
        return [partial(self._picture, each, view, template) for each in bound]

    def check(
        self, scene: Scene, files: Resolver, view: View | None = None, template: Template | None = None
    ) -> None:
        """Raises what a render would for a scene past a limit, and draws nothing."""
        view = view or _WHOLE
        self._bind([(scene, view.time)], files, view, template)[0].check()

    def pick(self, scene: Scene, files: Resolver, query: PickQuery, template: str | None = None) -> Pick:
        """Of a template, the first pick in a tile draws its own pixels, and the second the tile for those to come."""
        if template is None:
            boxes = self._boxes(scene, files, query.time)
            rect = picks.around(query, boxes.size)
            return picks.pick(
                self._drawing, rect and picks.draw_hits(self._drawing, boxes, query, rect), query
            )
        (bound,) = self._bind([(scene, query.time)], files, View(size=query.size), template)
        if not (rect := picks.around(query, bound.size)):
            return picks.pick(self._drawing, None, query)
        key, hits = self._cached_hits(bound, query, template)
        if not (hits and hits.covers(rect)):
            tile = picks.tile_of(query, bound.size)
            rect = tile if hits else rect
            boxes = bound.boxes_within(rect, self._files(files))
            hits = picks.draw_hits(self._drawing, boxes, query, rect)._replace(looks=bound.looks_in(tile))
            self._stored.put(key, hits)
        return picks.pick(self._drawing, hits, query)

    def cached_pick(self, scene: Scene, query: PickQuery, template: str) -> Pick | None:
        """What `pick` would give, if that takes only a look-up. It neither draws nor waits."""
        (prepared,) = self._stored.found([_key(template, _WHOLE)])
        if query.all or not (prepared and prepared.is_of((scene, query.time))):
            return None
        if not (rect := picks.around(query, prepared.last.size)):
            return None
        _, hits = self._cached_hits(prepared.last, query, template)
        return picks.pick(self._drawing, hits, query) if hits and hits.covers(rect) else None

    def label(self, scene: Scene, files: Resolver, query: LabelQuery, with_depth: bool = True) -> Labelling:
        (bound,) = self._bind([(scene, query.time)], files, query.view, None)
        return Labelling(self._excerpt(bound, query), with_depth, None)

    def labelled_pictures(
        self, scenes: Sequence[Scene], files: Resolver, query: LabelQuery, with_depth: bool
    ) -> list[Callable[[], tuple[Frame, Labelling]]]:
        """As `pictures`."""
        view = query.view

        def draw(bound: Bound) -> tuple[Frame, Labelling]:
            excerpt, picture = self._excerpt(bound, query), bound.blank()
            if not (together := is_one_pass(excerpt)):
                bound.draw(self._drawing, picture)
            found = Labelling(excerpt, with_depth, picture if together else None)
            return _frame(bound, view, picture.words), found

        def bind(some: Sequence[Scene]) -> list[Bound]:
            return self._bind([(scene, view.time) for scene in some], files, view, None)

        with suppress(*INPUT_ERRORS):  # Alone, only the one that is at fault fails.
            if len(scenes) > 1:
                return [partial(draw, bound) for bound in bind(scenes)]
        return [partial(lambda scene: draw(*bind([scene])), scene) for scene in scenes]

    def findings(self, scene: Scene, files: Resolver, time: float) -> list[Finding]:
        (bound,) = self._bind([(scene, time)], files, _WHOLE, None)
        bound.check()
        checks = PixelChecks(
            bound.whole,
            lambda changed, view: self.render(changed, files, view).array,
            lambda changed, query: self.label(changed, files, query, with_depth=False),
        )
        return layout_findings(bound) + checks.findings()

    def layout(self, scene: Scene, files: Resolver, time: float = 0) -> Layout:
        """It needs no device, and checks the files' headers."""
        return layout_of(self._boxes(scene, files, time))

    def reach(self, scene: Scene, files: Resolver) -> Rect | None:
        """The part of the canvas that its layers can change, with their effects. It draws nothing."""
        in_view = SceneInView(self._boxes(scene, files, 0), _WHOLE)
        return overlap(union(in_view.reaches.bounds[: len(scene.layers)].tolist()), in_view.rect)

    def in_pixels(self, scene: Scene, files: Resolver) -> Scene:
        """For an export: the same picture with no flow, so that its layers can be drawn apart, hidden ones too."""
        return in_pixels(scene, self._files(files))

    def timeline(self, scene: Scene, files: Resolver, auto: bool) -> Timeline | None:
        """None for a still. `auto` stands in for a `duration` that the scene lacks. It draws nothing."""
        return timeline_of(scene, self._files(files), auto)

    def sound(self, scene: Scene, files: Resolver) -> Sound | None:
        return sound_of(scene, self._files(files))

    def distances(self, scene: Scene, files: Resolver, view: View) -> NDArray[np.float32]:
        """Of each pixel, for a file's Z channel."""
        return distances_in(SceneInView(self._boxes(scene, files, view.time), view), self._drawing)

    def adapter(self) -> Adapter:
        return self._drawing.device.adapter

    @property
    def texture_bytes(self) -> int:
        return self._drawing.textures.bytes_used + self._drawing.shadows.bytes_used

    def warm_up(self) -> None:
        self._drawing.device.warm_up()

    def close(self) -> None:
        """Lets go of the textures, on the device too."""
        self._drawing = Drawing(self._settings)

    def _files(self, resolve: Resolver) -> SceneFiles:
        return SceneFiles(self._settings, self.library, resolve)

    def _boxes(self, scene: Scene, files: Resolver, time: float) -> Boxes:
        with stage("plan"):
            return still_of(scene, found := self._files(files), time).boxes(found)

    def _cache_of(self, template: Template) -> ByteCache:
        return self._stored if isinstance(template, str) else template

    def _bind(
        self, moments: Sequence[SceneAt], files: Resolver, view: View, template: Template | None
    ) -> list[Bound]:
        if template is None or view.output != "color":
            return bind_once(moments, self._files(files), view)
        cache, key = self._cache_of(template), _key(template, view)
        (prepared,) = cache.found([key])
        bound: list[Bound] = (prepared or Prepared(view)).bind(moments, self._files(files))
        if not (prepared and prepared.last is bound[-1]):
            cache.put(key, Prepared(view, moments[-1], bound[-1]))
        return bound

    def _picture(self, bound: Bound, view: View, template: Template | None) -> Frame:
        bound.check()
        if template is None or view.output != "color":
            return _frame(bound, view, bound.draw(self._drawing, bound.blank()).words)
        return _frame(
            bound, view, *redrawn(bound, self._drawing, self._cache_of(template), _key(template, view))
        )

    def _excerpt(self, bound: Bound, query: LabelQuery) -> Excerpt:
        """It checks the limits. Of no template, a picture's parts are neighbours in the layout that they share."""
        bound.check()
        first, rule = bound.parts[0], Rule(query.threshold, labels=True)
        if bound.linked or len(first.in_view.boxes.tree) > _MOST_SHARED_LAYERS:
            return Excerpt(self._drawing, bound.whole, bound.whole.boxes.tree.children[ROOT], rule)
        return Excerpt(self._drawing, first.in_view, range(first.at, first.at + len(bound.parts)), rule)

    def _page(self, bound: Bound, view: View, page: Page) -> Frame:
        words = page()
        return self._picture(bound, view, None) if words is None else _frame(bound, view, words)

    def _cached_hits(self, bound: Bound, query: PickQuery, template: str) -> tuple[Hashable, HitMap | None]:
        """The key of the query's tile, and those of its hits that no edit has outdated."""
        tile = picks.tile_of(query, bound.size)
        (hits,) = self._stored.found([key := ("hits", template, query.size, tile, query.threshold)])
        return key, hits if hits and hits.looks == bound.looks_in(tile) else None
