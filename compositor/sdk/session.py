"""The methods that `Compositor` and the clients share."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self, Unpack, overload

from compositor.backend import Backend, Checked, JobBackend
from compositor.batch.run import BatchOptions, run_batch
from compositor.batch.sources import RowsInput
from compositor.batch.tasks import Outcome, Recipe, Report, Task
from compositor.batch.worker import on_threads
from compositor.frame import Frame
from compositor.inputs import SceneInput, load_scene
from compositor.labels import Labels
from compositor.messages.findings import Finding
from compositor.messages.jobs import JobStatus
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
from compositor.messages.queries import Canvas, Hit, LabelQuery, Layout, LayoutQuery, View
from compositor.messages.records import Asset, Progress, SceneSummary
from compositor.scene.document import Scene
from compositor.scene.explain import validated
from compositor.scene.parse import parse_scene
from compositor.scene.values import FileLike
from compositor.sdk.animation import draw_frames, instance_at, instance_in, write_animation
from compositor.sdk.board import Board
from compositor.sdk.job import Job
from compositor.sdk.many import draw_many
from compositor.sdk.origin import with_origin
from compositor.settings import Settings
from compositor.templates.variables import data_schema
from compositor.util.disk import write_whole

_PAGE = 200


class Session:
    """A scene is a `Scene`, a dict, JSON bytes or the path of a scene file or a layered file.

    Threads may share a session.
    """

    def __init__(
        self, backend: Backend, jobs: Callable[[], JobBackend], settings: Settings, address: str = ""
    ) -> None:
        self._backend = backend
        self._jobs = jobs
        self._settings = settings
        self._address = address

    def render(self, scene: SceneInput, **view: Unpack[ViewOptions]) -> Frame:
        """Draw a scene, and store nothing."""
        frame = self._backend.render(loaded := load_scene(scene, self._settings), to_view(view))
        return with_origin(
            frame,
            self._backend,
            lambda: instance_at(parse_scene(loaded, self._settings), self._settings, view),
        )

    @overload
    def render_many(
        self, scenes: Iterable[SceneInput], labels: Literal[False] = False, **view: Unpack[ViewOptions]
    ) -> Iterator[Frame]: ...
    @overload
    def render_many(
        self, scenes: Iterable[SceneInput], labels: Literal[True], **options: Unpack[LabelOptions]
    ) -> Iterator[tuple[Frame, Labels]]: ...
    def render_many(
        self, scenes: Iterable[SceneInput], labels: bool = False, **options: Any
    ) -> Iterator[Any]:
        """What `render` gives for each scene, in order; or with `labels`, what `render_labelled` gives."""
        if isinstance(scenes, Scene | Mapping | bytes | str | os.PathLike):
            raise TypeError("give a list or an iterator of scenes, or use render for one")
        backend = self._backend
        pictures: Callable[[list[Checked]], list[Any]]
        query: Canvas
        if labels:
            query = validated(LabelQuery, options)
            pictures = partial(backend.labelled_pictures, query=query.settled(), with_depth=True)
        else:
            query = validated(View, options)
            pictures = partial(backend.pictures, view=query.settled())
        return draw_many(backend, scenes, self._settings, query, pictures)

    def animate(
        self,
        scene: SceneInput,
        path: str | os.PathLike[str],
        *,
        quality: int | None = None,
        progress: Progress | None = None,
        **view: Unpack[FrameOptions],
    ) -> None:
        """Write a GIF, WebP, AVIF, MP4 or WebM, or numbered stills for a name such as `frame.####.png`.

        `progress` is told how many frames are done, and of how many.
        """
        write_animation(
            self._backend, *instance_in(self._parsed(scene), self._settings, view), path, quality, progress
        )

    def frames(self, scene: SceneInput, **view: Unpack[FrameOptions]) -> Iterator[Frame]:
        """The frames of its animation, each drawn as it is taken."""
        return draw_frames(self._backend, *instance_in(self._parsed(scene), self._settings, view))

    def pick(self, scene: SceneInput, x: float, y: float, **options: Unpack[PickOptions]) -> Hit | None:
        """The layer that is seen at a point."""
        return self._backend.pick(load_scene(scene, self._settings), to_query(x, y, options)).hit

    def pick_all(self, scene: SceneInput, x: float, y: float, **options: Unpack[PickOptions]) -> list[Hit]:
        """Every layer at a point, nearest first."""
        query = to_query(x, y, options, every_hit=True)
        return self._backend.pick(load_scene(scene, self._settings), query).stack or []

    def layout(self, scene: SceneInput, **options: Unpack[LayoutOptions]) -> Layout:
        """Each layer's corners on the canvas, and its number in the id map."""
        return self._backend.layout(load_scene(scene, self._settings), validated(LayoutQuery, options))

    def check(self, scene: SceneInput, **options: Unpack[LayoutOptions]) -> list[Finding]:
        """What looks wrong in its picture, such as a text that is cut short, covered or hard to read."""
        return self._backend.findings(load_scene(scene, self._settings), validated(LayoutQuery, options))

    def data_schema(self, scene: SceneInput) -> dict[str, Any]:
        """The JSON Schema of the `data` that it takes."""
        return data_schema(self._parsed(scene))

    def labels(self, scene: SceneInput, **options: Unpack[LabelOptions]) -> Labels:
        """The masks and boxes of the layers that have a `label`."""
        return self._backend.labels(load_scene(scene, self._settings), validated(LabelQuery, options))

    def render_labelled(self, scene: SceneInput, **options: Unpack[LabelOptions]) -> tuple[Frame, Labels]:
        """The picture and its labels."""
        query = validated(LabelQuery, options)
        return self._backend.render_labelled(load_scene(scene, self._settings), query)

    def batch(
        self, scene: SceneInput, rows: RowsInput, out: str | os.PathLike[str], **options: Unpack[BatchOptions]
    ) -> Report:
        """Draw a picture into the folder `out` for each row, or keep it if it is there already.

        `rows` is a table, a folder of images, or dicts. Bad rows are skipped, and listed in `failures`.
        """
        return run_batch(self._backend, self._run_tasks, self._settings, scene, rows, Path(out), options)

    def export(
        self, scene: SceneInput, path: str | os.PathLike[str], **canvas: Unpack[CanvasOptions]
    ) -> None:
        """Write OpenRaster (`.ora`), or the scene and its files (`.zip`)."""
        query = to_export_query(path, canvas)
        write_whole(Path(path).resolve(), [self._backend.export(load_scene(scene, self._settings), query)])

    def upload(self, file: FileLike) -> Asset:
        """Check an image, map or font, and make its id usable in scenes."""
        return self._backend.assets.upload(file)

    def download(self, asset_id: str) -> bytes:
        """An asset's bytes, as they were uploaded."""
        return self._backend.assets.download(asset_id)

    def delete_asset(self, asset_id: str) -> None:
        """Raises `Conflict` while a stored scene or a link uses it."""
        self._backend.assets.delete(asset_id)

    def create_scene(self, scene: SceneInput, name: str | None = None) -> Board:
        """Store a scene with its files."""
        saved = self._backend.scenes.create(load_scene(scene, self._settings), name)
        return Board(self._backend, self._jobs, saved, self._settings, self._address)

    def get_scene(self, scene_id: str, revision: int | None = None) -> Board:
        """Open a stored scene. With `revision`, the board draws that one until its first edit or `refresh`."""
        saved = self._backend.scenes.get(scene_id, to_revision(revision))
        return Board(self._backend, self._jobs, saved, self._settings, self._address, revision)

    def list_scenes(self, search: str | None = None) -> list[SceneSummary]:
        """The stored scenes, the newest first. With `search`, those whose name holds all its words."""
        page = self._backend.scenes.page(None, _PAGE, search)
        found = list(page.scenes)
        while page.next is not None:
            page = self._backend.scenes.page(page.next, _PAGE, search)
            found += page.scenes
        return found

    def get_job(self, job_id: str) -> Job:
        """Open a job that `Board.submit` has made, here or elsewhere."""
        return Job(self._jobs(), self._jobs().status(job_id, 0).id)

    def list_jobs(self) -> list[JobStatus]:
        """The newest first, each with its first failures and findings."""
        found = list((page := self._jobs().page(None, _PAGE)).jobs)
        while page.next is not None:
            found += (page := self._jobs().page(page.next, _PAGE)).jobs
        return found

    def revoke_links(self) -> None:
        """Replace the secret that signs links, which ends all those made so far."""
        self._backend.scenes.revoke_links()

    def close(self) -> None:
        self._backend.close()

    def _parsed(self, scene: SceneInput) -> Scene:
        return parse_scene(load_scene(scene, self._settings), self._settings)

    def _run_tasks(self, recipe: Recipe, tasks: Iterable[Task]) -> Iterable[Sequence[Outcome]]:
        return on_threads(self._backend, recipe, tasks)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
