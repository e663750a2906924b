"""The `Backend` that is a service somewhere else: one REST call for each method."""

import json
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import httpx
from cachetools.func import ttl_cache

from compositor.assets.local import LocalFiles
from compositor.encode import Format
from compositor.frame import Frame
from compositor.labels import Labels
from compositor.labels.formats import from_coco
from compositor.scene.document import Layer
from compositor.scene.files import Change, map_files, map_overrides
from compositor.scene.order import Move
from compositor.scene.parse import SceneLike, read_json
from compositor.scene.patch import Overrides, Patch, plain
from compositor.sdk.client.assets import RemoteAssets
from compositor.sdk.client.connection import Connection, segment, to_params
from compositor.sdk.links import Link, sign
from compositor.sdk.queries import (
    Encoding,
    ExportFormat,
    LabelQuery,
    Layout,
    NamedVariant,
    Pick,
    PickQuery,
    View,
)
from compositor.sdk.records import Expected, Raised, Saved, ScenePage
from compositor.settings import Settings

_SECRET_KEPT_SECONDS = 10  # Somebody else may replace it.


class Remote:
    def __init__(self, connection: Connection, settings: Settings) -> None:
        self.connection = connection
        self.assets = RemoteAssets(connection, LocalFiles(settings.max_request_bytes, compact=True))
        self.scenes = RemoteScenes(self)
        self._settings = settings

    def render(self, scene: SceneLike, view: View | None, *, series: Hashable = None) -> Frame:
        return self.assets.sending_files(
            lambda send: self.connection.frame("POST", "/v1/composite", self._body(scene, send), view)
        )

    def pick(self, scene: SceneLike, query: PickQuery) -> Pick:
        return Pick.model_validate_json(
            self.submit("POST", "/v1/pick", scene, query=query.model_dump()).content
        )

    def layout(self, scene: SceneLike) -> Layout:
        return Layout.model_validate_json(self.submit("POST", "/v1/layout", scene).content)

    def export(self, scene: SceneLike, format: ExportFormat) -> bytes:
        return self.submit("POST", "/v1/export", scene, query={"format": format}).content

    def labels(self, scene: SceneLike, query: LabelQuery) -> Labels:
        return from_coco(self.submit("POST", "/v1/labels", scene, query=to_params(query)).json())

    def render_labelled(self, scene: SceneLike, query: LabelQuery) -> tuple[Frame, Labels]:
        return self.render(scene, query.view), self.labels(scene, query)

    def submit(
        self, method: str, path: str, node: object, name: str | None = None, **options: Any
    ) -> httpx.Response:
        """Send a scene, layer or patch, after the files that it names."""
        return self.assets.sending_files(
            lambda send: self.connection.send(method, path, self._body(node, send, name), **options)
        )

    def close(self) -> None:
        self.connection.close()

    def _body(self, node: object, send: Change, name: str | None = None) -> object:
        return map_files(
            read_json(node, self._settings) if isinstance(node, bytes) else plain(node), send, name
        )


class RemoteScenes:
    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._send = remote.connection.send
        self._submit = remote.submit
        self._link_secret = ttl_cache(1, _SECRET_KEPT_SECONDS)(
            lambda: self._send("GET", "/v1/link-secret").json()["secret"]
        )

    def create(self, scene: SceneLike) -> Saved:
        return _saved(self._submit("POST", _path(), scene).json())

    def get(self, scene_id: str) -> Saved:
        return _saved(self._send("GET", _path(scene_id)).json())

    def page(self, cursor: str | None, limit: int) -> ScenePage:
        response = self._send("GET", _path(), query={"cursor": cursor, "limit": limit})
        return ScenePage.model_validate_json(response.content)

    def replace(self, scene_id: str, scene: SceneLike, expected: Expected) -> Saved:
        return _saved(self._submit("PUT", _path(scene_id), scene, expected=expected).json())

    def delete(self, scene_id: str, expected: Expected) -> None:
        self._send("DELETE", _path(scene_id), expected=expected)

    def add_layer(
        self, scene_id: str, layer: Layer | Patch, parent: str | None, expected: Expected
    ) -> tuple[Saved, str]:
        path = _path(scene_id, "layers")
        answer = self._submit("POST", path, layer, query={"parent": parent}, expected=expected).json()
        return _saved(answer), answer["layer"]

    def update_layer(self, scene_id: str, layer_id: str, patch: Patch, expected: Expected) -> Saved:
        path = _path(scene_id, "layers", layer_id)
        return _saved(self._submit("PATCH", path, patch, layer_id, expected=expected).json())

    def remove_layer(self, scene_id: str, layer_id: str, expected: Expected) -> Saved:
        return _saved(self._send("DELETE", _path(scene_id, "layers", layer_id), expected=expected).json())

    def move_layer(self, scene_id: str, layer_id: str, to: Move, expected: Expected) -> Saved:
        path = _path(scene_id, "layers", layer_id, "order")
        return _saved(self._send("POST", path, {"to": to}, expected=expected).json())

    def pick_to_front(self, scene_id: str, query: PickQuery, expected: Expected) -> Raised:
        point = query.model_dump(exclude={"all"})
        response = self._send("POST", _path(scene_id, "pick-to-front"), point, expected=expected)
        return Raised.model_validate_json(response.content)

    def render(self, scene_id: str, view: View | None, overrides: Overrides | None) -> Frame:
        path, frame = _path(scene_id, "image"), self._remote.connection.frame
        if not overrides:
            return frame("GET", path, None, view)
        return self._remote.assets.sending_files(
            lambda send: frame("POST", path, {"overrides": map_overrides(overrides, send)}, view)
        )

    def pick(self, scene_id: str, query: PickQuery) -> Pick:
        return Pick.model_validate_json(
            self._send("GET", _path(scene_id, "pick"), query=query.model_dump()).content
        )

    def layout(self, scene_id: str) -> Layout:
        return Layout.model_validate_json(self._send("GET", _path(scene_id, "layout")).content)

    def export(self, scene_id: str, format: ExportFormat) -> bytes:
        return self._send("GET", _path(scene_id, "export"), query={"format": format}).content

    def labels(self, scene_id: str, query: LabelQuery) -> Labels:
        return from_coco(self._send("GET", _path(scene_id, "labels"), query=to_params(query)).json())

    def variants(
        self, scene_id: str, variants: Sequence[NamedVariant], view: View | None, encoding: Encoding
    ) -> Iterator[bytes]:
        def call(send: Change) -> Iterator[bytes]:
            sent = [
                {"name": each.name, "overrides": map_overrides(each.overrides, send)} for each in variants
            ]
            path, query = _path(scene_id, "variants"), to_params(view) | to_params(encoding)
            return self._remote.connection.chunks("POST", path, {"variants": sent}, query)

        return self._remote.assets.sending_files(call)

    def link(self, link: Link, format: Format, base: str | None) -> str:
        secret, address = self._link_secret(), base or self._remote.connection.url
        return self._remote.assets.sending_files(lambda send: sign(link, format, secret, address, send))

    def revoke_links(self) -> None:
        self._send("DELETE", "/v1/link-secret")
        self._link_secret.cache_clear()


def _path(*names: str) -> str:
    return "/".join(["/v1/scenes", *map(segment, names)])


def _saved(answer: dict[str, Any]) -> Saved:
    return Saved(answer["id"], answer["revision"], json.dumps(answer["scene"]))
