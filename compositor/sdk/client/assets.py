"""Assets on a service, and sending it the local files that a scene names."""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from cachetools import LRUCache

from compositor.assets.local import LocalFiles, is_asset_id, is_url
from compositor.assets.source import Resolver, Source
from compositor.errors import DamagedFile, MissingFile, NotFound
from compositor.messages.records import Asset
from compositor.scene.document import Layer
from compositor.scene.files import Change
from compositor.scene.values import FileLike
from compositor.sdk.client.connection import Connection, segment

T = TypeVar("T")


class RemoteAssets:
    def __init__(self, connection: Connection, local: LocalFiles) -> None:
        self._connection = connection
        self._local = local
        self._sent: LRUCache[str, bool] = LRUCache(65_536)
        self._lock = threading.Lock()

    def upload(self, file: FileLike) -> Asset:
        if is_url(file):
            response = self._connection.send("POST", "/v1/assets/from-url", {"url": file}, idempotent=True)
        else:
            response = self._connection.send("POST", "/v1/assets", self._local(file).read(), idempotent=True)
        return Asset.model_validate_json(response.content)

    def keep(self, file: FileLike) -> str:
        """Its id, once the service is known to have it now."""
        if is_url(file) or is_asset_id(file):
            return self.source(file).id
        return self._send(self._local(file))

    def source(self, file: FileLike) -> Source:
        if not (is_url(file) or is_asset_id(file)):
            return self._local(file)
        asset_id = self.upload(file).id if is_url(file) else str(file)
        return Source(asset_id, partial(self.download, asset_id))

    def with_kept(self, layer: Layer, resolve: Resolver) -> tuple[Layer, Resolver]:
        """The service chooses among its own fonts."""
        return layer, resolve

    def download(self, asset_id: str) -> bytes:
        return self._connection.send("GET", f"/v1/assets/{segment(asset_id)}").content

    def delete(self, asset_id: str) -> None:
        self._connection.send("DELETE", f"/v1/assets/{segment(asset_id)}")

    def sending_files(self, call: Callable[[Change], T], at_hand: Mapping[str, Source] | None = None) -> T:
        """Run `call` with a function that turns a file into the id of an asset that the service has.

        `at_hand` has files by id, which the service may lack.
        """
        seen: dict[Any, tuple[str, FileLike]] = {}

        def to_asset_id(file: FileLike) -> FileLike:
            source = at_hand.get(file) if at_hand and isinstance(file, str) else None
            if not source and (is_asset_id(file) or is_url(file)):  # The service fetches URLs, if it may.
                return file
            key = file if isinstance(file, str) else id(file)
            if key not in seen:
                # Holding the file keeps its id() its own.
                seen[key] = self._ensure(source or self._local(file)), file
            return seen[key][0]

        try:
            return call(to_asset_id)
        except (MissingFile, DamagedFile):
            if not seen:
                raise
        # The service's copy of one may have been deleted or damaged. The refused call changed nothing.
        with self._lock:
            for asset_id, _ in seen.values():
                self._sent.pop(asset_id, None)
        seen.clear()
        return call(to_asset_id)

    def _ensure(self, source: Source) -> str:
        with self._lock:
            if self._sent.get(source.id):
                return source.id
        return self._send(source)

    def _send(self, source: Source) -> str:
        try:
            self._connection.send("HEAD", f"/v1/assets/{source.id}")
        except NotFound:
            self._connection.send("POST", "/v1/assets", source.read(), idempotent=True)
        with self._lock:
            self._sent[source.id] = True
        return source.id
