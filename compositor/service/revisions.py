"""How a change becomes a revision: read, change, check, swap; and start again if another came first."""

import threading
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from operator import is_not
from typing import Protocol
from weakref import WeakValueDictionary

from compositor.assets.source import Resolver, Source
from compositor.errors import INPUT_ERRORS, LimitExceeded, MissingFile, StaleRevision, TooLarge
from compositor.messages.queries import Canvas, View
from compositor.messages.records import Expected
from compositor.render import Engine
from compositor.scene.document import Layer, Scene, walk
from compositor.scene.files import map_files
from compositor.scene.values import FileLike
from compositor.service.assets import NO_PARTS, Assets, Parts
from compositor.service.changes import differences, sharing_layers, to_json
from compositor.service.keeping import Keeper, P
from compositor.service.rendition import spread
from compositor.service.storage import Storage
from compositor.service.trials import try_drawing
from compositor.settings import Settings
from compositor.store.scenes import Draft, StoredScene, count_assets
from compositor.templates.template import instance_of, is_template
from compositor.util.turns import off_turn
from compositor.util.watch import checkpoint

Change = Callable[[Scene], Scene]


class ToStored(Protocol):
    def __call__(self, node: P, /) -> P:
        """With the installed fonts and the estimates that it uses, and every file as an asset id."""


