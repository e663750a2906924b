"""Arguments that several commands share."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from compositor.errors import InvalidInput

if TYPE_CHECKING:
    from compositor.inputs import SceneInput


def declare_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="FILE",
        help="a .json scene, - for one on standard input, or images to stack, the first at the back",
    )


def scene_from(inputs: list[str]) -> "SceneInput":
    from compositor.inputs import stack

    if inputs == ["-"]:
        return sys.stdin.buffer.read()
    if len(inputs) == 1:
        return inputs[0]
    if any(name == "-" or name.lower().endswith(".json") for name in inputs):
        raise InvalidInput("give one scene, or only images")
    return stack((Path(name).name, Path(name)) for name in inputs)


def given(options: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those that were given, so that defaults are written only in the library."""
    return {name: getattr(options, name) for name in names if getattr(options, name) is not None}


def region(text: str) -> tuple[float, ...]:
    try:
        x, y, width, height = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError("give four numbers: x,y,width,height") from None
    return x, y, width, height
