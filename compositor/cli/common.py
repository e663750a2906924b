"""Arguments that several commands share."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

from compositor.errors import InvalidInput

if TYPE_CHECKING:
    from pydantic import BaseModel

    from compositor.inputs import SceneInput

_METAVARS = {
    "size": "WxH|NAME",
    "data": "JSON",
    "time": "SECONDS",
    "region": "X,Y,W,H",
    "format": "FORMAT",
    "profile": "ICC",
    "name": "PATTERN",
    "labels": "coco,yolo",
    "classes": "A,B,…",
    "keypoint_names": "A,B,…",
}


def declare_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="FILE",
        help="a .json, .psd, .psb, .ora or .zip scene; - for one on standard input; or images to stack",
    )
    declare_approximate(parser)


def declare_approximate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--approximate", action="store_true", help="take a layered file even if it uses what is not drawn"
    )


def scene_from(inputs: list[str], approximate: bool) -> "SceneInput":
    from compositor.inputs import layered_data, stack
    from compositor.layered import import_file
    from compositor.settings import load_settings

    if len(inputs) == 1:
        scene = sys.stdin.buffer.read() if inputs == ["-"] else inputs[0]
        if not approximate or (data := layered_data(scene, settings := load_settings())) is None:
            return scene
        imported = import_file(data, settings, approximate)
        for each in imported.unsupported:
            print(f"compositor: not drawn: {each}", file=sys.stderr)
        return imported.scene
    if any(name == "-" or name.lower().endswith(".json") for name in inputs):
        raise InvalidInput("give one scene, or only images")
    return stack((Path(name).name, name) for name in inputs)


def progress_bar(unit: str, total: int | None = None) -> AbstractContextManager[Any]:
    """A tqdm on a terminal, and else None."""
    if not sys.stderr.isatty():
        return nullcontext()
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its thread would rule out forking.
    return tqdm(total=total, unit=f" {unit}", leave=False, miniters=1)


def declare_options(parser: Any, model: "type[BaseModel]", *names: str, repeated: str = "") -> None:
    """By default all of the model's. It gives their types and their help, and it later checks their values."""
    for name in names or [name for name in model.model_fields if name != "findings"]:
        field = model.model_fields[name]
        kinds, text = list(_kinds(field.annotation)), (field.description or "").replace("%", "%%")
        if isinstance(default := field.default, str | float | int) and default:
            text += f" By default {default}."
        how: dict[str, Any] = {"metavar": _METAVARS.get(name)}
        if bool in kinds:
            how = {"action": "store_true"}
        elif name == repeated:
            how["action"], text = "append", f"{text} Repeat it for several, or give all."
        elif name not in _METAVARS and (choices := [kind for kind in kinds if isinstance(kind, str)]):
            how["choices"] = choices
        else:
            how["type"] = kinds[0] if kinds[0] in (int, float) else str
        parser.add_argument(f"--{name.replace('_', '-')}", help=text, **how)


def given(options: argparse.Namespace, model: "type[BaseModel]") -> dict[str, Any]:
    """Those of its options that were given, so that it fills in the defaults itself."""
    return {name: value for name in model.model_fields if (value := getattr(options, name, None)) is not None}


def _kinds(annotation: object) -> Iterator[object]:
    """The types in a union, and the values in a literal."""
    if get_origin(annotation) in (Annotated, Literal, Union, UnionType):
        for argument in get_args(annotation):
            yield from _kinds(argument)
    else:
        yield annotation
