"""A scene and its files in one zip. Unpacked, it is a scene file with its files beside it."""

import json
import posixpath
import re
from collections.abc import Callable
from hashlib import sha256
from typing import Any

from compositor.assets.source import Resolver, Source
from compositor.errors import MissingFile, UnsupportedFile
from compositor.layered.archive import Archive, write_zip
from compositor.layered.draft import Draft
from compositor.layered.location import without_location
from compositor.scene.document import Scene
from compositor.scene.files import map_files
from compositor.scene.parse import read_json
from compositor.scene.upgrades import from_first_format
from compositor.scene.values import FileLike

_SCENE = "scene.json"
# Release 0.1.0 wrote no comment. Its zips differ from those that people make in naming files by their hashes.
_COMMENT = b"Compositor scene, format 2"
_EXPORTED = re.compile(r"scene\.json|assets/[0-9a-f]{64}\.[\w-]+")


def read_bundle(archive: Archive, draft: Draft) -> dict[str, Any]:
    # Zipping a folder puts the folder's name before every file's.
    found = [name for name in archive.names if posixpath.basename(name) == _SCENE]
    if not found:
        raise UnsupportedFile(f"the zip is neither OpenRaster nor a scene: it has no stack.xml or {_SCENE}")
    scene_name = min(found, key=len)

    def unpacked(file: FileLike) -> bytes:
        name = posixpath.normpath(posixpath.join(posixpath.dirname(scene_name), str(file)))
        if name not in archive.names:
            raise MissingFile(f"the zip has no file named {name[:200]!r}")
        return archive.read(name)

    document = read_json(archive.read(scene_name, "max_scene_bytes"), archive.settings)
    _check_layers(document, draft)
    if not archive.comment and all(map(_EXPORTED.fullmatch, archive.names)):
        document = json.loads(from_first_format(json.dumps(document)))
    return map_files(document, unpacked)


def _check_layers(document: dict[str, Any], draft: Draft) -> None:
    """Before the document is walked for its files. It is validated only after that."""
    level, count = [document], 0
    while level:
        lists = [each["layers"] for each in level if type(each) is dict and type(each.get("layers")) is list]
        draft.check_layers(count := count + sum(map(len, lists)))
        level = [layer for layers in lists for layer in layers]


def write_bundle(scene: Scene, resolve: Resolver, media_type_of: Callable[[Source], str]) -> bytes:
    names: dict[str, str] = {}
    files: dict[str, bytes] = {}

    def packed(file: FileLike) -> str:
        source = resolve(file)
        if source.id not in names:
            media_type = media_type_of(source)
            data = without_location(source.read(), media_type)
            suffix = (
                media_type.partition("/")[2]
                .removeprefix("x-")
                .removesuffix("+xml")
                .replace("quicktime", "mov")
            )
            names[source.id] = f"assets/{sha256(data).hexdigest()}.{suffix}"
            files[names[source.id]] = data
        return names[source.id]

    document = map_files(scene, packed).model_dump_json(exclude_unset=True)
    return write_zip({_SCENE: document.encode(), **files}, _COMMENT)
