"""Say what looks wrong in a scene's picture. It ends with 1 if anything does."""

import argparse
import json

from compositor.cli.common import declare_inputs, declare_options, given, scene_from
from compositor.errors import InvalidInput


def declare(parser: argparse.ArgumentParser) -> None:
    from compositor.messages.queries import LayoutQuery

    declare_inputs(parser)
    declare_options(parser, LayoutQuery, repeated="size")
    parser.add_argument("--json", action="store_true", help="print the findings as a JSON list")


def run(options: argparse.Namespace) -> None:
    from compositor.inputs import load_scene
    from compositor.messages.queries import LayoutQuery, size_name
    from compositor.scene.explain import validated
    from compositor.scene.parse import parse_scene
    from compositor.sdk.embedded import Compositor
    from compositor.settings import load_settings
    from compositor.templates.template import sizes_in

    settings, others = load_settings(), given(options, LayoutQuery)
    scene = parse_scene(load_scene(scene_from(options.inputs, options.approximate), settings), settings)
    sizes = sizes_in(scene, (validated(LayoutQuery, {"size": size}).size for size in others.pop("size", ())))
    with Compositor() as compositor:
        found = [
            (size_name(size), each) for size in sizes for each in compositor.check(scene, **others, size=size)
        ]
    if options.json:
        print(json.dumps([each.model_dump() | ({"size": size} if size else {}) for size, each in found]))
    else:
        print("\n".join(f"{size}: {each}" if size else str(each) for size, each in found) or "No findings.")
    refuse_findings(len(found))


def refuse_findings(count: int) -> None:
    if count:
        raise InvalidInput(f"findings: {count:,}. A layer's `allow` lists the kinds that are meant")
