"""Draw a scene once for each row of a table, or for each image in a folder."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from compositor.cli.check import refuse_findings
from compositor.cli.common import declare_approximate, declare_options, given, progress_bar, scene_from
from compositor.errors import InvalidInput

if TYPE_CHECKING:
    from compositor.batch.tasks import Executor, Report

_MOST_SHOWN = 20
_FOR_LABELS = "labels", "classes", "keypoint_names", "threshold", "min_area"
_ONLY_IN_PYTHON = "sizes", "findings", "progress", "executor"


def declare(parser: argparse.ArgumentParser) -> None:
    from compositor.batch.options import Options

    parser.add_argument(
        "scene", metavar="SCENE", help="a scene or layered file, or - for one on standard input"
    )
    parser.add_argument(
        "rows",
        metavar="ROWS",
        help="CSV, .xlsx, .ods or JSON Lines with columns such as title.text, or a folder of images",
    )
    parser.add_argument("-o", "--out", required=True, metavar="DIR", help="the folder for the pictures")
    usual = (name for name in Options.model_fields if name not in (*_FOR_LABELS, *_ONLY_IN_PYTHON))
    declare_options(parser, Options, *usual, repeated="size")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--processes", type=int, metavar="N", help="draw in exactly so many; by default every core is used"
    )
    where.add_argument("--ray", metavar="ADDRESS", help="draw on this Ray cluster; auto finds a local one")
    declare_approximate(parser)
    declare_options(parser.add_argument_group("labels"), Options, *_FOR_LABELS)


def run(options: argparse.Namespace) -> None:
    from compositor.batch.options import Options
    from compositor.batch.sources import TABLE_SUFFIXES
    from compositor.sdk.embedded import Compositor

    if Path(options.scene).suffix.lower() in TABLE_SUFFIXES or Path(options.scene).is_dir():
        raise InvalidInput(f"{options.scene!r} is not a scene: give the scene first, then the rows")
    told = 0

    def show(report: "Report") -> None:
        nonlocal told
        if bar is not None:
            bar.total = report.total
            bar.update()
        for failure in report.failures[told:]:
            (print if bar is None else bar.write)(f"compositor: {failure}", file=sys.stderr)
        told = len(report.failures)

    with Compositor() as compositor, progress_bar("pictures") as bar:
        report = compositor.batch(
            scene_from([options.scene], options.approximate),
            options.rows,
            options.out,
            progress=show,
            executor=_executor(options),
            **given(options, Options),
        )
    if report.ignored:
        print(f"compositor: not used: {', '.join(map(repr, report.ignored[:20]))}", file=sys.stderr)
    if report.hidden:
        print(
            f"compositor: the sheet hides {report.hidden:,} of the rows; they are included", file=sys.stderr
        )
    for finding in report.findings[:_MOST_SHOWN]:
        print(f"compositor: {finding}", file=sys.stderr)
    if len(report.findings) > _MOST_SHOWN:
        print(
            f"compositor: and {len(report.findings) - _MOST_SHOWN:,} more: --review shows all",
            file=sys.stderr,
        )
    print(f"{report.drawn:,} drawn, {report.kept:,} kept from before, {len(report.failures):,} failed")
    if report.failures:
        rows = ", ".join(str(failure.row) for failure in report.failures[:20])
        raise InvalidInput(f"these rows failed: {rows}{', …' * (len(report.failures) > 20)}")
    if options.check:
        refuse_findings(len(report.findings))


def _executor(options: argparse.Namespace) -> "Executor | None":
    from compositor.batch.cluster import on_ray
    from compositor.batch.processes import on_processes

    if options.processes is not None:
        return on_processes(options.processes)
    return on_ray(options.ray) if options.ray else None
