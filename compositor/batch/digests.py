"""Hashes all that a picture is made from, the content of its files too, so that a later run knows what has changed."""

from collections.abc import Hashable
from importlib.metadata import version
from pathlib import Path
from threading import Lock

from cachetools import LRUCache
from pydantic_core import to_json
from xxhash import xxh3_128_hexdigest

from compositor.assets.local import LocalFiles, is_asset_id
from compositor.batch.jobs import Recipe
from compositor.scene.document import Layer, Scene
from compositor.scene.files import Change, map_files
from compositor.scene.tree import with_children
from compositor.scene.values import FileLike


class Digests:
    """Threads may share one."""

    def __init__(self, recipe: Recipe, fetched: Change) -> None:
        self._fetched, self._files = fetched, LocalFiles(recipe.settings.max_upload_bytes)
        self._template: dict[int, tuple[Layer, str] | None] = dict.fromkeys(map(id, recipe.scene.layers))
        """What has become of the template's own layers, by their identity."""
        self._recent, self._lock = LRUCache[Hashable, Layer](1024), Lock()
        labels = (sorted(recipe.labels), recipe.label_query, recipe.classes) if recipe.labels else None
        canvas = recipe.scene.model_dump(exclude={"layers"})
        view = recipe.view.model_dump(exclude_unset=True)
        profile = recipe.profile and xxh3_128_hexdigest(recipe.profile)
        self._shared = to_json([version("compositor"), canvas, view, recipe.quality, profile, labels])

    def of(self, scene: Scene, size: tuple[int, int] | None) -> tuple[Scene, str]:
        """The scene with its URLs fetched, and its hash.

        A layer that equals a recent one becomes that very object, by which the engine knows it to be unchanged.
        """
        layers = list(map(self._of_layer, scene.layers))
        digest = xxh3_128_hexdigest(self._shared + to_json([size, [digest for _, digest in layers]]))
        return with_children(scene, [], [layer for layer, _ in layers]), digest

    def _of_layer(self, layer: Layer) -> tuple[Layer, str]:
        if known := self._template.get(id(layer)):
            return known
        files: list[FileLike] = []
        contents: list[object] = []

        def fetch(file: FileLike) -> FileLike:
            files.append(file := self._fetched(file))
            contents.append(file if is_asset_id(file) else self._files(file).id)
            return file

        fetched, ids = map_files(layer, fetch), iter(contents)
        by_content = map_files(layer, lambda _: str(next(ids))) if contents else layer
        digest = xxh3_128_hexdigest(by_content.model_dump_json(exclude_unset=True).encode())
        if id(layer) in self._template:
            self._template[id(layer)] = fetched, digest
        elif all(isinstance(file, str | Path) for file in files):
            with self._lock:
                fetched = self._recent.setdefault((digest, *map(str, files)), fetched)
        return fetched, digest
