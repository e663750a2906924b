"""Stored scenes. Every write is a compare-and-swap on the revision, so processes may share them."""

import threading
import time
import unicodedata
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple

from cachetools import LRUCache
from sqlalchemy import bindparam, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from compositor.errors import MissingFile, NotFound
from compositor.messages.records import Revision, Saved, ScenePage, SceneSummary, Upload
from compositor.scene.document import Layer, Scene
from compositor.scene.files import map_files
from compositor.scene.patch import Patch
from compositor.scene.values import FileLike
from compositor.store.assets import AssetStore
from compositor.store.database import Database
from compositor.store.history import History, Splice
from compositor.store.ids import check_cursor, is_id, new_id
from compositor.store.tables import revisions, scenes, uses

# Once parsed, a document takes some thirty times its length.
_CACHED_CHARACTERS = 2**22
_LATEST = select(scenes.c.revision, scenes.c.name).where(scenes.c.id == bindparam("id"))
_SWAP = update(scenes).where(scenes.c.id == bindparam("scene"), scenes.c.revision == bindparam("old"))


@dataclass(frozen=True)
class StoredScene(Saved):
    """Shared between threads: never change any of it."""

    scene: Scene
    assets: Counter[str]
    """How often it names each."""
    base: int
    """Where its run in the history begins."""


class Draft(NamedTuple):
    """A scene that has a size and names its files by asset id."""

    scene: Scene
    document: str
    assets: Counter[str]
    uploads: Collection[Upload] = ()
    """Those of its assets that are not stored yet."""
    splices: Sequence[Splice] = ()
    """What makes the document from the one before, if that is known."""
    times: Collection[float] = ()
    """Those of the keyframes that bear on what has changed."""
    changed: Sequence[Layer] = ()
    """The layers that may differ from those of the revision before."""
    key: str | None = None
    """By which a repeat of its request is known."""


def count_assets(nodes: Iterable[Scene | Layer | Patch]) -> Counter[str]:
    found: Counter[str] = Counter()

    def note(file: FileLike) -> FileLike:
        found[str(file)] += 1
        return file

    for node in nodes:
        map_files(node, note)
    return found


