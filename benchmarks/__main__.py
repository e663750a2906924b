"""Compositor beside its peers, in one run. docs/benchmarks.md gives the method."""

import argparse
import compileall
import secrets
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import serving
from benchmarks.ads import ads
from benchmarks.animation import more_frames, parallax, watermarks
from benchmarks.artwork import Artwork
from benchmarks.background import background
from benchmarks.cards import cards, more_rows
from benchmarks.cutout import cutout
from benchmarks.depth import depth
from benchmarks.editor_drag import editor_drag
from benchmarks.edits import edits
from benchmarks.footage import footage
from benchmarks.links import links
from benchmarks.listings import listings
from benchmarks.passes import merges
from benchmarks.pictures import pictures, unseen
from benchmarks.psd import psd
from benchmarks.report import draw_chart
from benchmarks.reports import reports
from benchmarks.scaling import scaling
from benchmarks.starting import starting
from benchmarks.training import training
from benchmarks.workloads import WORKLOADS
from compositor import Settings
from compositor.render import Engine
from compositor.util.bands import CORES

PARTS = {
    **{name: partial(pictures, name) for name in WORKLOADS},
    "unseen": unseen,
    "http": serving.throughput,
    "links": links,
    "small": serving.small_requests,
    "drag": editor_drag,
    "edits": edits,
    "client": serving.client,
    "picks": serving.picks,
    "scaling": scaling,
    "rows": more_rows,
    "frames": more_frames,
    "start": starting,
    "cards": cards,
    "job": background,
    "listings": listings,
    "reports": reports,
    "ads": ads,
    "training": training,
    "psd": psd,
    "cutout": cutout,
    "gif": watermarks,
    "video": footage,
    "exr": merges,
    "depth": depth,
    "parallax": parallax,
}


def main() -> None:
    parser = argparse.ArgumentParser("./run bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10_000), help="by default a fresh one")
    parser.add_argument("--seconds", type=float, default=2, help="for each contender in each row")
    parser.add_argument("--photos", type=Path, help="a folder to use in place of generated photographs")
    parser.add_argument("--cutouts", type=Path, help="likewise, of images with alpha")
    parser.add_argument(
        "--portrait",
        type=Path,
        nargs="+",
        action="append",
        default=[],
        metavar="FILE",
        help="a photo that holds its depth, or a photo and a map whose white is near; may be repeated",
    )
    parser.add_argument("--chart", type=Path, help="a PNG file to draw the ratios in")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}")

    # pip has done this for the peers, and would for us if the install were not editable.
    for folder in "compositor", "api":
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
    adapter = Engine(Settings()).adapter()
    print(f"{adapter.name} on {adapter.backend}, {CORES} cores, seed {given.seed}")
    rows = []
    with TemporaryDirectory() as folder:
        art = Artwork(Path(folder), given.seed, given.photos, given.cutouts, given.portrait)
        for part in given.parts or PARTS:
            for row in PARTS[part](art, given.seed, given.seconds):
                print(row, flush=True)
                rows.append(row)
    if given.chart:
        draw_chart(rows, given.chart)


if __name__ == "__main__":
    main()
