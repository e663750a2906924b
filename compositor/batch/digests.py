"""Fixes one version of each file that a picture is made from, and hashes it all for the picture's receipt."""

from collections.abc import Hashable
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from pydantic_core import to_json
from xxhash import xxh3_128_hexdigest

from compositor.assets.local import is_asset_id
from compositor.assets.source import Resolver, Source
from compositor.backend import AssetBackend, Checked
from compositor.batch.tasks import Recipe
from compositor.scene.document import Layer, Scene
from compositor.scene.files import map_files
from compositor.scene.tree import with_children
from compositor.scene.values import FileLike
from compositor.templates.template import Template


class _Pinned(NamedTuple):
    layer: Layer
    """It names its files by id."""
    digest: str
    files: dict[str, Source]


class Digests:
    """Threads may share one."""

    def __init__(self, recipe: Recipe, template: Template, assets: AssetBackend) -> None:
        self._assets, self._template_files, options = assets, recipe.files, recipe.options
        self._shared_layers = [layer for size in options.sizes for layer in template.at(size).layers]
        self._template_layers: dict[int, _Pinned | None] = dict.fromkeys(map(id, self._shared_layers))
        labels: tuple[object, ...] | None = (
            (sorted(options.labels), options.label_query, options.classes) if options.labels else None
        )
        if labels and options.keypoint_names:  # A row that has any other fails.
            labels += (sorted(options.keypoint_names),)
        view = options.given_view.model_dump(exclude_unset=True)
        profile = recipe.profile and xxh3_128_hexdigest(recipe.profile)
        self._shared = to_json([version("compositor"), view, options.quality, profile, labels, options.check])

    def of(self, scene: Scene, resolve: Resolver) -> tuple[Checked, str]:
        """An instance with its files at hand, and its hash."""
        found: dict[Hashable, Source] = {}

        def once(file: FileLike) -> Source:
            if (key := file if isinstance(file, str | Path) else id(file)) not in found:
                found[key] = self._template_files.get(key) or resolve(file)
            return found[key]

        pinned = [self._template_layers.get(id(layer)) or self._pin(layer, once) for layer in scene.layers]
        files = {name: source for each in pinned for name, source in each.files.items()}
        canvas = scene.model_dump_json(exclude={"layers"}, exclude_defaults=True)
        digest = xxh3_128_hexdigest(self._shared + to_json([canvas, [each.digest for each in pinned]]))
        return Checked(with_children(scene, [], [each.layer for each in pinned]), files), digest

    def _pin(self, layer: Layer, resolve: Resolver) -> _Pinned:
        files: dict[str, Source] = {}
        with_kept, resolve = self._assets.with_kept(layer, resolve)

        def to_id(file: FileLike) -> FileLike:
            if is_asset_id(file) and file not in self._template_files and with_kept is layer:
                return file
            source = resolve(file)
            return files.setdefault(source.id, source).id

        by_id = map_files(with_kept, to_id)
        pinned = _Pinned(by_id, xxh3_128_hexdigest(by_id.model_dump_json(exclude_unset=True).encode()), files)
        if id(layer) in self._template_layers:
            self._template_layers[id(layer)] = pinned
        return pinned
