"""Save a scene or a layered file as OpenRaster, or as a zip of the scene and its files."""

import argparse

from compositor.cli.common import declare_inputs, declare_options, scene_from


def declare(parser: argparse.ArgumentParser) -> None:
    from compositor.messages.queries import Canvas

    declare_inputs(parser)
    parser.add_argument("-o", "--out", required=True, help="a .ora or .zip file")
    declare_options(parser, Canvas)


def run(options: argparse.Namespace) -> None:
    from compositor.sdk.embedded import Compositor

    with Compositor() as compositor:
        compositor.export(
            scene_from(options.inputs, options.approximate), options.out, size=options.size, data=options.data
        )
