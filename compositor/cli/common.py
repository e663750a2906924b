"""Arguments that several commands share."""

import argparse
import sys
from contextlib import AbstractContextManager, nullcontext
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


def given(options: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those that were given, so that defaults are written only in the library."""
    return {name: getattr(options, name) for name in names if getattr(options, name) is not None}


def declare_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        type=_picture_format,
        help="png (the default), jpeg, webp, avif, tiff, pdf, gif, mp4, webm or npy",
    )
    parser.add_argument("--quality", type=int, help="1 to 100, for the formats that lose detail")
    parser.add_argument("--profile", metavar="ICC", help="convert to this RGB or CMYK profile, and embed it")
    parser.add_argument(
        "--size",
        action="append",
        metavar="WxH",
        help="lay the scene out on this canvas; repeat it for several",
    )
    declare_time(parser)
    parser.add_argument("--scale", type=float, help="magnify the canvas")
    parser.add_argument("--region", type=_region, metavar="X,Y,W,H", help="draw only this part of the canvas")


def declare_time(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--time", type=float, metavar="SECONDS", help="take a still at this moment of an animation"
    )


def declare_size(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", metavar="WxH", help="lay the scene out on this canvas")


def _picture_format(text: str) -> str:
    """As people name formats by their suffixes."""
    from compositor.encode.formats import SUFFIXES

    name = text.lower().removeprefix(".")
    return SUFFIXES.get(f".{name}", name)


def _region(text: str) -> tuple[float, ...]:
    try:
        x, y, width, height = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError("give four numbers: x,y,width,height") from None
    return x, y, width, height
