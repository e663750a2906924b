"""Making and following signed links. What one needs is kept until it expires or is revoked."""

import threading
from contextlib import suppress
from math import inf

from cachetools import LRUCache

from compositor.assets.local import is_asset_id
from compositor.assets.source import Source
from compositor.encode.formats import Format
from compositor.errors import Unavailable
from compositor.messages.links import Link, LinkRequest, SignedLink, sign, verify
from compositor.render import Engine
from compositor.scene.document import Scene, walk
from compositor.scene.files import file_variables, files_in_data, map_data, map_overrides
from compositor.scene.patch import Overrides, as_data
from compositor.scene.values import FileLike
from compositor.service.assets import NO_PARTS, Assets, Parts
from compositor.service.keeping import Keeper
from compositor.service.rendition import Rendition
from compositor.service.storage import Storage
from compositor.settings import Settings
from compositor.store.scenes import StoredScene, count_assets
from compositor.templates.template import instance_of
from compositor.templates.variables import values_for, variables_of


class Links:
    def __init__(self, settings: Settings, engine: Engine, assets: Assets, storage: Storage) -> None:
        self._settings = settings
        self._engine = engine
        self._assets = assets
        self._storage = storage
        self._kept: LRUCache[tuple[str, str, int | str], float] = LRUCache(65_536)
        """By secret, scene, and revision or asset: until when the store is known to keep it."""
        self._lock = threading.Lock()

    def make(self, scene_id: str, request: LinkRequest, parts: Parts = NO_PARTS) -> SignedLink:
        """A variant that could not be drawn fails here, and not on somebody's page."""
        store = self._storage.open()
        stored = store.scenes.get(scene_id, request.revision)
        scene = instance_of(stored.scene, self._settings, request, request.overrides)
        parts = self._assets.with_urls(parts, None if request.data is None else scene, request.overrides)
        files = self._assets.resolver(parts, stored.assets)
        profile = self._assets.profile(request, request.output == "color", parts)
        Rendition(self._engine, self._settings, scene, files, request).check(request.format, profile)
        keeper = Keeper(self._settings, self._engine.library, files)
        overrides = _with_kept(request, stored.scene, scene, keeper)
        needed: dict[str, Source] = {}

        def to_asset_id(file: FileLike) -> str:
            source = keeper.resolve(file)
            needed[source.id] = source
            return source.id

        variables = file_variables(stored.scene) if request.data else ()
        data = request.data and values_for(stored.scene, variables_of(stored.scene), request.data)
        link = request.to_link(
            stored,
            map_overrides(overrides, to_asset_id),
            map_data(data, variables, to_asset_id),
            to_asset_id(profile) if profile else None,
        )
        path = sign(link, request.format, secret := store.links.secret())
        for upload in self._assets.lacking(
            needed,
            lambda check: (
                map_overrides(link.overrides, check),
                map_data(link.data, variables, check),
                check(link.profile or ""),
            ),
        ):
            store.assets.add(upload)
        self._keep(link, stored, secret)
        return SignedLink(path=path, revision=link.revision, expires=link.expires)

    def follow(self, signature: str, variant: str) -> tuple[Link, Format, StoredScene]:
        store = self._storage.open()
        link, format = verify(signature, variant, secret := store.links.secret(), self._settings)
        stored = store.scenes.get(link.scene, link.revision)
        with suppress(Unavailable):  # It may have been signed elsewhere. A full disk must not fail it.
            self._keep(link, stored, secret)
        return link, format, stored

    def secret(self) -> str:
        return self._storage.open().links.secret()

    def revoke(self) -> None:
        self._storage.open().links.revoke()

    def _keep(self, link: Link, stored: StoredScene, secret: str) -> None:
        """The links to a template mostly need the same, so few of them write to the store."""
        named = [*count_assets(link.overrides.values()), link.profile or ""]
        if link.data:
            named += map(str, files_in_data(link.data, file_variables(stored.scene)))
        needed = set(filter(is_asset_id, named))
        keys: list[tuple[str, str, int | str]] = [(secret, stored.id, each) for each in needed]
        if link.revision:
            needed.update(stored.assets)
            keys.append((secret, stored.id, link.revision))
        until = inf if link.expires is None else link.expires
        with self._lock:
            lacking = [key for key in keys if self._kept.get(key, -inf) < until]
        if lacking:
            self._storage.open().links.keep(stored.id, link.revision, needed, link.expires)
            with self._lock:
                self._kept.update(dict.fromkeys(lacking, until))


def _with_kept(request: LinkRequest, template: Scene, instance: Scene, keeper: Keeper) -> Overrides:
    """Its overrides, with the fonts and the estimates that the template lacks."""
    overrides, own = dict(request.overrides), {layer.name: layer for layer in walk(template.layers)}
    # A link that follows leaves the fonts to each revision.
    for layer in walk([] if request.follow else instance.layers):
        fonts = keeper.fonts_of(layer) if layer.name in overrides else None
        if any(font not in (layer.kept_fonts or ()) for font in fonts or ()):
            overrides[layer.name] = {**overrides[layer.name], "kept_fonts": as_data(fonts)}
    for name, estimates in keeper.estimates_in(instance.layers, own.values()).items():
        if name in own and any(each not in (own[name].kept_estimates or ()) for each in estimates):
            overrides[name] = {**overrides.get(name, {}), "kept_estimates": as_data(estimates)}
    return overrides
