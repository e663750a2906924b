"""Draw a scene, or a stack of images, to a picture or an animation."""

import argparse
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from typing import Any

from compositor.cli.common import declare_inputs, declare_options, given, progress_bar, scene_from
from compositor.errors import InvalidInput


def declare(parser: argparse.ArgumentParser) -> None:
    from compositor.messages.queries import Encoding, View

    declare_inputs(parser)
    parser.add_argument(
        "-o", "--out", required=True, help="a file, whose suffix chooses the format; or - for stdout"
    )
    declare_options(parser, Encoding)
    declare_options(parser, View, repeated="size")


def run(options: argparse.Namespace) -> None:
    from compositor.assets.local import LocalFiles
    from compositor.backend import Checked
    from compositor.encode.formats import format_of
    from compositor.inputs import load_scene
    from compositor.messages.queries import Encoding, View, size_name
    from compositor.scene.explain import validated
    from compositor.scene.parse import parse_scene
    from compositor.sdk.animation import write_stills
    from compositor.service import Service
    from compositor.settings import load_settings
    from compositor.templates.template import sizes_in
    from compositor.util.disk import sized_name, write_whole
    from compositor.util.numbered import numbered

    encoding, asked = validated(Encoding, given(options, Encoding)), given(options, View)
    format = encoding.format if options.out == "-" else format_of(options.out)
    if options.format and encoding.format != format:
        raise InvalidInput(f"--format {options.format} does not match the name {options.out!r}")
    views = [validated(View, asked | {"size": size}) for size in options.size or [None]]
    profile = Path(options.profile).read_bytes() if options.profile else None
    views[0].check_for(format, profile)
    encoding, settings = encoding.model_copy(update={"format": format, "profile": profile}), load_settings()
    scene = Checked(
        parse_scene(load_scene(scene_from(options.inputs, options.approximate), settings), settings)
    )
    sizes = sizes_in(scene.scene, [view.size for view in views])
    if options.out == "-" and len(sizes) > 1:
        raise InvalidInput("several sizes need a file's name, not -o -")
    with closing(Service(settings, LocalFiles(settings.max_upload_bytes), keep_uploads=False)) as service:
        for size in sizes:
            with ExitStack() as showing:
                view, progress = views[0].model_copy(update={"size": size}), _progress_bar(showing)
                if (pattern := numbered(options.out)) and "time" not in asked:
                    stem = pattern.stem + f"{size_name(size)}." * (len(sizes) > 1)
                    write_stills(service, scene.scene, view, pattern._replace(stem=stem), encoding, progress)
                elif options.out == "-":
                    sys.stdout.buffer.writelines(service.output(scene, view, encoding, progress))
                else:
                    path = Path(sized_name(options.out, size_name(size), len(sizes))).resolve()
                    write_whole(path, service.output(scene, view, encoding, progress))


def _progress_bar(showing: ExitStack) -> Callable[[int, int], object]:
    """It appears with an animation's first frame, on a terminal."""

    @cache
    def bar(total: int) -> Any:
        return showing.enter_context(progress_bar("frames", total))

    return lambda _, total: bar(total) and bar(total).update()
