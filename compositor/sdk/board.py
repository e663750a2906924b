"""A handle on a stored scene."""

import os
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Unpack

from compositor.backend import Backend, JobBackend
from compositor.batch.options import PictureOptions
from compositor.batch.sources import RowsInput
from compositor.encode.formats import Format
from compositor.frame import Frame
from compositor.inputs import SceneInput, load_scene
from compositor.labels import Labels
from compositor.messages.findings import Finding, findings_from
from compositor.messages.links import LinkRequest
from compositor.messages.options import (
    CanvasOptions,
    FrameOptions,
    LabelOptions,
    LayoutOptions,
    PickOptions,
    ViewOptions,
    to_export_query,
    to_query,
    to_revision,
    to_view,
)
from compositor.messages.problems import PROBLEM_SUFFIX, Problem
from compositor.messages.queries import Encoding, Hit, LabelQuery, Layout, LayoutQuery, NamedVariant, View
from compositor.messages.records import Expected, Progress, Raised, Restore, Revision, Saved
from compositor.scene.document import Layer, Scene
from compositor.scene.explain import validated
from compositor.scene.order import Move
from compositor.scene.patch import Overrides, Patch, as_data, as_patch
from compositor.scene.values import FileLike
from compositor.sdk.animation import draw_frames, instance_at, instance_in, write_animation
from compositor.sdk.job import Job
from compositor.sdk.origin import with_origin
from compositor.sdk.submission import submit
from compositor.settings import Settings
from compositor.templates.variables import data_schema
from compositor.util.disk import write_whole


