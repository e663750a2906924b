"""`compositor render` of two small files as a whole process, against a script that only opens a device and draws."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.artwork import Artwork
from benchmarks.processes import timed
from benchmarks.report import Row, in_ms

_BARE = Path(__file__).with_name("scripts") / "bare_wgpu.py"


def starting(art: Artwork, _seed: int, _seconds: float) -> Iterator[Row]:
    photo, cutout = art.photos(256, 256, 1)[0], art.cutouts(128, 1)[0]
    command = sys.executable, "-m", "compositor", "render", photo, cutout, "-o", photo.with_name("out.png")
    runs = [(timed(*command), timed(sys.executable, _BARE)) for _ in range(7)]
    ours, bare = (1000 * median(cost.seconds for cost in column) for column in zip(*runs, strict=True))
    details = f"ms: {in_ms(ours)}, against {in_ms(bare)}"
    yield Row("command line, whole", ours / bare, "bare wgpu", details, 1.5, at_most=True)
