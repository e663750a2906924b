"""Scenes from what people hand over: a scene file, or images to stack."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from compositor.local import is_asset_id, read_file
from compositor.scene.files import map_files
from compositor.scene.naming import id_from_name
from compositor.scene.parse import SceneLike, read_json
from compositor.scene.values import FileLike
from compositor.settings import Settings

SceneInput = SceneLike | str | os.PathLike[str]


def load_scene(scene: SceneInput, settings: Settings) -> SceneLike:
    """Read it if it is a path: a `.json` scene whose files lie relative to it, or else one image."""
    if not isinstance(scene, str | os.PathLike):
        return scene
    path = Path(scene)
    if path.suffix.lower() != ".json":
        return stack([(path.name, path)])

    def beside(file: FileLike) -> FileLike:
        return (
            path.parent / file
            if isinstance(file, str) and not is_asset_id(file) and "://" not in file
            else file
        )

    return map_files(read_json(read_file(path, settings.max_scene_bytes), settings), beside)


def stack(named_images: Iterable[tuple[str, FileLike]]) -> dict[str, Any]:
    """A scene of these images, the first at the back."""
    layers: dict[str, FileLike] = {}
    for name, image in named_images:
        layers[id_from_name(name, layers)] = image
    return {"layers": [{"id": name, "image": image} for name, image in layers.items()]}
