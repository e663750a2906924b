"""Draws one job and writes its file."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from copy import copy
from functools import lru_cache
from importlib.metadata import version
from itertools import count
from pathlib import Path
from threading import Lock

from cachetools import LRUCache
from pydantic_core import to_json
from xxhash import xxh3_128_hexdigest

from compositor.assets.local import LocalFiles, is_asset_id, is_url
from compositor.batch.jobs import Drawn, Failure, Job, Kept, Outcome, Receipt, Recipe
from compositor.encode import format_of
from compositor.errors import INPUT_ERRORS, InvalidInput
from compositor.labels.formats import annotations_of, numbered
from compositor.scene.document import Layer, Scene
from compositor.scene.edits import apply_overrides
from compositor.scene.files import map_files, map_overrides
from compositor.scene.tree import with_children
from compositor.scene.values import FileLike
from compositor.sdk.backend import Backend
from compositor.sdk.queries import Encoding
from compositor.sdk.records import Checked
from compositor.util.bands import CORES, occupying
from compositor.util.disk import write_whole
from compositor.util.overlap import overlapped

THREADS = min(CORES + 1, 8)
_DOWNLOADS = 16


class Worker:
    """Threads may share one."""

    def __init__(self, backend: Backend, recipe: Recipe) -> None:
        self._backend = backend
        self._recipe = recipe
        self._token = object()
        self._uses = lru_cache(1024)(lambda _: count())
        self._alike, self._sharing = LRUCache[Hashable, Layer](1024), Lock()
        self._files = LocalFiles(recipe.settings.max_upload_bytes)
        self._downloads = ThreadPoolExecutor(_DOWNLOADS, "compositor-download")
        # So a row's sizes, and the rows around it, get the same file.
        self._download = lru_cache(4 * _DOWNLOADS)(self._start_download)
        self._template: dict[int, tuple[Layer, str] | None] = dict.fromkeys(map(id, recipe.scene.layers))
        """What `_settled` has made of the template's own layers, by their identity."""
        labels = (sorted(recipe.labels), recipe.label_query, recipe.classes) if recipe.labels else None
        canvas = recipe.scene.model_dump(exclude={"layers"})
        view = recipe.view.model_dump(exclude_unset=True)
        profile = recipe.profile and xxh3_128_hexdigest(recipe.profile)
        self._shared = to_json([version("compositor"), canvas, view, recipe.quality, profile, labels])

    @occupying()
    def __call__(self, job: Job) -> Outcome:
        try:
            scene = apply_overrides(self._recipe.scene, job.overrides, self._recipe.settings)
            settled = list(map(self._settled, scene.layers))
            made_from = xxh3_128_hexdigest(
                self._shared + to_json([job.size, [digest for _, digest in settled]])
            )
            path = self._recipe.folder / job.file_name
            if job.earlier and job.earlier.recipe == made_from and job.earlier.content == _content_of(path):
                return Kept(job.row, job.file_name)
            data, annotations = self._draw(with_children(scene, [], [layer for layer, _ in settled]), job)
        except INPUT_ERRORS as error:
            # Its traceback would keep the row's pictures alive until the batch ends.
            return Failure(job.row, copy(error), job.file_name)
        write_whole(path, [data])
        return Drawn(job.row, job.file_name, Receipt(made_from, xxh3_128_hexdigest(data)), annotations)

    def fetching_ahead(self, jobs: Iterable[Job]) -> Iterator[Job]:
        """The same jobs. Those that name URLs are held back a little, while their downloads run."""
        held: deque[Job] = deque()
        urls: list[object] = []

        def start(file: FileLike) -> FileLike:
            if is_url(file):
                urls.append(self._download(str(file)))
            return file

        for job in jobs:
            urls.clear()
            map_overrides(job.overrides, start)
            held.append(job)
            while len(held) > (_DOWNLOADS if urls else 0):
                yield held.popleft()
        yield from held

    def with_downloads(self, job: Job) -> Job:
        """For another process, which need not fetch them again."""
        return job._replace(overrides=map_overrides(job.overrides, self._fetched))

    def close(self) -> None:
        self._downloads.shutdown(wait=False, cancel_futures=True)

    def _draw(self, scene: Scene, job: Job) -> tuple[bytes, bytes | None]:
        recipe, annotations, canvas = self._recipe, None, {"size": job.size}
        view, format = recipe.view.model_copy(update=canvas), format_of(job.file_name)
        if view.animates(scene, format):
            if recipe.labels or recipe.profile:
                raise InvalidInput(
                    "an animation has no labels or profile: give a `time` for a still", field="format"
                )
            encoding = Encoding(format=format, quality=recipe.quality)
            return b"".join(self._backend.output(Checked(scene), view, encoding)), None
        if recipe.labels:
            frame, labels = self._backend.render_labelled(
                Checked(scene), recipe.label_query.model_copy(update=canvas)
            )
            numbered(recipe.classes, labels.names)
            annotations = to_json(annotations_of(labels, recipe.labels))
        else:
            frame = self._backend.render(Checked(scene), view, series=self._series_of(scene))
        return frame.encode(format, recipe.quality, recipe.profile), annotations

    def _series_of(self, scene: Scene) -> Hashable:
        """Pictures on the same backdrop are likely to differ only in parts. The first may stay the only one."""
        backdrop = scene.layers[0].image if scene.layers else None
        name = backdrop if isinstance(backdrop, str | Path) else None
        return (self._token, name) if next(self._uses(name)) else None

    def _settled(self, layer: Layer) -> tuple[Layer, str]:
        """With its URLs fetched; and a hash of it that covers the content of its files."""
        if known := self._template.get(id(layer)):
            return known
        names: list[FileLike] = []
        contents: list[object] = []

        def fetched(file: FileLike) -> FileLike:
            names.append(file := self._fetched(file))
            contents.append(file if is_asset_id(file) else self._files(file).id)
            return file

        settled = map_files(layer, fetched)
        ids = iter(contents)
        named = map_files(layer, lambda _: str(next(ids))) if contents else layer
        digest = xxh3_128_hexdigest(named.model_dump_json(exclude_unset=True).encode())
        if id(layer) in self._template:
            self._template[id(layer)] = settled, digest
        elif all(isinstance(name, str | Path) for name in names):
            # The engine takes a layer to be unchanged only if it is the same object.
            with self._sharing:
                settled = self._alike.setdefault((digest, *map(str, names)), settled)
        return settled, digest

    def _fetched(self, file: FileLike) -> FileLike:
        if not is_url(file):
            return file
        download = self._download(str(file))
        if error := download.exception():
            raise copy(error)  # Other rows may get the same one, and each adds its layer.
        return download.result()

    def _start_download(self, url: str) -> Future[FileLike]:
        return self._downloads.submit(self._backend.assets.fetch, url)


def on_threads(backend: Backend, recipe: Recipe, jobs: Iterable[Job]) -> Iterator[Outcome]:
    """The usual `Executor` of a client, once it is given a backend."""
    with closing(Worker(backend, recipe)) as worker:
        yield from overlapped(worker, worker.fetching_ahead(jobs), THREADS)


def _content_of(path: Path) -> str | None:
    try:
        return xxh3_128_hexdigest(path.read_bytes())
    except FileNotFoundError:
        return None
