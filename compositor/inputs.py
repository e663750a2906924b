"""Scenes from what people hand over: a scene file, a layered file, or images to stack."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from compositor.assets.local import is_path, read_file
from compositor.layered import import_file, is_layered
from compositor.scene.document import Scene
from compositor.scene.files import map_files
from compositor.scene.naming import id_from_name
from compositor.scene.parse import SceneLike, read_json
from compositor.scene.values import FileLike
from compositor.settings import Settings

SceneInput = SceneLike | str | os.PathLike[str]

_LAYERED = (".psd", ".psb", ".psdt", ".ora", ".zip")


def load_scene(scene: SceneInput, settings: Settings) -> SceneLike:
    """Read it if it is a layered file or the path of a `.json` scene or an image."""
    if isinstance(scene, (dict, Scene)):
        return scene
    if (data := layered_data(scene, settings)) is not None:
        return import_file(data, settings).scene
    if not isinstance(scene, str | os.PathLike):
        return scene
    if isinstance(scene, str) and re.fullmatch(r"\s*\{.*\}\s*", scene, re.DOTALL):
        return scene.encode()
    path = Path(scene)
    if path.suffix.lower() != ".json":
        return stack([(path.name, scene if isinstance(scene, str) else path)])  # A Path would mangle a URL.

    def beside(file: FileLike) -> FileLike:
        return path.parent / file if isinstance(file, str) and is_path(file) else file

    return map_files(read_json(read_file(os.fspath(scene), settings.max_scene_bytes), settings), beside)


def layered_data(scene: SceneInput, settings: Settings) -> bytes | None:
    """The content of a layered file, if that is what it is."""
    if isinstance(scene, bytes):
        return scene if is_layered(scene) else None
    if isinstance(scene, str | os.PathLike) and Path(scene).suffix.lower() in _LAYERED:
        return read_file(os.fspath(scene), settings.max_request_bytes)
    return None


def stack(named_images: Iterable[tuple[str, FileLike]]) -> dict[str, Any]:
    """A scene of these images, the first at the back."""
    layers: dict[str, FileLike] = {}
    for name, image in named_images:
        layers[id_from_name(name, layers)] = image
    return {"layers": [{"id": name, "image": image} for name, image in layers.items()]}
