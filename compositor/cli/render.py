"""Draw a scene, or a stack of images, to a file."""

import argparse
import sys
from pathlib import Path

from compositor.cli.common import declare_inputs, declare_output, given, scene_from
from compositor.errors import InvalidInput


def declare(parser: argparse.ArgumentParser) -> None:
    declare_inputs(parser)
    parser.add_argument(
        "-o", "--out", required=True, help="a file, whose suffix chooses the format; or - for stdout"
    )
    declare_output(parser)
    parser.add_argument("--output", choices=("color", "ids", "depth"), help="which picture to draw")
    parser.add_argument("--threshold", type=float, help="the least coverage that counts, for ids and depth")


def run(options: argparse.Namespace) -> None:
    from compositor.batch.run import sized_name
    from compositor.encode import check_encodable, format_of
    from compositor.scene.explain import validated
    from compositor.sdk.embedded import Compositor
    from compositor.sdk.queries import Canvas

    format = (options.format or "png") if options.out == "-" else format_of(options.out)
    if options.format not in (None, format):
        raise InvalidInput(f"--format {options.format} does not match the name {options.out!r}")
    sizes = [validated(Canvas, {"size": size}).size for size in options.size or [None]]
    if options.out == "-" and len(sizes) > 1:
        raise InvalidInput("several sizes need a file's name, not -o -")
    profile = Path(options.profile).read_bytes() if options.profile else None
    check_encodable(format, (1, 1), options.output in (None, "color"), profile)
    with Compositor() as compositor:
        scene, view = (
            scene_from(options.inputs, options.approximate),
            given(options, "output", "scale", "region", "threshold"),
        )
        for size in sizes:
            frame = compositor.render(scene, size=size, **view)
            if options.out == "-":
                sys.stdout.buffer.write(frame.encode(format, options.quality, profile))
            else:
                frame.save(sized_name(options.out, size, len(sizes)), options.quality, profile)