class Revisions:
    def __init__(self, settings: Settings, engine: Engine, assets: Assets, storage: Storage) -> None:
        self._settings = settings
        self._engine = engine
        self._assets = assets
        self._storage = storage
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._locking = threading.Lock()

    def first(self, scene: Scene, name: str | None, parts: Parts) -> StoredScene:
        stored = self._write(scene, None, parts, name)
        assert stored is not None
        return stored

    def edit(
        self,
        scene_id: str,
        expected: Expected,
        change: Change,
        parts: Parts = NO_PARTS,
        key: str | None = None,
    ) -> StoredScene:
        """A stale edit with the `key` of a stored one is its repeat, and gets that revision."""
        with self._alone_with(scene_id):
            while True:
                try:
                    old = self._latest(scene_id, expected)
                except StaleRevision:
                    if key and (stored := self._storage.open().scenes.with_key(scene_id, key)):
                        return stored
                    raise
                if new := self._write(change(old.scene), old, parts, key=key):
                    return new

    def rename(self, scene_id: str, name: str | None, expected: Expected) -> StoredScene:
        while not (renamed := self._storage.open().scenes.rename(self._latest(scene_id, expected), name)):
            pass
        return renamed

    def delete(self, scene_id: str, expected: Expected) -> None:
        while not self._storage.open().scenes.delete(self._latest(scene_id, expected)):
            pass

    @contextmanager
    def _alone_with(self, scene_id: str) -> Iterator[None]:
        """The swap alone is correct. One edit at a time within a process spares the losers their work."""
        with self._locking:
            lock = self._locks.setdefault(scene_id, threading.Lock())
        with ExitStack() as held:
            if lock.acquire(blocking=False):
                held.callback(lock.release)
            else:
                with off_turn():
                    while not lock.acquire(timeout=0.1):
                        checkpoint()
                    held.callback(lock.release)
            yield

    def _latest(self, scene_id: str, expected: Expected) -> StoredScene:
        stored = self._storage.open().scenes.get(scene_id)
        if expected is not None and stored.revision not in expected:
            raise StaleRevision(f"the scene is at revision {stored.revision}: read it again")
        return stored

    def _write(
        self,
        scene: Scene,
        old: StoredScene | None,
        parts: Parts,
        name: str | None = None,
        key: str | None = None,
    ) -> StoredScene | None:
        """None if `old` is no longer the latest."""
        if old and scene is old.scene:
            return old
        in_use: Container[str] = old.assets if old else ()
        resolve = self._assets.resolver(parts, in_use)
        keeper = Keeper(self._settings, self._engine.library, resolve)
        new: dict[str, Source] = {}

        def to_asset_id(file: FileLike) -> FileLike:
            source = keeper.resolve(file)
            if isinstance(file, str) and file in in_use and file not in parts:
                return file
            new[source.id] = source
            return source.id

        def to_stored(node: P) -> P:
            return map_files(keeper.keep(node), to_asset_id)

        def files(asset_id: FileLike) -> Source:
            is_stored = asset_id in in_use or scene.data is None  # A binding may make the name of any file.
            return new.get(str(asset_id)) or (self._assets.stored if is_stored else resolve)(asset_id)

        draft = self._draft(scene, old, to_stored, files)
        # First, since it holds the scene to its limits from the files' headers alone.
        self._check(draft, old, files, old.id if old and not new else None)
        draft = draft._replace(uploads=self._assets.lacking(new, partial(map_files, draft.scene)), key=key)
        self._check_drawing(draft, old, files)
        store = self._storage.open()
        if old and draft.document == old.document:
            for mending in draft.uploads:
                store.assets.add(mending)
            return old
        try:
            return store.scenes.write(draft, old, name)
        except MissingFile:  # An asset was deleted this instant. Stored along with the scene, none can be.
            return store.scenes.write(
                draft._replace(uploads=list(map(self._assets.checked, new.values()))), old, name
            )

    def _draft(self, scene: Scene, old: StoredScene | None, to_stored: ToStored, files: Resolver) -> Draft:
        # Whether a sample is a file depends on all the layers, and which estimates one needs on all the sizes.
        if old and not is_template(scene) and (draft := _spliced(scene, old, to_stored)):
            return draft
        scene = to_stored(scene)
        if scene.width is None or scene.height is None:
            # The size is written down, or reordering the layers would change the canvas.
            layout = self._engine.layout(instance_of(scene, self._settings, Canvas()), files)
            scene = scene.model_copy(update={"width": layout.width, "height": layout.height})
        scene = sharing_layers(scene, old.scene) if old else scene
        layers = list(walk(scene.layers))
        times = _keyframe_times([scene, *layers])
        return Draft(scene, to_json(scene), count_assets([scene]), times=times, changed=layers)

    def _check(self, draft: Draft, old: StoredScene | None, files: Resolver, template: str | None) -> None:
        """What is kept of a `template` would keep a request's files alive."""
        size = len(draft.document if draft.document.isascii() else draft.document.encode())
        if size > (limit := self._settings.max_scene_bytes):
            raise TooLarge(f"the stored scene would be larger than {limit:,} bytes (max_scene_bytes)")
        try:
            self._check_moments(draft.scene, draft.times, files, template)
        except LimitExceeded:
            # Limits may have been lowered since it was stored, and it may take several edits to mend.
            if old is None or self._is_within_limits(old, draft.times):
                raise

    def _check_drawing(self, draft: Draft, old: StoredScene | None, files: Resolver) -> None:
        def attempt(scene: Scene, changed: Iterable[Layer], files: Resolver) -> None:
            for size in (None, *(scene.sizes or ())):
                instance = instance_of(scene, self._settings, Canvas.model_construct(size=size))
                try_drawing(
                    self._engine, instance, changed if instance is scene else walk(instance.layers), files
                )

        try:
            attempt(draft.scene, draft.changed, files)
        except INPUT_ERRORS:
            if old:
                try:
                    attempt(old.scene, walk(old.scene.layers), self._assets.resolver(NO_PARTS, old.assets))
                except INPUT_ERRORS:
                    return  # It was stored like that, and may take several edits to mend.
            raise

    def _is_within_limits(self, stored: StoredScene, times: Collection[float]) -> bool:
        try:
            self._check_moments(stored.scene, times, self._assets.stored, None)
        except LimitExceeded:
            return False
        return True

    def _check_moments(
        self, scene: Scene, times: Collection[float], files: Resolver, template: str | None
    ) -> None:
        """Its start comes last, so that the engine is left knowing what picks and the next edit need."""
        for size in scene.sizes or ():
            self._engine.check(instance_of(scene, self._settings, Canvas.model_construct(size=size)), files)
        scene = instance_of(scene, self._settings, Canvas())
        for time in (*spread(sorted(set(times) - {0})), 0):
            self._engine.check(scene, files, View(time=time), template)


def _keyframe_times(owners: Iterable[Scene | Layer]) -> set[float]:
    """An animated value is at its greatest at one of them."""
    tracks = (track for owner in owners if owner.animate for track in owner.animate.values())
    return {keyframe[0] for track in tracks for keyframe in track}


def _spliced(scene: Scene, old: StoredScene, to_stored: ToStored) -> Draft | None:
    """Made from the old revision, by working on the layers that differ alone."""
    document, assets, splices = old.document, old.assets, []
    times, layers = _keyframe_times([scene]), list[Layer]()
    for found in differences(old.scene, scene):
        changed = found._replace(new=list(map(to_stored, found.new)))
        if not (splice := changed.splice(document)):
            return None
        document = splice.apply(document)
        splices.append(splice)
        times |= _keyframe_times([*found.groups, *walk(found.new)])
        layers += walk(changed.new)
        if (gone := count_assets(changed.old)) != (come := count_assets(changed.new)):
            assets = assets - gone + come
        if any(map(is_not, found.new, changed.new)):
            scene = changed.put(scene)
        if len(changed.new) > 2:  # As when the whole scene is sent again.
            scene = sharing_layers(scene, old.scene)
    return Draft(scene, document, assets, splices=splices, times=times, changed=layers) if splices else None
