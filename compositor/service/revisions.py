"""How a change becomes a revision: read, change, check, swap; and start again if another came first."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from compositor.errors import StaleRevision, TooLarge
from compositor.render import Engine
from compositor.scene.document import Scene
from compositor.scene.files import map_files
from compositor.scene.values import FileLike
from compositor.sdk.records import Expected, Upload
from compositor.service.assets import NO_PARTS, Assets, Parts
from compositor.service.storage import Storage
from compositor.settings import Settings
from compositor.store.scenes import StoredScene, new_scene_id

Change = Callable[[Scene], Scene]


class _Draft(NamedTuple):
    """A scene that has a size and names its files by asset id, and those of them that are not stored yet."""

    scene: Scene
    asset_ids: frozenset[str]
    uploads: list[Upload]


class Revisions:
    def __init__(self, settings: Settings, engine: Engine, assets: Assets, storage: Storage) -> None:
        self._settings = settings
        self._engine = engine
        self._assets = assets
        self._storage = storage
        # The swap alone is correct. Taking turns within a process spares the losers their work.
        self._turns = [threading.Lock() for _ in range(64)]

    def first(self, scene: Scene, parts: Parts) -> StoredScene:
        draft = self._checked(scene, parts, frozenset())
        stored = StoredScene(new_scene_id(), 1, self._document(draft.scene), draft.scene, draft.asset_ids)
        self._storage.open().scenes.write(stored, None, draft.uploads)
        return stored

    def edit(self, scene_id: str, expected: Expected, change: Change, parts: Parts = NO_PARTS) -> StoredScene:
        return self._swap(
            scene_id, expected, lambda old: self._checked(change(old.scene), parts, old.asset_ids)
        )

    def reorder(self, scene_id: str, expected: Expected, change: Change) -> StoredScene:
        """For a change of order alone, which no check can fail."""
        return self._swap(scene_id, expected, lambda old: _Draft(change(old.scene), old.asset_ids, []))

    def delete(self, scene_id: str, expected: Expected) -> None:
        while not self._storage.open().scenes.delete(self._latest(scene_id, expected)):
            pass

    def _swap(
        self, scene_id: str, expected: Expected, redraft: Callable[[StoredScene], _Draft]
    ) -> StoredScene:
        with self._turns[hash(scene_id) % len(self._turns)]:
            while True:
                old = self._latest(scene_id, expected)
                scene, asset_ids, uploads = redraft(old)
                document = self._document(scene)
                if document == old.document:
                    return old
                new = StoredScene(old.id, old.revision + 1, document, scene, asset_ids)
                if self._storage.open().scenes.write(new, old, uploads):
                    return new

    def _latest(self, scene_id: str, expected: Expected) -> StoredScene:
        stored = self._storage.open().scenes.get(scene_id)
        if expected is not None and stored.revision not in expected:
            raise StaleRevision(f"the scene is at revision {stored.revision}: read it again")
        return stored

    def _checked(self, scene: Scene, parts: Parts, in_use: frozenset[str]) -> _Draft:
        resolve = self._assets.resolver(parts, in_use)
        # First, since it holds the scene to its limits from the files' headers alone.
        layout = self._engine.layout(scene, resolve)
        asset_ids: set[str] = set()
        uploads = []

        def to_asset_id(file: FileLike) -> str:
            source = resolve(file)
            if source.id not in asset_ids:
                asset_ids.add(source.id)
                if source.id not in in_use and source.id not in self._storage.open().assets:
                    uploads.append(self._assets.checked(source))
            return source.id

        # The size is written down, or reordering the layers would change the canvas.
        sized = map_files(scene, to_asset_id).model_copy(
            update={"width": layout.width, "height": layout.height}
        )
        return _Draft(sized, frozenset(asset_ids), uploads)

    def _document(self, scene: Scene) -> str:
        document = scene.model_dump_json(exclude_unset=True)
        if len(document.encode()) > (limit := self._settings.max_scene_bytes):
            raise TooLarge(f"the stored scene would be larger than {limit:,} bytes (max_scene_bytes)")
        return document
