"""A handle on a stored scene."""

import os
import time
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

from compositor.encode import Format
from compositor.frame import Frame
from compositor.labels import Labels
from compositor.scene.document import Layer, Scene
from compositor.scene.edits import apply_overrides
from compositor.scene.explain import validated
from compositor.scene.order import Move
from compositor.scene.patch import Overrides, Patch, as_patch, plain
from compositor.sdk.backend import SceneBackend
from compositor.sdk.inputs import SceneInput, load_scene
from compositor.sdk.links import Link
from compositor.sdk.options import LabelOptions, PickOptions, ViewOptions, to_export_format, to_query, to_view
from compositor.sdk.problems import PROBLEM_SUFFIX, Problem
from compositor.sdk.queries import Encoding, Hit, LabelQuery, Layout, NamedVariant
from compositor.sdk.records import Expected, Raised, Saved
from compositor.settings import Settings
from compositor.util.disk import write_whole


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
        return self._scenes.render(self.id, to_view(view), _patches(overrides))

    def save_variants(
        self,
        path: str | os.PathLike[str],
        variants: Iterable[Overrides] | Mapping[str, Overrides],
        *,
        format: Format = "png",
        quality: int | None = None,
        **view: Unpack[ViewOptions],
    ) -> None:
        """Write a zip with a picture for each set of overrides, named by its key or its place.

        If a picture fails after the zip has begun, the others are still saved, and then its error is raised.
        """
        named = variants.items() if isinstance(variants, Mapping) else ((None, each) for each in variants)
        asked = [validated(NamedVariant, {"name": name, "overrides": _patches(each)}) for name, each in named]
        encoding = validated(Encoding, {"format": format, "quality": quality})
        write_whole(Path(path).resolve(), self._scenes.variants(self.id, asked, to_view(view), encoding))
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if name.endswith(PROBLEM_SUFFIX):
                    error = Problem.model_validate_json(archive.read(name)).to_error()
                    error.cause += f" ({name.removesuffix(PROBLEM_SUFFIX)})"
                    raise error

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the latest revision as OpenRaster (`.ora`), or with its files (`.zip`)."""
        write_whole(Path(path).resolve(), [self._scenes.export(self.id, to_export_format(Path(path)))])

    def link(
        self,
        overrides: Overrides | None = None,
        *,
        format: Format = "png",
        quality: int | None = None,
        expires_in: float | None = None,
        base: str | None = None,
        **view: Unpack[ViewOptions],
    ) -> str:
        """A signed URL at which anyone can get this variant of the latest revision.

        `expires_in` is in seconds. `base` is the service's public address, by default the client's.
        """
        patches = _patches(overrides)
        apply_overrides(self.scene, patches, self._settings)  # Fail here, not on somebody's page.
        expires = None if expires_in is None else round(time.time() + expires_in)
        fields = {"scene": self.id, "overrides": patches, "quality": quality, "expires": expires}
        return self._scenes.link(validated(Link, fields | view), format, base)

    def labels(self, **options: Unpack[LabelOptions]) -> Labels:
        """The masks and boxes of the layers that have a `label`."""
        return self._scenes.labels(self.id, validated(LabelQuery, options))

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


def _patches(overrides: Overrides | None) -> Overrides:
    return {layer_id: as_patch(fields) for layer_id, fields in (overrides or {}).items()}


def _only(revision: int | None) -> Expected:
    return None if revision is None else (revision,)