class SceneStore:
    def __init__(self, database: Database, assets: AssetStore, history: History) -> None:
        self._database = database
        self._assets = assets
        self._history = history
        self._parsed: LRUCache[Hashable, StoredScene] = LRUCache(_CACHED_CHARACTERS, getsizeof=_weight)
        """The latest revisions by id, and earlier ones that were asked for by id and number."""
        self._lock = threading.Lock()

    def cached(self, scene_id: str) -> StoredScene | None:
        """Its latest revision, if that is in memory and the database can confirm it with no wait."""
        with self._lock:
            stored = self._parsed.get(scene_id)
        latest = stored and self._database.peek("SELECT revision, name FROM scenes WHERE id = ?", scene_id)
        return stored if stored and latest == (stored.revision, stored.name) else None

    def get(self, scene_id: str, revision: int | None = None) -> StoredScene:
        """By default its latest revision."""
        if (stored := self.cached(scene_id)) and revision in (None, stored.revision):
            return stored
        while True:
            latest, name = self.latest(scene_id)
            wanted = latest if revision is None else revision
            key = scene_id if wanted == latest else (scene_id, wanted)
            with self._lock:
                cached = self._parsed.get(key)
            if cached and cached.revision == wanted and (wanted == latest or self._has(cached, latest)):
                return cached if cached.name == name else replace(cached, name=name)
            with self._database.transaction() as connection:
                found = 0 < wanted <= latest and self._history.read(connection, scene_id, wanted, latest)
            if found:
                document, base = found
                scene = Scene.model_validate_json(document)
                stored = StoredScene(scene_id, wanted, name, document, scene, count_assets([scene]), base)
                return self._remember(key, stored)
            # Or else edits have overtaken it.
            if revision is not None or self.latest(scene_id)[0] == latest:
                raise NotFound(
                    f"the scene has no revision {wanted}; its latest is {latest}", field="revision"
                )

    def latest(self, scene_id: str) -> tuple[int, str | None]:
        """Its revision and its name."""
        if is_id(scene_id):
            with self._database.transaction() as connection:
                if row := connection.execute(_LATEST, {"id": scene_id}).first():
                    return row.revision, row.name
        raise NotFound(f"there is no scene {scene_id[:100]!r}")

    def with_key(self, scene_id: str, key: str) -> StoredScene | None:
        """The revision that a request with this idempotency key has stored, if it is kept."""
        kept = self._history.is_kept(self.latest(scene_id)[0])
        query = select(revisions.c.revision).where(revisions.c.idempotency_key == key)
        with self._database.transaction() as connection:
            revision = connection.scalar(query.where(revisions.c.scene_id == scene_id, kept))
        return self.get(scene_id, revision) if revision else None

    def revisions(self, scene_id: str) -> list[Revision]:
        """Those that are kept, the newest first."""
        kept = self._history.is_kept(self.latest(scene_id)[0])
        query = select(revisions.c.revision, revisions.c.created, revisions.c.linked_until)
        query = query.where(revisions.c.scene_id == scene_id, kept).order_by(revisions.c.revision.desc())
        with self._database.transaction() as connection:
            return [
                Revision(revision=number, created=created, linked=until > time.time())
                for number, created, until in connection.execute(query)
            ]

    def page(self, cursor: str | None, limit: int, search: str | None = None) -> ScenePage:
        """Of the scenes whose name holds every word of `search`, in any letter case."""
        check_cursor(cursor)
        query = select(*(scenes.c[name] for name in SceneSummary.model_fields)).order_by(scenes.c.id.desc())
        if cursor:
            query = query.where(scenes.c.id < cursor)
        for word in _folded(search or "").split():
            query = query.where(scenes.c.folded_name.contains(word, autoescape=True))
        with self._database.transaction() as connection:
            rows = connection.execute(query.limit(limit + 1)).all()
        found = [SceneSummary(**row._asdict()) for row in rows[:limit]]
        return ScenePage(scenes=found, next=found[-1].id if len(rows) > limit else None)

    def write(self, draft: Draft, old: StoredScene | None, name: str | None = None) -> StoredScene | None:
        """Store a revision and its new files, all or nothing. None if `old` is no longer the latest.

        With no `old` it is a new scene, called `name`.
        """
        scene_id, revision, name = (old.id, old.revision + 1, old.name) if old else (new_id(), 1, name)
        now, before = datetime.now(UTC), old.assets if old else Counter()
        values = {
            "revision": revision,
            "width": draft.scene.width,
            "height": draft.scene.height,
            "updated": now,
        }
        added: Collection[str] = ()
        dropped: Collection[str] = ()
        if draft.assets is not before:
            added, dropped = draft.assets.keys() - before.keys(), before.keys() - draft.assets.keys()
        if dropped:
            self._assets.touch(dropped)  # An undo may want them back.
        try:
            with self._assets.adding(draft.uploads) as connection:
                if old is None:
                    connection.execute(insert(scenes), {"id": scene_id, **values, **_named(name)})
                elif not connection.execute(_SWAP, {"scene": old.id, "old": old.revision, **values}).rowcount:
                    connection.rollback()
                    return None
                if added or dropped:
                    new = self._database.insert(uses)
                    changes = dict.fromkeys(added) | dict.fromkeys(dropped, revision)
                    connection.execute(
                        new.on_conflict_do_update(
                            index_elements=["scene_id", "asset_id"],
                            set_={"dropped_in": new.excluded.dropped_in},
                        ),
                        [
                            {"scene_id": scene_id, "asset_id": key, "dropped_in": at}
                            for key, at in changes.items()
                        ],
                    )
                base = old.base if old else 1
                base = self._history.append(
                    connection, scene_id, revision, now, draft.document, base, draft.splices, draft.key
                )
        except IntegrityError:
            raise MissingFile("an asset that the scene names has been deleted: upload it again") from None
        stored = StoredScene(scene_id, revision, name, draft.document, draft.scene, draft.assets, base)
        return self._remember(scene_id, stored)

    def rename(self, old: StoredScene, name: str | None) -> StoredScene | None:
        """It makes no revision. None if `old` is no longer the latest."""
        with self._database.transaction() as connection:
            renamed = connection.execute(
                _SWAP, {"scene": old.id, "old": old.revision, **_named(name)}
            ).rowcount
        return self._remember(old.id, replace(old, name=name)) if renamed else None

    def delete(self, old: StoredScene) -> bool:
        """False if `old` is no longer the latest."""
        with self._lock:
            self._parsed.pop(old.id, None)
        self._database.make_room()
        self._assets.touch(old.assets)
        with self._database.transaction() as connection:
            latest = delete(scenes).where(scenes.c.id == old.id, scenes.c.revision == old.revision)
            return connection.execute(latest).rowcount == 1

    def _has(self, earlier: StoredScene, latest: int) -> bool:
        this = (revisions.c.scene_id == earlier.id) & (revisions.c.revision == earlier.revision)
        with self._database.transaction() as connection:
            return bool(
                connection.scalar(select(revisions.c.revision).where(this, self._history.is_kept(latest)))
            )

    def _remember(self, key: Hashable, stored: StoredScene) -> StoredScene:
        with self._lock:
            self._parsed[key] = stored
        return stored


def _named(name: str | None) -> dict[str, str | None]:
    return {"name": name, "folded_name": name and _folded(name)}


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _weight(stored: StoredScene) -> int:
    """The largest scene leaves room for others."""
    return min(len(stored.document) + 100, _CACHED_CHARACTERS // 2)
