"""What a `Session` needs. The service provides it in this process, and `client.remote` over HTTP."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Protocol

from compositor.assets.source import Resolver, Source
from compositor.frame import Frame
from compositor.labels import Labels
from compositor.messages.findings import Finding
from compositor.messages.links import LinkRequest
from compositor.messages.queries import (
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
from compositor.messages.records import Asset, Expected, Progress, Raised, Revision, Saved, ScenePage
from compositor.scene.document import Layer, Scene
from compositor.scene.order import Move
from compositor.scene.parse import SceneLike
from compositor.scene.patch import Overrides, Patch
from compositor.scene.values import FileLike
from compositor.util.cache import ByteCache


class Checked(NamedTuple):
    """A scene that has been parsed, and that nobody changes, so that it need not be checked again."""

    scene: Scene
    files: Mapping[str, Source] = MappingProxyType({})
    """Some that it names by id, and that need not be uploads."""


class AssetBackend(Protocol):
    def upload(self, file: FileLike) -> Asset: ...
    def source(self, file: FileLike) -> Source:
        """The file as it is now, even if a cache has its URL. Reading gives these bytes or fails."""

    def with_kept(self, layer: Layer, resolve: Resolver) -> tuple[Layer, Resolver]:
        """With its `kept_fonts` and `kept_estimates`, and a way to find those files too."""

    def download(self, asset_id: str) -> bytes: ...
    def delete(self, asset_id: str) -> None: ...


class SceneBackend(Protocol):
    def create(self, scene: SceneLike, name: str | None) -> Saved: ...
    def get(self, scene_id: str, revision: int | None) -> Saved: ...
    def page(self, cursor: str | None, limit: int, search: str | None) -> ScenePage: ...
    def revisions(self, scene_id: str) -> list[Revision]: ...
    def rename(self, scene_id: str, name: str | None, expected: Expected) -> Saved: ...
    def restore(self, scene_id: str, revision: int, expected: Expected) -> Saved: ...
    def replace(self, scene_id: str, scene: SceneLike, expected: Expected) -> Saved: ...
    def delete(self, scene_id: str, expected: Expected) -> None: ...
    def add_layer(
        self, scene_id: str, layer: Layer | Patch, parent: str | None, expected: Expected
    ) -> tuple[Saved, str]: ...
    def update_layer(self, scene_id: str, layer_id: str, patch: Patch, expected: Expected) -> Saved: ...
    def remove_layer(self, scene_id: str, layer_id: str, expected: Expected) -> Saved: ...
    def move_layer(self, scene_id: str, layer_id: str, to: Move, expected: Expected) -> Saved: ...
    def pick_to_front(self, scene_id: str, query: PickQuery, expected: Expected) -> Raised: ...
    def render(
        self, scene_id: str, revision: int | None, view: View | None, overrides: Overrides | None
    ) -> Frame: ...
    def pick(self, scene_id: str, revision: int | None, query: PickQuery) -> Pick: ...
    def layout(self, scene_id: str, revision: int | None, query: LayoutQuery) -> Layout: ...
    def findings(
        self, scene_id: str, revision: int | None, query: LayoutQuery, overrides: Overrides
    ) -> list[Finding]: ...
    def export(self, scene_id: str, revision: int | None, query: ExportQuery) -> bytes: ...
    def labels(self, scene_id: str, revision: int | None, query: LabelQuery) -> Labels: ...
    def variants(
        self,
        scene_id: str,
        revision: int | None,
        variants: Sequence[NamedVariant],
        view: View | None,
        encoding: Encoding,
    ) -> Iterator[bytes]: ...
    def link(self, scene_id: str, request: LinkRequest) -> str: ...
    def revoke_links(self) -> None: ...


class Backend(Protocol):
    @property
    def assets(self) -> AssetBackend: ...
    @property
    def scenes(self) -> SceneBackend: ...
    def render(self, scene: SceneLike | Checked, view: View | None) -> Frame: ...
    def pictures(
        self, scenes: Sequence[Checked], view: View, template: ByteCache | None = None
    ) -> list[Callable[[], Frame]]:
        """A way to draw each. They are instances, and name their files by id.

        What they share with later ones is kept in `template`, apart for each of the view's `size`.
        """

    def frames(self, scene: Checked, view: View) -> Iterator[Frame]: ...
    def output(
        self, scene: Checked, view: View, encoding: Encoding, progress: Progress | None = None
    ) -> Iterator[bytes]:
        """The file, in parts. It takes no profile."""

    def pick(self, scene: SceneLike, query: PickQuery) -> Pick: ...
    def layout(self, scene: SceneLike, query: LayoutQuery) -> Layout: ...
    def findings(self, scene: SceneLike | Checked, query: LayoutQuery) -> list[Finding]: ...
    def export(self, scene: SceneLike, query: ExportQuery) -> bytes: ...
    def labels(self, scene: SceneLike, query: LabelQuery) -> Labels: ...
    def render_labelled(self, scene: SceneLike, query: LabelQuery) -> tuple[Frame, Labels]: ...
    def labelled_pictures(
        self, scenes: Sequence[Checked], query: LabelQuery, with_depth: bool
    ) -> list[Callable[[], tuple[Frame, Labels]]]:
        """As `pictures`, with their labels."""

    def close(self) -> None: ...
