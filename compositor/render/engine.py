"""The engine's calls. Every one blocks and is thread-safe."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import DTypeLike

from compositor.assets.cache import ByteCache
from compositor.assets.library import Library
from compositor.assets.source import Resolver
from compositor.devices.adapter import Adapter
from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Texels, Words
from compositor.frame import Frame
from compositor.render.display_list.painter import Painter
from compositor.render.layout.boxes import Boxes
from compositor.render.layout.files import SceneFiles
from compositor.render.layout.flow import Memory, arrange, is_plain
from compositor.render.layout.report import layout_of
from compositor.render.layout.trimming import plan_cutouts
from compositor.render.motion import Stills, Timeline, at_time, has_keyframes, timeline_of
from compositor.render.picking import picks
from compositor.render.picking.hits import Rule, hit_map
from compositor.render.picking.picks import HitMap
from compositor.render.picking.silhouettes import Silhouettes, silhouettes_of
from compositor.render.picking.tiles import Stamps, stamp_of, stamped, tile_of
from compositor.render.tiles.cost import check_limits
from compositor.render.tiles.damage import Version, step_to
from compositor.render.tiles.drawing import Drawing, Plan, SceneInView
from compositor.scene.canvas import resized
from compositor.scene.document import Scene
from compositor.sdk.queries import Layout, Pick, PickQuery, View
from compositor.settings import Settings
from compositor.util.rects import Rect, overlap, union
from compositor.util.watch import stage

_WHOLE = View()
_PIXEL_TYPES: dict[str, DTypeLike] = {"color": (np.uint8, 4), "ids": np.uint32, "depth": np.float32}


class _LastPicture(NamedTuple):
    version: Version
    pixels: Texels

    @property
    def nbytes(self) -> int:
        return self.version.nbytes + self.pixels.nbytes


class _LastScene(NamedTuple):
    """The one that was last checked or picked in."""

    given: Scene
    time: float
    version: Version
    stamps: Stamps

    @property
    def nbytes(self) -> int:
        return self.version.nbytes + self.stamps.nbytes

    def is_of(self, scene: Scene, time: float) -> bool:
        return self.given is scene and self.time == time


def _scene_key(series: Hashable, view: View) -> Hashable:
    return "scene", series, view.scale, view.region


def _as_frame(words: Words, scene: Scene, view: View) -> Frame:
    return Frame(words[0].view(_PIXEL_TYPES[view.output]), scene.dpi and scene.dpi * view.scale)


class Engine:
    """Scenes of one `series` are never changed in place, and only what differs from the last is worked out again."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.library = Library(settings)
        self._drawing = Drawing(settings)
        self._recent = ByteCache(settings.frame_cache_bytes)

    def render(
        self, scene: Scene, files: Resolver, view: View | None = None, series: Hashable = None
    ) -> Frame:
        view = view or _WHOLE
        scene, found = self._opened(scene, files, view.time, series)
        if series is None or view.output != "color":
            return self._frame(self._checked(scene, found, view), view)
        return _as_frame(self._redraw(scene, found, view, series), scene, view)

    def check(self, scene: Scene, files: Resolver, view: View | None = None, series: Hashable = None) -> None:
        """Raises what a render would for a scene past a limit, and draws nothing."""
        version = self._follow(scene, files, view or _WHOLE, series).version
        check_limits(self._settings, version.work.sum(), version.bitmaps)

    def pick(self, scene: Scene, files: Resolver, query: PickQuery, series: Hashable = None) -> Pick:
        """Of a series, the first pick in a tile draws its own pixels, and the second the tile for those to come."""
        if series is None:
            boxes = Boxes(*self._opened(scene, files, query.time))
            rect = picks.around(query, boxes.size)
            return picks.pick(
                self._drawing, rect and picks.draw_hits(self._drawing, boxes, query, rect), query
            )
        last = self._follow(scene, files, View(time=query.time), series)
        if not (rect := picks.around(query, last.version.size)):
            return picks.pick(self._drawing, None, query)
        key, hits = self._cached_hits(last, query, series)
        if not (hits and hits.covers(rect)):
            tile = tile_of(query, last.version.size)
            rect = tile if hits else rect
            boxes = Boxes(last.version.within([rect]), SceneFiles(self._settings, self.library, files))
            hits = picks.draw_hits(self._drawing, boxes, query, rect, stamp_of(last.stamps, tile))
            self._recent.put(key, hits)
        return picks.pick(self._drawing, hits, query)

    def cached_pick(self, scene: Scene, query: PickQuery, series: Hashable) -> Pick | None:
        """What `pick` would give, if that takes only a look-up. It neither draws nor waits."""
        (last,) = self._recent.found([_scene_key(series, _WHOLE)])
        if query.all or not (last and last.is_of(scene, query.time)):
            return None
        if not (rect := picks.around(query, last.version.size)):
            return None
        _, hits = self._cached_hits(last, query, series)
        return picks.pick(self._drawing, hits, query) if hits and hits.covers(rect) else None

    def silhouettes(
        self, scene: Scene, files: Resolver, view: View, threshold: float
    ) -> tuple[Silhouettes, Callable[[], Frame]]:
        """With a way to draw the picture from the same layout."""
        in_view = self._checked(*self._opened(scene, files, view.time), view)
        return silhouettes_of(self._drawing, in_view, threshold), partial(self._frame, in_view, view)

    def layout(self, scene: Scene, files: Resolver, time: float = 0) -> Layout:
        """It needs no device, and checks the files' headers."""
        return layout_of(Boxes(*self._opened(scene, files, time)))

    def reach(self, scene: Scene, files: Resolver) -> Rect | None:
        """The part of the canvas that its layers can change, with their effects. It draws nothing."""
        scene, found = self._opened(scene, files, 0)
        in_view = self._place(found, _WHOLE, scene)
        return overlap(union(in_view.reaches.bounds[: len(scene.layers)].tolist()), in_view.rect)

    def arranged(self, scene: Scene, files: Resolver, time: float = 0) -> Scene:
        """The same picture with every box in pixels, so that its layers can be drawn apart, hidden ones too."""
        return self._opened(scene, files, time, hidden_too=True)[0]

    def timeline(self, scene: Scene, files: Resolver, auto: bool) -> Timeline | None:
        """None for a still. `auto` stands in for a `duration` that the scene lacks. It draws nothing."""
        return timeline_of(scene, SceneFiles(self._settings, self.library, files), auto)

    def adapter(self) -> Adapter:
        return self._drawing.device.adapter

    @property
    def texture_bytes(self) -> int:
        return self._drawing.textures.bytes_used

    def warm_up(self) -> None:
        self._drawing.device.warm_up()

    def close(self) -> None:
        """Lets go of the textures, on the device too."""
        self._drawing = Drawing(self._settings)

    def _opened(
        self, scene: Scene, files: Resolver, time: float, series: Hashable = None, hidden_too: bool = False
    ) -> tuple[Scene, SceneFiles]:
        """As a plain scene, at one moment."""
        memory = Memory() if series is None else self._recent.get(("arranged", series), Memory)
        found = SceneFiles(self._settings, self.library, files)
        with stage("plan"):
            if not time and is_plain(scene, memory):
                return scene, found
            check_limits(self._settings, plan_cutouts(scene, found, hidden_too), set())
            if time and not (scene.width and scene.height) and has_keyframes(scene):
                # All frames have the canvas of the first.
                scene = resized(scene, Boxes(arrange(at_time(scene, 0, found), found), found).size)
            stills = None if series is None else self._recent.get(("stills", series), Stills)
            return arrange(at_time(scene, time, found, stills), found, memory), found

    def _follow(self, scene: Scene, files: Resolver, view: View, series: Hashable) -> _LastScene:
        """Brings what is known of a series up to this scene."""
        (last,) = self._recent.found([key := _scene_key(series, view)])
        if last and last.is_of(scene, view.time):
            return cast(_LastScene, last)
        plain, found = self._opened(scene, files, view.time, series)
        version, damage, _ = step_to(plain, last and last.version, partial(self._place, found, view))
        last = _LastScene(scene, view.time, version, stamped(last and last.stamps, damage, version.rect))
        if series is not None:
            self._recent.put(key, last)
        return last

    def _cached_hits(
        self, last: _LastScene, query: PickQuery, series: Hashable
    ) -> tuple[Hashable, HitMap | None]:
        """The key of the query's tile, and those of its hits that no edit has outdated."""
        tile = tile_of(query, last.version.size)
        (hits,) = self._recent.found([key := ("hits", series, tile, query.threshold)])
        return key, hits if hits and hits.stamp == stamp_of(last.stamps, tile) else None

    def _checked(self, scene: Scene, files: SceneFiles, view: View) -> SceneInView:
        in_view = self._place(files, view, scene)
        in_view.check(in_view.rect)
        return in_view

    def _frame(self, in_view: SceneInView, view: View) -> Frame:
        plan: Plan = Painter.picture
        if view.output != "color":
            record = WGSL.RECORD_NUMBER if view.output == "ids" else WGSL.RECORD_DEPTH
            plan = partial(hit_map, Rule(view.threshold), record)
        drawn = self._drawing.draw(in_view, plan, Texels.empty(in_view.rect))
        return _as_frame(drawn.words, in_view.boxes.tree.scene, view)

    def _place(self, files: SceneFiles, view: View, scene: Scene) -> SceneInView:
        with stage("plan"):
            return SceneInView(Boxes(scene, files), view)

    def _redraw(self, scene: Scene, files: SceneFiles, view: View, series: Hashable) -> Words:
        """While one thread has the last picture, another draws the whole."""
        key = "picture", series, view.scale, view.region
        last: _LastPicture | None = self._recent.take(key)
        place = partial(self._place, files, view)
        version, damage, in_view = step_to(scene, last and last.version, place)
        check_limits(self._settings, version.work.sum(), version.bitmaps)
        pixels = last.pixels if last and last.pixels.rect == version.rect else Texels.empty(version.rect)
        if damage:
            self._drawing.draw(in_view or place(version.within(damage)), Painter.picture, pixels, damage)
        words = pixels.words.copy()
        self._recent.put(key, _LastPicture(version, pixels))
        return words
