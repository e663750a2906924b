"""The `Backend` that is a service somewhere else: one REST call for each method."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Self, TypeVar

import httpx

from compositor.assets.local import LocalFiles
from compositor.backend import Checked
from compositor.frame import Frame
from compositor.labels import Labels
from compositor.labels.formats import from_coco
from compositor.messages.findings import Finding, findings_from
from compositor.messages.links import LinkRequest, SignedLink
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
    Timeline,
    TimelineQuery,
    View,
)
from compositor.messages.records import (
    Expected,
    Progress,
    Raised,
    Revision,
    RevisionList,
    Saved,
    ScenePage,
)
from compositor.scene.document import Layer
from compositor.scene.files import Change, map_data, map_files, map_overrides
from compositor.scene.order import Move
from compositor.scene.parse import SceneLike, parse_scene, read_json
from compositor.scene.patch import Overrides, Patch, as_data
from compositor.sdk.client.assets import RemoteAssets
from compositor.sdk.client.connection import Connection, segment, to_params
from compositor.settings import Settings
from compositor.templates.template import instance_of
from compositor.util.cache import ByteCache

T = TypeVar("T")
Q = TypeVar("Q", bound=Canvas)


class _LabelQuery(LabelQuery):
    depth: bool

    @classmethod
    def of(cls, query: LabelQuery, depth: bool) -> Self:
        return cls(**query.model_dump(exclude_unset=True), depth=depth)


class Remote:
    def __init__(self, connection: Connection, settings: Settings) -> None:
        self.connection = connection
        self.assets = RemoteAssets(connection, LocalFiles(settings.max_request_bytes, compact=True))
        self.scenes = RemoteScenes(self)
        self._settings = settings

    def render(self, scene: SceneLike | Checked, view: View | None) -> Frame:
        scene, view = self._filled(scene, view) if view else (scene, view)
        return self._sending(scene, lambda body: self.connection.frame("POST", "/v1/composite", body, view))

    def pictures(
        self, scenes: Sequence[Checked], view: View, template: ByteCache | None = None
    ) -> list[Callable[[], Frame]]:
        return [partial(self.render, each, view.settled()) for each in scenes]

    def frames(self, scene: Checked, view: View) -> Iterator[Frame]:
        times = self.timeline(scene, view).times
        return (self.render(scene, view.model_copy(update={"time": time})) for time in times)

    def output(
        self, scene: Checked, view: View, encoding: Encoding, progress: Progress | None = None
    ) -> Iterator[bytes]:
        """The service does not say how far it is, so `progress` hears only of the start and the end."""
        count = len(self.timeline(scene, view).times) if progress else 0
        if progress:
            progress(0, count)

        def call(send: Change) -> Iterator[bytes]:
            query = to_params(view) | _with_profile(encoding, send)
            return self.connection.chunks(
                "POST", "/v1/composite", map_files(as_data(scene.scene), send), query
            )

        yield from self.assets.sending_files(call, scene.files)
        if progress:
            progress(count, count)

    def pick(self, scene: SceneLike, query: PickQuery) -> Pick:
        return Pick.model_validate_json(self._ask("/v1/pick", scene, query).content)

    def layout(self, scene: SceneLike, query: LayoutQuery) -> Layout:
        return Layout.model_validate_json(self._ask("/v1/layout", scene, query).content)

    def findings(self, scene: SceneLike | Checked, query: LayoutQuery) -> list[Finding]:
        return findings_from(self._ask("/v1/check", scene, query).content)

    def export(self, scene: SceneLike, query: ExportQuery) -> bytes:
        return self._ask("/v1/export", scene, query).content

    def labels(self, scene: SceneLike | Checked, query: LabelQuery, with_depth: bool = True) -> Labels:
        return from_coco(self._ask("/v1/labels", scene, _LabelQuery.of(query, with_depth)).json())

    def render_labelled(
        self, scene: SceneLike | Checked, query: LabelQuery, with_depth: bool = True
    ) -> tuple[Frame, Labels]:
        scene, query = self._filled(scene, query)
        return self.render(scene, query.view.model_copy(update={"size": query.size})), self.labels(
            scene, query, with_depth
        )

    def labelled_pictures(
        self, scenes: Sequence[Checked], query: LabelQuery, with_depth: bool
    ) -> list[Callable[[], tuple[Frame, Labels]]]:
        return [partial(self.render_labelled, each, query, with_depth) for each in scenes]

    def submit(
        self, method: str, path: str, node: object, name: str | None = None, **options: Any
    ) -> httpx.Response:
        """Send a scene, layer or patch, after the files that it names."""
        return self._sending(node, lambda body: self.connection.send(method, path, body, **options), name)

    def close(self) -> None:
        self.connection.close()

    def _filled(self, scene: SceneLike | Checked, query: Q) -> tuple[SceneLike | Checked, Q]:
        """Values are filled in here, since they may name local files."""
        if query.data is None:
            return scene, query
        parsed, files = scene if isinstance(scene, Checked) else Checked(parse_scene(scene, self._settings))
        return Checked(instance_of(parsed, self._settings, query), files), query.settled()

    def _ask(self, path: str, scene: SceneLike | Checked, query: Canvas) -> httpx.Response:
        scene, query = self._filled(scene, query)
        return self.submit("POST", path, scene, query=to_params(query), idempotent=True)

    def timeline(self, scene: Checked, view: View) -> Timeline:
        query = TimelineQuery(size=view.size, scale=view.scale, region=view.region)
        return Timeline.model_validate_json(self._ask("/v1/timeline", scene, query).content)

    def _sending(self, node: object, call: Callable[[object], T], name: str | None = None) -> T:
        """`call` gets the scene, layer or patch as data, once the service has its files."""
        node, at_hand = node if isinstance(node, Checked) else (node, None)
        data = read_json(node, self._settings) if isinstance(node, bytes) else as_data(node)
        return self.assets.sending_files(lambda send: call(map_files(data, send, name)), at_hand)


class RemoteScenes:
    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._send = remote.connection.send
        self._submit = remote.submit

    def create(self, scene: SceneLike, name: str | None) -> Saved:
        return _saved(self._submit("POST", _path(), scene, query={"name": name}))

    def get(self, scene_id: str, revision: int | None) -> Saved:
        return _saved(self._read(scene_id, revision, None))

    def page(self, cursor: str | None, limit: int, search: str | None) -> ScenePage:
        response = self._send("GET", _path(), query={"cursor": cursor, "limit": limit, "search": search})
        return ScenePage.model_validate_json(response.content)

    def revisions(self, scene_id: str) -> list[Revision]:
        return RevisionList.model_validate_json(
            self._send("GET", _path(scene_id, "revisions")).content
        ).revisions

    def rename(self, scene_id: str, name: str | None, expected: Expected) -> Saved:
        return _saved(self._send("PATCH", _path(scene_id), {"name": name}, expected=expected))

    def restore(self, scene_id: str, revision: int, expected: Expected) -> Saved:
        return _saved(
            self._send("POST", _path(scene_id, "restore"), {"revision": revision}, expected=expected)
        )

    def replace(self, scene_id: str, scene: SceneLike, expected: Expected) -> Saved:
        return _saved(self._submit("PUT", _path(scene_id), scene, expected=expected))

    def delete(self, scene_id: str, expected: Expected) -> None:
        self._send("DELETE", _path(scene_id), expected=expected)

    def add_layer(
        self, scene_id: str, layer: Layer | Patch, parent: str | None, expected: Expected
    ) -> tuple[Saved, str]:
        path = _path(scene_id, "layers")
        response = self._submit("POST", path, layer, query={"parent": parent}, expected=expected)
        return _saved(response), _split(response)[0]["layer"]

    def update_layer(self, scene_id: str, layer_id: str, patch: Patch, expected: Expected) -> Saved:
        path = _path(scene_id, "layers", layer_id)
        return _saved(self._submit("PATCH", path, patch, layer_id, expected=expected))

    def remove_layer(self, scene_id: str, layer_id: str, expected: Expected) -> Saved:
        return _saved(self._send("DELETE", _path(scene_id, "layers", layer_id), expected=expected))

    def move_layer(self, scene_id: str, layer_id: str, to: Move, expected: Expected) -> Saved:
        path = _path(scene_id, "layers", layer_id, "order")
        return _saved(self._send("POST", path, {"to": to}, expected=expected))

    def pick_to_front(self, scene_id: str, query: PickQuery, expected: Expected) -> Raised:
        point = query.model_dump(exclude={"all"})
        response = self._send("POST", _path(scene_id, "pick-to-front"), point, expected=expected)
        return Raised.model_validate_json(response.content)

    def render(
        self, scene_id: str, revision: int | None, view: View | None, overrides: Overrides | None
    ) -> Frame:
        path, frame = _path(scene_id, "image"), self._remote.connection.frame
        data, view = (view.data, view.model_copy(update={"data": None})) if view else (None, None)
        if not overrides and data is None:
            return frame("GET", path, None, view, revision=revision)
        return self._remote.assets.sending_files(
            lambda send: frame("POST", path, _variant(overrides, data, send), view, revision=revision)
        )

    def pick(self, scene_id: str, revision: int | None, query: PickQuery) -> Pick:
        return Pick.model_validate_json(self._read(scene_id, revision, query, "pick").content)

    def layout(self, scene_id: str, revision: int | None, query: LayoutQuery) -> Layout:
        return Layout.model_validate_json(self._read(scene_id, revision, query, "layout").content)

    def findings(
        self, scene_id: str, revision: int | None, query: LayoutQuery, overrides: Overrides
    ) -> list[Finding]:
        def call(send: Change) -> httpx.Response:
            asked = to_params(query.model_copy(update={"data": None})) | {"revision": revision}
            body = _variant(overrides, query.data, send)
            return self._send("POST", _path(scene_id, "check"), body, asked, idempotent=True)

        return findings_from(self._remote.assets.sending_files(call).content)

    def export(self, scene_id: str, revision: int | None, query: ExportQuery) -> bytes:
        return self._read(scene_id, revision, query, "export").content

    def labels(self, scene_id: str, revision: int | None, query: LabelQuery) -> Labels:
        return from_coco(self._read(scene_id, revision, _LabelQuery.of(query, True), "labels").json())

    def variants(
        self,
        scene_id: str,
        revision: int | None,
        variants: Sequence[NamedVariant],
        view: View | None,
        encoding: Encoding,
    ) -> Iterator[bytes]:
        def call(send: Change) -> Iterator[bytes]:
            sent = [dict(each) | _variant(each.overrides, each.data, send) for each in variants]
            query = _with_data(view, send) | _with_profile(encoding, send) | {"revision": revision}
            return self._remote.connection.chunks(
                "POST", _path(scene_id, "variants"), {"variants": sent}, query
            )

        return self._remote.assets.sending_files(call)

    def link(self, scene_id: str, request: LinkRequest) -> str:
        def call(send: Change) -> httpx.Response:
            body = _with_profile(request, send) | _variant(request.overrides, request.data, send)
            return self._send("POST", _path(scene_id, "links"), body, idempotent=True)

        return SignedLink.model_validate_json(self._remote.assets.sending_files(call).content).path

    def revoke_links(self) -> None:
        self._send("DELETE", "/v1/link-secret")

    def _read(self, scene_id: str, revision: int | None, query: Canvas | None, *what: str) -> httpx.Response:
        def call(send: Change) -> httpx.Response:
            return self._send(
                "GET", _path(scene_id, *what), query=_with_data(query, send) | {"revision": revision}
            )

        return self._remote.assets.sending_files(call)


def _path(*names: str) -> str:
    return "/".join(["/v1/scenes", *map(segment, names)])


def _variant(overrides: Overrides | None, data: object, send: Change) -> dict[str, Any]:
    """Only the service knows which variables are files, so a string stays as it is."""
    return {"overrides": map_overrides(overrides or {}, send), "data": map_data(data, (), send)}


def _with_data(query: Canvas | None, send: Change) -> dict[str, Any]:
    return to_params(query and query.model_copy(update={"data": map_data(query.data, (), send)}))


def _with_profile(encoding: Encoding, send: Change) -> dict[str, Any]:
    given = {name: getattr(encoding, name) for name in encoding.model_fields_set}
    return given | {"profile": None if encoding.profile is None else send(encoding.profile)}


def _saved(response: httpx.Response) -> Saved:
    fields, document = _split(response)
    return Saved(fields["id"], fields["revision"], fields["name"], document)


def _split(response: httpx.Response) -> tuple[dict[str, Any], str]:
    """The scene comes last, and stays unparsed: it may be large, and most edits never look at it."""
    head, _, document = response.content.partition(b',"scene":')
    return json.loads(head + b"}"), document[:-1].decode()
