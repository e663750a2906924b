"""Stored scenes. Every write is a compare-and-swap on the revision, so processes may share them."""

import re
import secrets
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from cachetools import LRUCache
from sqlalchemy import bindparam, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from compositor.errors import InvalidInput, MissingFile, NotFound
from compositor.scene.document import Scene, walk
from compositor.scene.files import map_files
from compositor.scene.values import FileLike
from compositor.sdk.records import Saved, ScenePage, SceneSummary, Upload
from compositor.store.assets import AssetStore
from compositor.store.database import Database
from compositor.store.tables import scenes, uses

# A parsed layer takes a few kilobytes.
_CACHED_LAYERS = 2**16
_SCENE_ID = re.compile(r"[0-9a-f]{32}")  # Checked, since PostgreSQL takes no text with a NUL in it.
_REVISION = select(scenes.c.revision).where(scenes.c.id == bindparam("id"))


@dataclass(frozen=True)
class StoredScene(Saved):
    scene: Scene
    """Shared between threads: never change it."""
    asset_ids: frozenset[str]


def new_scene_id() -> str:
    """Ids sort by age, so an id serves as a page's cursor, and they cannot be guessed."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(9)}"


class SceneStore:
    def __init__(self, database: Database, assets: AssetStore) -> None:
        self._database = database
        self._assets = assets
        self._parsed: LRUCache[str, StoredScene] = LRUCache(_CACHED_LAYERS, getsizeof=_weight)
        self._lock = threading.Lock()

    def get(self, scene_id: str) -> StoredScene:
        if not _SCENE_ID.fullmatch(scene_id):
            raise _not_found(scene_id)
        with self._lock:
            cached = self._parsed.get(scene_id)
        with self._database.transaction() as connection:
            if cached and cached.revision == connection.scalar(_REVISION, {"id": scene_id}):
                return cached
            row = connection.execute(select(scenes).where(scenes.c.id == scene_id)).first()
        if row is None:
            raise _not_found(scene_id)
        scene = Scene.model_validate_json(row.document)
        return self._remember(StoredScene(scene_id, row.revision, row.document, scene, _asset_ids(scene)))

    def page(self, cursor: str | None, limit: int) -> ScenePage:
        if cursor and not _SCENE_ID.fullmatch(cursor):
            raise InvalidInput("should be the `next` of an earlier page", field="cursor")
        query = select(*(scenes.c[name] for name in SceneSummary.model_fields)).order_by(scenes.c.id.desc())
        with self._database.transaction() as connection:
            rows = connection.execute(
                (query.where(scenes.c.id < cursor) if cursor else query).limit(limit + 1)
            ).all()
        # SQLite drops the time zone.
        found = [
            SceneSummary(**row._asdict() | {"updated": row.updated.replace(tzinfo=row.updated.tzinfo or UTC)})
            for row in rows[:limit]
        ]
        return ScenePage(scenes=found, next=found[-1].id if len(rows) > limit else None)

    def write(self, new: StoredScene, old: StoredScene | None, uploads: Iterable[Upload] = ()) -> bool:
        """Store a scene and its new files, all or nothing. False if `old` is no longer the latest."""
        values = {
            "revision": new.revision,
            "document": new.document,
            "width": new.scene.width,
            "height": new.scene.height,
            "updated": datetime.now(UTC),
        }
        swap = update(scenes).where(scenes.c.id == new.id, scenes.c.revision == new.revision - 1)
        used_before = old.asset_ids if old else frozenset()
        if dropped := used_before - new.asset_ids:
            self._assets.touch(dropped)  # An undo may want them back.
        try:
            with self._database.transaction() as connection:
                if old is None:
                    connection.execute(insert(scenes), {"id": new.id, **values})
                elif not connection.execute(swap, values).rowcount:
                    return False
                for upload in sorted(uploads, key=lambda upload: upload.asset.id):  # One order of locks.
                    self._assets.add_within(connection, upload)
                if dropped:
                    connection.execute(
                        delete(uses).where(uses.c.scene_id == new.id, uses.c.asset_id.in_(dropped))
                    )
                if added := new.asset_ids - used_before:
                    connection.execute(
                        insert(uses), [{"scene_id": new.id, "asset_id": used} for used in added]
                    )
        except IntegrityError:
            raise MissingFile("an asset that the scene names has been deleted: upload it again") from None
        self._remember(new)
        return True

    def delete(self, old: StoredScene) -> bool:
        """False if `old` is no longer the latest."""
        with self._lock:
            self._parsed.pop(old.id, None)
        self._assets.touch(old.asset_ids)
        with self._database.transaction() as connection:
            latest = delete(scenes).where(scenes.c.id == old.id, scenes.c.revision == old.revision)
            return connection.execute(latest).rowcount == 1

    def _remember(self, stored: StoredScene) -> StoredScene:
        with self._lock:
            self._parsed[stored.id] = stored
        return stored


def _not_found(scene_id: str) -> NotFound:
    return NotFound(f"there is no scene {scene_id[:100]!r}")


def _weight(stored: StoredScene) -> int:
    """In layers, with long texts and polygons counted as the layers that would take their room."""
    return min(1 + sum(1 for _ in walk(stored.scene.layers)) + len(stored.document) // 256, _CACHED_LAYERS)


def _asset_ids(scene: Scene) -> frozenset[str]:
    found = set()

    def note(file: FileLike) -> FileLike:
        found.add(str(file))
        return file

    map_files(scene, note)
    return frozenset(found)
