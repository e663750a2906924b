"""Print, as JSON, which layer is seen at a point."""

import argparse

from compositor.cli.common import declare_inputs, declare_size, declare_time, given, scene_from


def declare(parser: argparse.ArgumentParser) -> None:
    declare_inputs(parser)
    parser.add_argument("x", type=float, metavar="X")
    parser.add_argument("y", type=float, metavar="Y")
    declare_size(parser)
    declare_time(parser)
    parser.add_argument("--all", action="store_true", help="also list every layer there, nearest first")
    parser.add_argument("--threshold", type=float, help="the least coverage that counts as a hit")
    parser.add_argument("--radius", type=float, help="also look this many pixels around the point")


def run(options: argparse.Namespace) -> None:
    from compositor.messages.queries import Pick
    from compositor.sdk.embedded import Compositor

    question = scene_from(options.inputs, options.approximate), options.x, options.y
    tuning = given(options, "size", "time", "threshold", "radius")
    with Compositor() as compositor:
        if options.all:
            stack = compositor.pick_all(*question, **tuning)
            answer = Pick(hit=stack[0] if stack else None, stack=stack)
        else:
            answer = Pick(hit=compositor.pick(*question, **tuning))
    print(answer.model_dump_json())
