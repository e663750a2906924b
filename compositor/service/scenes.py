"""What can be done to a stored scene."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from compositor.assets.source import Resolver
from compositor.errors import Conflict, LimitExceeded, NotFound
from compositor.frame import Frame
from compositor.labels import Labels
from compositor.messages.findings import Finding
from compositor.messages.links import LinkRequest
from compositor.messages.queries import (
    Canvas,
    Encoding,
    ExportQuery,
    LabelQuery,
    Layout,
    LayoutQuery,
    NamedVariant,
    Pick,
    PickQuery,
    View,
)
from compositor.messages.records import Expected, Naming, Raised, Revision, ScenePage, Search
from compositor.render import Engine
from compositor.scene import edits
from compositor.scene.document import Layer, Scene
from compositor.scene.explain import validated
from compositor.scene.order import Move, move_layer
from compositor.scene.parse import SceneLike, parse_scene
from compositor.scene.patch import Overrides, Patch, as_data
from compositor.scene.tree import children, lineage
from compositor.service.assets import NO_PARTS, Assets, Parts
from compositor.service.exchange import export_scene
from compositor.service.labels import label
from compositor.service.links import Links
from compositor.service.rendition import Rendition
from compositor.service.revisions import Revisions
from compositor.service.storage import Storage
from compositor.service.variants import zip_variants
from compositor.settings import Settings
from compositor.store.scenes import StoredScene
from compositor.templates.template import Template, instance_of, is_template
from compositor.util.cache import ByteCache


class Scenes:
    def __init__(self, settings: Settings, engine: Engine, assets: Assets, storage: Storage) -> None:
        self._settings = settings
        self._engine = engine
        self._assets = assets
        self._storage = storage
        self._revisions = Revisions(settings, engine, assets, storage)
        self._templates = ByteCache(settings.frame_cache_bytes // 8)
        self.links = Links(settings, engine, assets, storage)

    def get(self, scene_id: str, revision: int | None = None) -> StoredScene:
        return self._storage.open().scenes.get(scene_id, revision)

    def page(self, cursor: str | None, limit: int, search: str | None = None) -> ScenePage:
        return self._storage.open().scenes.page(cursor, limit, validated(Search, {"search": search}).search)

    def revisions(self, scene_id: str) -> list[Revision]:
        return self._storage.open().scenes.revisions(scene_id)

    def create(self, scene: SceneLike, name: str | None = None, parts: Parts = NO_PARTS) -> StoredScene:
        parsed = self._own_copy(scene)
        return self._revisions.first(parsed, _checked(name), self._assets.with_urls(parts, parsed))

    def rename(self, scene_id: str, name: str | None, expected: Expected) -> StoredScene:
        return self._revisions.rename(scene_id, _checked(name), expected)

    def restore(self, scene_id: str, revision: int, expected: Expected) -> StoredScene:
        """As a new revision, so that the ones since stay in the history."""
        earlier = self.get(scene_id, revision).scene
        return self._revisions.edit(scene_id, expected, lambda _: earlier)

    def replace(
        self,
        scene_id: str,
        scene: SceneLike,
        expected: Expected,
        parts: Parts = NO_PARTS,
        key: str | None = None,
    ) -> StoredScene:
        parsed = self._own_copy(scene)
        return self._revisions.edit(
            scene_id, expected, lambda _: parsed, self._assets.with_urls(parts, parsed), key
        )

    def delete(self, scene_id: str, expected: Expected) -> None:
        self._revisions.delete(scene_id, expected)

    def add_layer(
        self,
        scene_id: str,
        layer: Layer | Patch,
        parent: str | None,
        expected: Expected,
        parts: Parts = NO_PARTS,
    ) -> tuple[StoredScene, str]:
        """The new revision and the layer's id."""
        parts = self._assets.with_urls(parts, layer)
        stored = self._revisions.edit(
            scene_id, expected, lambda scene: edits.add_layer(scene, layer, parent, self._settings), parts
        )
        return stored, children(stored.scene if parent is None else lineage(stored.scene, parent)[-1])[
            -1
        ].name

    def update_layer(
        self, scene_id: str, layer_id: str, patch: Patch, expected: Expected, parts: Parts = NO_PARTS
    ) -> StoredScene:
        return self._revisions.edit(
            scene_id,
            expected,
            lambda scene: edits.update_layer(scene, layer_id, patch, self._settings),
            self._assets.with_urls(parts, None, {layer_id: patch}),
        )

    def remove_layer(self, scene_id: str, layer_id: str, expected: Expected) -> StoredScene:
        return self._revisions.edit(
            scene_id, expected, lambda scene: edits.remove_layer(scene, layer_id, self._settings)
        )

    def move_layer(self, scene_id: str, layer_id: str, to: Move, expected: Expected) -> StoredScene:
        return self._revisions.edit(scene_id, expected, lambda scene: move_layer(scene, layer_id, to))

    def pick_to_front(self, scene_id: str, query: PickQuery, expected: Expected) -> Raised:
        """The pick and the move see the same revision: if another edit comes between, both are done again."""
        hit, raised = None, False

        def pick_and_raise(scene: Scene) -> Scene:
            nonlocal hit, raised
            instance = instance_of(scene, self._settings, query)
            files = self._assets.stored if scene.data is None else self._assets.resolver()
            hit, raised = self._engine.pick(instance, files, query, scene_id).hit, False
            if hit is not None:
                with suppress(Conflict, NotFound):  # A copy that `repeat` has made cannot move alone.
                    scene, raised = move_layer(scene, hit.layer, "front"), True
            return scene

        revision = self._revisions.edit(scene_id, expected, pick_and_raise).revision
        return Raised(hit=hit, raised=raised, revision=revision)

    def render(
        self, scene_id: str, revision: int | None, view: View | None, overrides: Overrides | None = None
    ) -> Frame:
        return self.rendition(self.get(scene_id, revision), view, overrides).still()

    def rendition(
        self,
        stored: StoredScene,
        view: View | None,
        overrides: Overrides | None = None,
        parts: Parts = NO_PARTS,
    ) -> Rendition:
        """Of a revision that the caller already holds."""
        scene, files, template = self._ready(stored, view or Canvas(), overrides, parts)
        return Rendition(self._engine, self._settings, scene, files, view, template)

    def pick(self, scene_id: str, revision: int | None, query: PickQuery) -> Pick:
        scene, files, template = self._ready(self.get(scene_id, revision), query)
        return self._engine.pick(scene, files, query, template)

    def cached_pick(self, scene_id: str, revision: int | None, query: PickQuery) -> Pick | None:
        """What `pick` would give, if that takes only a look-up. An event loop may call it."""
        stored = self._storage.open().scenes.cached(scene_id)
        if stored is None or revision not in (None, stored.revision) or query.size or query.data is not None:
            return None
        return self._engine.cached_pick(stored.scene, query, stored.id)

    def layout(self, scene_id: str, revision: int | None, query: LayoutQuery) -> Layout:
        scene, files, _ = self._ready(self.get(scene_id, revision), query)
        return self._engine.layout(scene, files, query.time)

    def findings(
        self,
        scene_id: str,
        revision: int | None,
        query: LayoutQuery,
        overrides: Overrides,
        parts: Parts = NO_PARTS,
    ) -> list[Finding]:
        scene, files, _ = self._ready(self.get(scene_id, revision), query, overrides, parts)
        return self._engine.findings(scene, files, query.time)

    def export(self, scene_id: str, revision: int | None, query: ExportQuery) -> bytes:
        stored = self.get(scene_id, revision)
        files = self._assets.resolver(NO_PARTS, stored.assets)
        return export_scene(self._engine, self._settings, stored.scene, files, query)

    def labels(self, scene_id: str, revision: int | None, query: LabelQuery) -> Labels:
        scene, files, _ = self._ready(self.get(scene_id, revision), query)
        return label(self._engine, scene, files, query)

    def variants(
        self,
        scene_id: str,
        revision: int | None,
        variants: Sequence[NamedVariant],
        view: View | None,
        encoding: Encoding,
    ) -> Iterator[bytes]:
        return self.zip(self.get(scene_id, revision), variants, view, encoding)

    def zip(
        self,
        stored: StoredScene,
        variants: Sequence[NamedVariant],
        view: View | None,
        encoding: Encoding,
        parts: Parts = NO_PARTS,
    ) -> Iterator[bytes]:
        """The variants of a revision that the caller already holds."""
        if len(variants) > (limit := self._settings.max_variants):
            raise LimitExceeded(f"there are more than {limit:,} (max_variants)", field="variants")
        profile = self._assets.profile(encoding, view is None or view.output == "color", parts)
        parts = self._assets.with_urls(parts, None, *(each.overrides for each in variants), lenient=True)
        files = self._assets.resolver(parts, stored.assets)
        return zip_variants(
            self._engine, self._settings, stored.scene, files, variants, view, encoding, profile
        )

    def link(self, scene_id: str, request: LinkRequest) -> str:
        return self.links.make(scene_id, request).path

    def revoke_links(self) -> None:
        self.links.revoke()

    def _ready(
        self, stored: StoredScene, query: Canvas, overrides: Overrides | None = None, parts: Parts = NO_PARTS
    ) -> tuple[Scene, Resolver, str | None]:
        """An instance, its files, and the id under which the engine may keep its parts."""
        if is_template(stored.scene):
            make = partial(Template, stored.scene, self._settings)
            scene = self._templates.get((stored.id, stored.revision), make).instance(
                query.size, query.data, overrides
            )
        else:
            scene = instance_of(stored.scene, self._settings, query, overrides)
        parts = self._assets.with_urls(parts, None if stored.scene.data is None else scene, overrides or {})
        # What is kept of a picture would keep the request's files alive.
        return scene, self._assets.resolver(parts, stored.assets), None if parts else stored.id

    def _own_copy(self, scene: SceneLike) -> Scene:
        """What is stored is also cached, so it must share no object with a caller who may change it."""
        parsed = parse_scene(scene, self._settings)
        return parsed if isinstance(scene, bytes) else Scene.model_validate(as_data(parsed))


def _checked(name: str | None) -> str | None:
    return validated(Naming, {"name": name}).name or None
