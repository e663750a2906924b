"""The engine, the assets and the stored scenes, put together. Every method blocks and is thread-safe."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, cast

from compositor.assets.source import Resolver
from compositor.backend import Checked
from compositor.devices.adapter import Adapter
from compositor.frame import Frame
from compositor.labels import Labels
from compositor.messages.findings import Finding
from compositor.messages.queries import (
    Canvas,
    Encoding,
    ExportQuery,
    LabelQuery,
    Layout,
    LayoutQuery,
    Pick,
    PickQuery,
    Timeline,
    View,
)
from compositor.messages.records import Progress
from compositor.render import Engine
from compositor.scene.document import Scene
from compositor.scene.parse import SceneLike, parse_scene
from compositor.service.assets import NO_PARTS, Assets, Parts
from compositor.service.exchange import export_scene
from compositor.service.labels import label, labelled_pictures
from compositor.service.rendition import Rendition
from compositor.service.storage import Storage
from compositor.settings import Settings
from compositor.templates.template import instance_of
from compositor.util.cache import ByteCache

if TYPE_CHECKING:
    from compositor.service.scenes import Scenes

_AS_IT_IS = Canvas()


class Service:
    """`local` lets scenes name paths and objects of this process. A server must not pass it."""

    def __init__(self, settings: Settings, local: Resolver | None = None, keep_uploads: bool = True) -> None:
        self.settings = settings
        self.engine = Engine(settings)
        self.storage = Storage(settings)
        self.assets = Assets(settings, self.engine.library, self.storage, local, keep_uploads)

    @cached_property
    def scenes(self) -> "Scenes":
        from compositor.service.scenes import Scenes  # It loads SQLAlchemy.

        return Scenes(self.settings, self.engine, self.assets, self.storage)

    def render(self, scene: SceneLike | Checked, view: View | None = None, parts: Parts = NO_PARTS) -> Frame:
        return self.rendition(scene, view, parts).still()

    def rendition(self, scene: SceneLike | Checked, view: View | None, parts: Parts = NO_PARTS) -> Rendition:
        return Rendition(self.engine, self.settings, *self._ready(scene, view or _AS_IT_IS, parts), view)

    def pictures(
        self, scenes: Sequence[Checked], view: View, template: ByteCache | None = None
    ) -> list[Callable[[], Frame]]:
        moments = [(each.scene, view.time) for each in scenes]
        return self.engine.pictures(moments, self._files_of(scenes), view, template)

    def frames(self, scene: Checked, view: View) -> Iterator[Frame]:
        rendition = self.rendition(scene, view)
        return rendition.frames(rendition.timeline())

    def output(
        self, scene: Checked, view: View, encoding: Encoding, progress: Progress | None = None
    ) -> Iterator[bytes]:
        profile = cast(bytes | None, encoding.profile)
        return (
            self.rendition(scene, view).output(encoding.format, encoding.quality, profile, progress).parts()
        )

    def timeline(self, scene: Checked, view: View) -> Timeline:
        return self.rendition(scene, view).timeline()

    def pick(self, scene: SceneLike, query: PickQuery, parts: Parts = NO_PARTS) -> Pick:
        return self.engine.pick(*self._ready(scene, query, parts), query)

    def layout(self, scene: SceneLike, query: LayoutQuery, parts: Parts = NO_PARTS) -> Layout:
        return self.engine.layout(*self._ready(scene, query, parts), query.time)

    def findings(
        self, scene: SceneLike | Checked, query: LayoutQuery, parts: Parts = NO_PARTS
    ) -> list[Finding]:
        return self.engine.findings(*self._ready(scene, query, parts), query.time)

    def export(self, scene: SceneLike, query: ExportQuery, parts: Parts = NO_PARTS) -> bytes:
        parsed = parse_scene(scene, self.settings)
        files = self.assets.resolver(self.assets.with_urls(parts, parsed))
        return export_scene(self.engine, self.settings, parsed, files, query)

    def labels(self, scene: SceneLike, query: LabelQuery, parts: Parts = NO_PARTS) -> Labels:
        return label(self.engine, *self._ready(scene, query, parts), query)

    def render_labelled(self, scene: SceneLike, query: LabelQuery) -> tuple[Frame, Labels]:
        instance, files = self._ready(scene, query, NO_PARTS)
        return labelled_pictures(self.engine, [instance], files, query, with_depth=True)[0]()

    def labelled_pictures(
        self, scenes: Sequence[Checked], query: LabelQuery, with_depth: bool
    ) -> list[Callable[[], tuple[Frame, Labels]]]:
        files = self._files_of(scenes)
        return labelled_pictures(self.engine, [each.scene for each in scenes], files, query, with_depth)

    def warm_up(self) -> None:
        """Do now what would slow the first requests, or fail them."""
        self.scenes.page(None, 1)
        self.engine.warm_up()
        self.render({"width": 8, "height": 8, "background": "white"}).encode()

    def check(self) -> Adapter:
        """Raise `Unavailable` unless it could store and draw now."""
        self.storage.check()
        return self.engine.adapter()

    def close(self) -> None:
        self.engine.close()
        self.assets.close()
        self.storage.close()

    def _files_of(self, scenes: Sequence[Checked]) -> Resolver:
        return self.assets.resolver({name: file for each in scenes for name, file in each.files.items()})

    def _ready(self, scene: SceneLike | Checked, query: Canvas, parts: Parts) -> tuple[Scene, Resolver]:
        if isinstance(scene, Checked):
            parsed, parts = scene.scene, {**parts, **scene.files}
        else:
            parsed = parse_scene(scene, self.settings, only_to_draw=True)
        instance = instance_of(parsed, self.settings, query)
        return instance, self.assets.resolver(self.assets.with_urls(parts, instance))
