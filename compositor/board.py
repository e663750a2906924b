"""A handle on a stored scene."""

from typing import Any, Unpack

from compositor.backend import SceneBackend
from compositor.frame import Frame
from compositor.inputs import SceneInput, load_scene
from compositor.options import PickOptions, ViewOptions, to_query, to_view
from compositor.queries import Hit, Layout
from compositor.records import Expected, Raised, Saved
from compositor.scene.document import Layer, Scene
from compositor.scene.order import Move
from compositor.scene.patch import Overrides, Patch, as_patch, plain
from compositor.settings import Settings


class Board:
    """Each edit is stored at once, on top of the latest revision, whoever made that.

    With `if_revision`, an edit raises `StaleRevision` instead unless the scene is still at that revision.
    """

    def __init__(self, scenes: SceneBackend, saved: Saved, settings: Settings) -> None:
        self._scenes = scenes
        self._saved = saved
        self._settings = settings

    @property
    def id(self) -> str:
        return self._saved.id

    @property
    def revision(self) -> int:
        """As of this handle's last edit or `refresh`."""
        return self._saved.revision

    @property
    def scene(self) -> Scene:
        """A copy of that revision. Changing it stores nothing until it is passed to `replace`."""
        return Scene.model_validate_json(self._saved.document)

    def refresh(self) -> None:
        """Catch up with edits made elsewhere."""
        self._saved = self._scenes.get(self.id)

    def add(
        self,
        layer: Layer | Patch | None = None,
        /,
        *,
        parent: str | None = None,
        if_revision: int | None = None,
        **fields: Any,
    ) -> str:
        """Add a layer to the scene or the group `parent`, in front unless it has a depth. Returns its id."""
        given = {**plain(layer or {}), **plain(fields)}
        self._saved, layer_id = self._scenes.add_layer(self.id, given, parent, _only(if_revision))
        return layer_id

    def update(self, layer_id: str, /, *, if_revision: int | None = None, **fields: Any) -> None:
        """Change fields. None restores a default, and a dict is merged into the old value."""
        self._saved = self._scenes.update_layer(self.id, layer_id, as_patch(fields), _only(if_revision))

    def remove(self, layer_id: str, *, if_revision: int | None = None) -> None:
        """Remove a layer, or a group with its children."""
        self._saved = self._scenes.remove_layer(self.id, layer_id, _only(if_revision))

    def move(self, layer_id: str, to: Move, *, if_revision: int | None = None) -> None:
        """To the `front` or the `back`, or one sibling `forward` or `backward`."""
        self._saved = self._scenes.move_layer(self.id, layer_id, to, _only(if_revision))

    def replace(self, scene: SceneInput, *, if_revision: int | None = None) -> None:
        """Store another scene under the same id."""
        self._saved = self._scenes.replace(self.id, load_scene(scene, self._settings), _only(if_revision))

    def delete(self, *, if_revision: int | None = None) -> None:
        """Delete the scene. Its assets stay."""
        self._scenes.delete(self.id, _only(if_revision))

    def render(self, overrides: Overrides | None = None, **view: Unpack[ViewOptions]) -> Frame:
        """Draw the latest revision. `overrides` change fields by layer id, for this picture only."""
        patches = {layer_id: as_patch(fields) for layer_id, fields in (overrides or {}).items()}
        return self._scenes.render(self.id, to_view(view), patches)

    def pick(self, x: float, y: float, **options: Unpack[PickOptions]) -> Hit | None:
        """The layer that is seen at a point."""
        return self._scenes.pick(self.id, to_query(x, y, options)).hit

    def pick_all(self, x: float, y: float, **options: Unpack[PickOptions]) -> list[Hit]:
        """Every layer at a point, nearest first."""
        return self._scenes.pick(self.id, to_query(x, y, options, every_hit=True)).stack or []

    def pick_to_front(
        self, x: float, y: float, *, if_revision: int | None = None, **options: Unpack[PickOptions]
    ) -> Raised:
        """Bring the layer that is seen at a point to the front, in one step."""
        raised = self._scenes.pick_to_front(self.id, to_query(x, y, options), _only(if_revision))
        if raised.revision != self.revision:
            self.refresh()
        return raised

    def layout(self) -> Layout:
        """Each layer's corners on the canvas, and its number in the id map."""
        return self._scenes.layout(self.id)

    def __repr__(self) -> str:
        return f"<Board {self.id} at revision {self.revision}>"


def _only(revision: int | None) -> Expected:
    return None if revision is None else (revision,)
