"""The one gate that every scene passes: JSON, a mapping or a `Scene` in, a checked `Scene` out."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NoReturn

from pydantic import ValidationError

from compositor.errors import InvalidInput, LimitExceeded, Mistakes, TooLarge, Unreadable
from compositor.scene.checks import check_layers
from compositor.scene.common import with_common_layers
from compositor.scene.document import Layer, Scene
from compositor.scene.explain import explain
from compositor.scene.files import fields_of
from compositor.scene.naming import default_ids, with_ids
from compositor.settings import Settings

SceneLike = Scene | Mapping[str, Any] | bytes


def parse_scene(scene: SceneLike, settings: Settings, only_to_draw: bool = False) -> Scene:
    """Validate and cross-check a scene, and give every layer an id. The caller's objects stay as they are.

    One that is `only_to_draw` is quicker to make, but cannot be dumped or edited: see common.py.
    """
    if isinstance(scene, bytes):
        scene = read_json(scene, settings)
    if isinstance(scene, Scene):
        layers, ids = _flattened(scene.layers, settings)
        if not all(issubclass(kind, Layer) for kind in set(map(type, layers))):  # Appending is not validated.
            raise InvalidInput("a Scene's lists must hold Layer objects", field="layers")
        if None in ids:
            scene = scene.model_copy(update={"layers": with_ids(scene.layers, iter(default_ids(ids)))})
    else:
        named = _named(scene, settings)
        try:
            scene = _validated(named, settings, only_to_draw)
        except InvalidInput as error:
            _with_the_rest(error, named)
    check_layers(scene)
    return scene


def parse_layer(fields: Mapping[str, Any], settings: Settings) -> Layer:
    """Validate one layer's fields. The checks between fields wait until it is part of a scene."""
    _flattened([fields], settings)
    return _validated({"layers": [fields]}, settings).layers[0]


def read_json(data: bytes, settings: Settings) -> dict[str, Any]:
    """A JSON object, in any of the encodings that JSON has."""
    if len(data) > settings.max_scene_bytes:
        raise TooLarge(f"the JSON is larger than {settings.max_scene_bytes:,} bytes (max_scene_bytes)")
    try:
        document = json.loads(data)
    except UnicodeDecodeError as error:
        if b"\0" in data[:64] and error.encoding == "utf-8":
            raise Unreadable("this is not valid JSON: it is a binary file, such as an image") from None
        raise Unreadable(f"byte {error.start} is not Unicode text: save the JSON as UTF-8") from None
    except ValueError as error:
        raise Unreadable(f"this is not valid JSON: {_json_fault(error)}") from None
    except RecursionError:
        raise LimitExceeded("the JSON is nested too deeply") from None
    if not isinstance(document, dict):
        raise InvalidInput("the JSON must be an object, in { }")
    return document


def _json_fault(error: ValueError) -> str:
    """What came in its place shows the mistake, such as a file's name where curl needs an @ before it."""
    if not isinstance(error, json.JSONDecodeError) or error.doc[: error.pos].strip():
        return str(error)
    start = error.doc[error.pos : error.pos + 40]
    return f"it should begin with {{, not {start!r}" if start else "it is empty"


def _named(document: Mapping[str, Any], settings: Settings) -> Mapping[str, Any]:
    """Layers are named before validation, since a dict is several times quicker to copy than a `Layer`."""
    if not isinstance(document, dict | Mapping):
        raise InvalidInput(f"a scene is a Scene, a dict or JSON bytes, not {type(document).__name__}")
    layers: Any = document.get("layers")
    if None not in (ids := _flattened(layers, settings)[1]):
        return document
    return {**document, "layers": with_ids(layers, iter(default_ids(ids)))}


def _validated(document: Mapping[str, Any], settings: Settings, only_to_draw: bool = False) -> Scene:
    Layer.model_rebuild()  # The scene's validator then reuses it. The other way round, it is built twice.
    if only_to_draw and "data" not in document and "sizes" not in document:
        with suppress(ValidationError):
            return with_common_layers(Scene, document)
    try:
        return Scene.model_validate(document)
    except ValidationError as error:
        layers, ids = _flattened(document.get("layers"), settings)
        raise explain(
            error, Scene, document, dict(zip(map(id, layers), default_ids(ids), strict=True))
        ) from None


def _with_the_rest(found: InvalidInput, document: Mapping[str, Any]) -> NoReturn:
    """The rules between fields are checked too, in what is left without the faulty ones."""
    faulty = {(each.layer, re.split(r"[.\[]", each.field or "")[0]) for each in (found, *found.others)}

    def mended(node: Any) -> Any:
        if not isinstance(node, Mapping):
            return node
        fields = {name: value for name, value in node.items() if (node.get("id"), name) not in faulty}
        if isinstance(fields.get("layers"), list | tuple):
            fields["layers"] = list(map(mended, fields["layers"]))
        return fields

    try:
        check_layers(Scene.model_validate(mended(document)))
    except InvalidInput as more:
        # What is wrong with the same layer, or with a child of a faulty scene, may only follow from the fault.
        blamed, others = {layer for layer, _ in faulty}, [more, *more.others]
        more.others = ()
        if None not in blamed:
            found.others = [*found.others, *(each for each in others if each.layer not in blamed)][
                : Mistakes.MOST - 1
            ]
    except (ValidationError, TypeError):
        pass
    raise found from None


def _flattened(layers: object, settings: Settings) -> tuple[list[Any], list[str | None]]:
    """Layers and their ids in document order, validated or not, refusing too many or too deep on the way."""
    found: list[Any] = []
    ids: list[str | None] = []

    def visit(siblings: object, depth: int) -> None:
        if not isinstance(siblings, list | tuple):
            return
        if depth > settings.max_group_depth:
            limit = settings.max_group_depth
            raise LimitExceeded(f"groups are nested more than {limit} deep (max_group_depth)", field="layers")
        if len(found) + len(siblings) <= settings.max_layers:
            for layer in siblings:
                is_model = hasattr(layer, "model_fields_set")
                fields = layer if type(layer) is dict else vars(layer) if is_model else fields_of(layer)
                found.append(layer)
                ids.append(name if isinstance(name := fields.get("id"), str) else None)
                if (children := fields.get("layers")) is not None:
                    visit(children, depth + 1)
            if len(found) <= settings.max_layers:
                return
        raise LimitExceeded(
            f"there are more than {settings.max_layers:,} layers (max_layers)", field="layers"
        )

    visit(layers, 0)
    return found, ids
