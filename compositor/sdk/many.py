"""`render_many`: small scenes are taken a few ahead, and laid out together."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from compositor.assets.local import is_asset_id, is_url
from compositor.assets.source import Source
from compositor.backend import Backend, Checked
from compositor.inputs import SceneInput, load_scene
from compositor.messages.queries import Canvas
from compositor.scene.document import Scene
from compositor.scene.files import map_files
from compositor.scene.parse import parse_scene
from compositor.scene.patch import as_data
from compositor.scene.tree import every_layer
from compositor.scene.values import FileLike
from compositor.settings import Settings
from compositor.templates.template import instance_of

T = TypeVar("T")

# So what is held ahead is no more than one scene of a common size.
_LAYERS_AHEAD = 100


def draw_many(
    backend: Backend,
    scenes: Iterable[SceneInput],
    settings: Settings,
    query: Canvas,
    pictures: Callable[[list[Checked]], list[Callable[[], T]]],
) -> Iterator[T]:
    for chunk in _chunks(_as_it_is_now(backend, scene, settings, query) for scene in scenes):
        for draw in pictures(chunk):
            yield draw()


def _chunks(scenes: Iterator[Checked]) -> Iterator[list[Checked]]:
    """An error comes only after the scenes that came before it."""
    chunk, layers = list[Checked](), 0
    try:
        for checked in scenes:
            chunk.append(checked)
            layers += len(every_layer(checked.scene.layers)) or 1
            if layers >= _LAYERS_AHEAD:
                yield chunk
                chunk, layers = [], 0
    except Exception:
        yield chunk
        raise
    yield chunk


def _as_it_is_now(backend: Backend, scene: SceneInput, settings: Settings, query: Canvas) -> Checked:
    """An iterator may change the same dict, array or file to make its next scene."""
    given = load_scene(scene, settings)
    parsed = parse_scene(as_data(given) if isinstance(given, Scene) else given, settings)
    return pinned(backend, instance_of(parsed, settings, query))


def pinned(backend: Backend, scene: Scene) -> Checked:
    """With its local files as they are now, so that they are looked up once."""
    files: dict[str, Source] = {}

    def pin(file: FileLike) -> FileLike:
        if is_asset_id(file) or is_url(file):
            return file
        source = backend.assets.source(file.copy() if isinstance(file, np.ndarray) else file)
        return files.setdefault(source.id, source).id

    return Checked(map_files(scene, pin), files)