class Board:
    """Each edit is stored at once, on top of the latest revision, whoever made that.

    With `if_revision`, an edit raises `StaleRevision` instead unless the scene is still at that revision.
    Pictures, picks and exports are of the latest revision, unless `revision` names an earlier one.
    """

    def __init__(
        self,
        backend: Backend,
        jobs: Callable[[], JobBackend],
        saved: Saved,
        settings: Settings,
        address: str,
        opened_at: int | None = None,
    ) -> None:
        self._backend = backend
        self._scenes = backend.scenes
        self._jobs = jobs
        self._saved = saved
        self._settings = settings
        self._address = address
        self._opened_at = opened_at

    @property
    def id(self) -> str:
        return self._saved.id

    @property
    def name(self) -> str | None:
        return self._saved.name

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
        self._move_to(self._scenes.get(self.id, None))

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
        given = {**as_data(layer or {}), **as_data(fields)}
        saved, layer_id = self._scenes.add_layer(self.id, given, parent, _only(if_revision))
        self._move_to(saved)
        return layer_id

    def update(self, layer_id: str, /, *, if_revision: int | None = None, **fields: Any) -> None:
        """Change fields. None restores a default, and a dict is merged into the old value."""
        self._move_to(self._scenes.update_layer(self.id, layer_id, as_patch(fields), _only(if_revision)))

    def remove(self, layer_id: str, *, if_revision: int | None = None) -> None:
        """Remove a layer, or a group with its children."""
        self._move_to(self._scenes.remove_layer(self.id, layer_id, _only(if_revision)))

    def move(self, layer_id: str, to: Move, *, if_revision: int | None = None) -> None:
        """To the `front` or the `back`, or one sibling `forward` or `backward`."""
        self._move_to(self._scenes.move_layer(self.id, layer_id, to, _only(if_revision)))

    def replace(self, scene: SceneInput, *, if_revision: int | None = None) -> None:
        """Store another scene under the same id."""
        self._move_to(self._scenes.replace(self.id, load_scene(scene, self._settings), _only(if_revision)))

    def delete(self, *, if_revision: int | None = None) -> None:
        """Delete the scene. Its assets stay."""
        self._scenes.delete(self.id, _only(if_revision))

    def rename(self, name: str | None, *, if_revision: int | None = None) -> None:
        """The name is no part of the scene, so this makes no revision."""
        self._move_to(self._scenes.rename(self.id, name, _only(if_revision)))

    def revisions(self) -> list[Revision]:
        """Those that are kept, the newest first."""
        return self._scenes.revisions(self.id)

    def restore(self, revision: int, *, if_revision: int | None = None) -> None:
        """Store an earlier revision again, as a new one."""
        self._move_to(
            self._scenes.restore(
                self.id, validated(Restore, {"revision": revision}).revision, _only(if_revision)
            )
        )

    def render(
        self, overrides: Overrides | None = None, *, revision: int | None = None, **view: Unpack[ViewOptions]
    ) -> Frame:
        """Draw it. `overrides` change fields by layer id, for this picture only."""
        frame = self._scenes.render(
            self.id, self._at(revision), to_view(view), patches := _patches(overrides)
        )
        return with_origin(
            frame, self._backend, lambda: instance_at(self._stored(revision), self._settings, view, patches)
        )

    def animate(
        self,
        path: str | os.PathLike[str],
        overrides: Overrides | None = None,
        *,
        revision: int | None = None,
        quality: int | None = None,
        progress: Progress | None = None,
        **view: Unpack[FrameOptions],
    ) -> None:
        """Write it as a GIF, WebP, AVIF, MP4 or WebM, or as numbered stills."""
        write_animation(self._backend, *self._variant(revision, overrides, view), path, quality, progress)

    def frames(
        self, overrides: Overrides | None = None, *, revision: int | None = None, **view: Unpack[FrameOptions]
    ) -> Iterator[Frame]:
        """The frames of its animation, all of one revision."""
        return draw_frames(self._backend, *self._variant(revision, overrides, view))

    def save_variants(
        self,
        path: str | os.PathLike[str],
        variants: Iterable[Overrides] | Mapping[str, Overrides] = (),
        *,
        rows: Iterable[Mapping[str, Any]] | Mapping[str, Mapping[str, Any]] = (),
        revision: int | None = None,
        format: Format = "png",
        quality: int | None = None,
        profile: FileLike | None = None,
        **view: Unpack[ViewOptions],
    ) -> dict[str, list[Finding]]:
        """Write a zip with a picture for each set of overrides, and for each of the `rows` of values.

        Each is named by its key or its place. It returns the findings that need only the layout, by file name.
        If a picture fails, the others are still saved, and then its error is raised.
        """
        asked = [
            validated(NamedVariant, {"name": name, "overrides": _patches(each)})
            for name, each in _named(variants)
        ]
        asked += (validated(NamedVariant, {"name": name, "data": each}) for name, each in _named(rows))
        encoding = validated(Encoding, {"format": format, "quality": quality, "profile": profile})
        chunks = self._scenes.variants(self.id, self._at(revision), asked, to_view(view), encoding)
        write_whole(Path(path).resolve(), chunks)
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if name.endswith(PROBLEM_SUFFIX):
                    error = Problem.model_validate_json(archive.read(name)).to_error()
                    error.cause += f" ({name.removesuffix(PROBLEM_SUFFIX)})"
                    raise error
            return {each.filename: findings_from(each.comment) for each in archive.infolist() if each.comment}

    def submit(
        self,
        rows: RowsInput,
        *,
        revision: int | None = None,
        webhook: str | None = None,
        **options: Unpack[PictureOptions],
    ) -> Job:
        """Start a batch as a job, which the store keeps with its pictures. Files that the rows name are uploaded."""
        saved, jobs = self._scenes.get(self.id, self._at(revision)), self._jobs()
        return Job(jobs, submit(jobs, self._settings, saved, rows, webhook, options).id)

    def export(
        self, path: str | os.PathLike[str], *, revision: int | None = None, **canvas: Unpack[CanvasOptions]
    ) -> None:
        """Write it as OpenRaster (`.ora`), or with its files (`.zip`)."""
        data = self._scenes.export(self.id, self._at(revision), to_export_query(path, canvas))
        write_whole(Path(path).resolve(), [data])

    def link(
        self,
        overrides: Overrides | None = None,
        *,
        revision: int | None = None,
        follow: bool = False,
        format: Format = "png",
        quality: int | None = None,
        profile: FileLike | None = None,
        expires_in: float | None = None,
        base: str | None = None,
        **view: Unpack[ViewOptions],
    ) -> str:
        """A signed URL at which anyone can get this variant. Later edits show in it only with `follow`.

        `expires_in` is in seconds. `base` is the service's public address, by default the client's.
        """
        fields = {
            "overrides": _patches(overrides),
            "revision": revision if follow else self._at(revision),
            "follow": follow,
            "format": format,
            "quality": quality,
            "profile": profile,
            "expires_in": expires_in,
        }
        path = self._scenes.link(self.id, validated(LinkRequest, fields | view))
        return (base or self._address).rstrip("/") + path

    def labels(self, *, revision: int | None = None, **options: Unpack[LabelOptions]) -> Labels:
        """The masks and boxes of the layers that have a `label`."""
        return self._scenes.labels(self.id, self._at(revision), validated(LabelQuery, options))

    def pick(
        self, x: float, y: float, *, revision: int | None = None, **options: Unpack[PickOptions]
    ) -> Hit | None:
        """The layer that is seen at a point."""
        return self._scenes.pick(self.id, self._at(revision), to_query(x, y, options)).hit

    def pick_all(
        self, x: float, y: float, *, revision: int | None = None, **options: Unpack[PickOptions]
    ) -> list[Hit]:
        """Every layer at a point, nearest first."""
        query = to_query(x, y, options, every_hit=True)
        return self._scenes.pick(self.id, self._at(revision), query).stack or []

    def pick_to_front(
        self, x: float, y: float, *, if_revision: int | None = None, **options: Unpack[PickOptions]
    ) -> Raised:
        """Bring the layer that is seen at a point to the front, in one step."""
        raised = self._scenes.pick_to_front(self.id, to_query(x, y, options), _only(if_revision))
        if raised.revision != self.revision:
            self.refresh()
        return raised

    def layout(self, *, revision: int | None = None, **options: Unpack[LayoutOptions]) -> Layout:
        """Each layer's corners on the canvas, and its number in the id map."""
        return self._scenes.layout(self.id, self._at(revision), validated(LayoutQuery, options))

    def check(
        self,
        overrides: Overrides | None = None,
        *,
        revision: int | None = None,
        **options: Unpack[LayoutOptions],
    ) -> list[Finding]:
        """What looks wrong in its picture, or in a variant's."""
        query = validated(LayoutQuery, options)
        return self._scenes.findings(self.id, self._at(revision), query, _patches(overrides))

    def data_schema(self) -> dict[str, Any]:
        """The JSON Schema of the `data` that it takes."""
        return data_schema(self.scene)

    def __repr__(self) -> str:
        return f"<Board {self.id} at revision {self.revision}>"

    def _variant(
        self, revision: int | None, overrides: Overrides | None, view: FrameOptions
    ) -> tuple[Scene, View]:
        return instance_in(self._stored(revision), self._settings, view, _patches(overrides))

    def _stored(self, revision: int | None) -> Scene:
        return Scene.model_validate_json(self._scenes.get(self.id, self._at(revision)).document)

    def _at(self, revision: int | None) -> int | None:
        return to_revision(revision) or self._opened_at

    def _move_to(self, saved: Saved) -> None:
        self._saved, self._opened_at = saved, None


def _named(items: Iterable[Any]) -> Iterable[tuple[str | None, Any]]:
    return items.items() if isinstance(items, Mapping) else ((None, each) for each in items)


def _patches(overrides: Overrides | None) -> Overrides:
    return {layer_id: as_patch(fields) for layer_id, fields in (overrides or {}).items()}


def _only(revision: int | None) -> Expected:
    return None if revision is None else (revision,)
