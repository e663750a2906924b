"""Print, as JSON, which layer is seen at a point."""

import argparse

from compositor.cli.common import declare_inputs, declare_options, given, scene_from


def declare(parser: argparse.ArgumentParser) -> None:
    from compositor.messages.queries import PickQuery

    declare_inputs(parser)
    parser.add_argument("x", type=float, metavar="X")
    parser.add_argument("y", type=float, metavar="Y")
    declare_options(parser, PickQuery, *(name for name in PickQuery.model_fields if name not in ("x", "y")))


def run(options: argparse.Namespace) -> None:
    from compositor.messages.queries import Pick, PickQuery
    from compositor.sdk.embedded import Compositor

    scene, question = scene_from(options.inputs, options.approximate), given(options, PickQuery)
    with Compositor() as compositor:
        if question.pop("all"):
            stack = compositor.pick_all(scene, **question)
            answer = Pick(hit=stack[0] if stack else None, stack=stack)
        else:
            answer = Pick(hit=compositor.pick(scene, **question))
    print(answer.model_dump_json())
