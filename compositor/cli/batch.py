"""Draw a scene once for each row of a table, or for each image in a folder."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from compositor.cli.common import declare_approximate, declare_output, given, progress_bar, scene_from
from compositor.errors import InvalidInput

if TYPE_CHECKING:
    from compositor.batch.tasks import Executor, Report

_OPTIONS = ("layer", "fit", "name", "encoding", "sheet", "locale", "overwrite")
_OUTPUT_OPTIONS = ("format", "quality", "profile", "size", "time", "scale", "region")
_TABLES = (".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx", ".ods")
_LABEL_OPTIONS = ("labels", "classes", "threshold", "min_area")


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scene", metavar="SCENE", help="a scene or layered file, or - for one on standard input"
    )
    parser.add_argument(
        "rows",
        metavar="ROWS",
        help="CSV, .xlsx, .ods or JSON Lines with columns such as title.text, or a folder of images",
    )
    parser.add_argument("-o", "--out", required=True, metavar="DIR", help="the folder for the pictures")
    parser.add_argument("--layer", help="the layer that gets a folder's images, if the scene has several")
    parser.add_argument(
        "--fit", choices=("fill", "contain", "cover"), help="for a folder's images of other proportions"
    )
    parser.add_argument("--name", metavar="PATTERN", help="file names, such as '{sku}-{n}'; n is the place")
    parser.add_argument("--encoding", help="the table's, if it is not Unicode; cp1252, for example")
    parser.add_argument("--sheet", help="of a workbook; by default the one whose header suits the scene")
    parser.add_argument("--locale", help="how an .xlsx file's numbers and dates are written (en-US)")
    declare_output(parser)
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="draw everything again, and replace files that no batch wrote or that were edited",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--processes", type=int, metavar="N", help="draw in exactly so many; by default every core is used"
    )
    where.add_argument("--ray", metavar="ADDRESS", help="draw on this Ray cluster; auto finds a local one")
    declare_approximate(parser)
    labels = parser.add_argument_group("labels")
    labels.add_argument("--labels", metavar="coco,yolo", help="also write coco, and yolo or yolo-seg")
    labels.add_argument("--classes", metavar="A,B,…", help="their order; by default sorted")
    labels.add_argument("--threshold", type=float, help="the least coverage × opacity that counts (0.5)")
    labels.add_argument("--min-area", type=int, help="leave out objects that show fewer pixels (1)")


def run(options: argparse.Namespace) -> None:
    from compositor.sdk.embedded import Compositor

    if Path(options.scene).suffix.lower() in _TABLES or Path(options.scene).is_dir():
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

    chosen = given(options, *_OPTIONS, *_OUTPUT_OPTIONS, *_LABEL_OPTIONS)
    with Compositor() as compositor, progress_bar("pictures") as bar:
        report = compositor.batch(
            scene_from([options.scene], options.approximate),
            options.rows,
            options.out,
            progress=show,
            executor=_executor(options),
            **chosen,
        )
    if report.ignored:
        print(f"compositor: not used: {', '.join(map(repr, report.ignored[:20]))}", file=sys.stderr)
    if report.hidden:
        print(
            f"compositor: the sheet hides {report.hidden:,} of the rows; they are included", file=sys.stderr
        )
    print(f"{report.drawn:,} drawn, {report.kept:,} kept from before, {len(report.failures):,} failed")
    if report.failures:
        rows = ", ".join(str(failure.row) for failure in report.failures[:20])
        raise InvalidInput(f"these rows failed: {rows}{', …' * (len(report.failures) > 20)}")


def _executor(options: argparse.Namespace) -> "Executor | None":
    from compositor.batch.cluster import on_ray
    from compositor.batch.processes import on_processes

    if options.processes is not None:
        return on_processes(options.processes)
    return on_ray(options.ray) if options.ray else None
