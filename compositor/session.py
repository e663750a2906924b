"""The methods that `Compositor` and the clients share."""

from typing import Self, Unpack

from compositor.backend import Backend
from compositor.board import Board
from compositor.frame import Frame
from compositor.inputs import SceneInput, load_scene
from compositor.options import PickOptions, ViewOptions, to_query, to_view
from compositor.queries import Hit, Layout
from compositor.records import Asset, SceneSummary
from compositor.scene.values import FileLike
from compositor.settings import Settings

_PAGE = 200


class Session:
    """A scene is a `Scene`, a dict, JSON bytes or the path of a scene file. Threads may share a session."""

    def __init__(self, backend: Backend, settings: Settings) -> None:
        self._backend = backend
        self._settings = settings

    def render(self, scene: SceneInput, **view: Unpack[ViewOptions]) -> Frame:
        """Draw a scene, and store nothing."""
        return self._backend.render(load_scene(scene, self._settings), to_view(view))

    def pick(self, scene: SceneInput, x: float, y: float, **options: Unpack[PickOptions]) -> Hit | None:
        """The layer that is seen at a point."""
        return self._backend.pick(load_scene(scene, self._settings), to_query(x, y, options)).hit

    def pick_all(self, scene: SceneInput, x: float, y: float, **options: Unpack[PickOptions]) -> list[Hit]:
        """Every layer at a point, nearest first."""
        query = to_query(x, y, options, every_hit=True)
        return self._backend.pick(load_scene(scene, self._settings), query).stack or []

    def layout(self, scene: SceneInput) -> Layout:
        """Each layer's corners on the canvas, and its number in the id map."""
        return self._backend.layout(load_scene(scene, self._settings))

    def upload(self, file: FileLike) -> Asset:
        """Check an image, map or font, and make its id usable in scenes."""
        return self._backend.assets.upload(file)

    def download(self, asset_id: str) -> bytes:
        """An asset's bytes, as they were uploaded."""
        return self._backend.assets.download(asset_id)

    def delete_asset(self, asset_id: str) -> None:
        """Raises `Conflict` while a stored scene uses it."""
        self._backend.assets.delete(asset_id)

    def create_scene(self, scene: SceneInput) -> Board:
        """Store a scene with its files."""
        scenes = self._backend.scenes
        return Board(scenes, scenes.create(load_scene(scene, self._settings)), self._settings)

    def get_scene(self, scene_id: str) -> Board:
        """Open a stored scene."""
        return Board(self._backend.scenes, self._backend.scenes.get(scene_id), self._settings)

    def list_scenes(self) -> list[SceneSummary]:
        """All stored scenes, the newest first."""
        page = self._backend.scenes.page(None, _PAGE)
        found = list(page.scenes)
        while page.next is not None:
            page = self._backend.scenes.page(page.next, _PAGE)
            found += page.scenes
        return found

    def close(self) -> None:
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
