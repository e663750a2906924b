"""Draw a scene, or a stack of images, to a file."""

import argparse
import sys

from compositor.cli.common import declare_inputs, given, picture_format, region, scene_from
from compositor.errors import InvalidInput


def declare(parser: argparse.ArgumentParser) -> None:
    declare_inputs(parser)
    parser.add_argument(
        "-o", "--out", required=True, help="a .png, .jpg, .webp, .avif or .npy file, or - for stdout"
    )
    parser.add_argument(
        "--format", type=picture_format, help="for -o -: png (the default), jpeg, webp, avif or npy"
    )
    parser.add_argument("--quality", type=int, help="1 to 100, for JPEG, WebP and AVIF")
    parser.add_argument("--output", choices=("color", "ids", "depth"), help="which picture to draw")
    parser.add_argument("--scale", type=float, help="magnify the canvas")
    parser.add_argument("--region", type=region, metavar="X,Y,W,H", help="draw only this part of the canvas")
    parser.add_argument("--threshold", type=float, help="the least coverage that counts, for ids and depth")


def run(options: argparse.Namespace) -> None:
    from compositor.encode import check_encodable, format_of
    from compositor.sdk.embedded import Compositor

    format = (options.format or "png") if options.out == "-" else format_of(options.out)
    if options.format not in (None, format):
        raise InvalidInput(f"--format {options.format} does not match the name {options.out!r}")
    check_encodable(format, (1, 1), options.output in (None, "color"))
    with Compositor() as compositor:
        view = given(options, "output", "scale", "region", "threshold")
        frame = compositor.render(scene_from(options.inputs, options.approximate), **view)
    if options.out == "-":
        sys.stdout.buffer.write(frame.encode(format, options.quality))
    else:
        frame.save(options.out, options.quality)
