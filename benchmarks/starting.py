"""`compositor render` of two small files as a whole process, against a Python that only imports its libraries."""

import os
import sys
from collections.abc import Iterator
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.artwork import Artwork
from benchmarks.processes import timed
from benchmarks.report import Row, in_ms

_BARE = sys.executable, "-c", "import llvmlite.binding, numpy, pydantic.main"


def starting(art: Artwork, _seed: int, _seconds: float) -> Iterator[Row]:
    photo, cutout = art.photos(256, 256, 1)[0], art.cutouts(128, 1)[0]
    command = sys.executable, "-m", "compositor", "render", photo, cutout, "-o", photo.with_name("out.png")
    with TemporaryDirectory() as cache, patch.dict(os.environ, XDG_CACHE_HOME=cache):
        first = 1000 * timed(*command).seconds
        runs = [(timed(*command), timed(*_BARE)) for _ in range(7)]
    ours, bare = (1000 * median(cost.seconds for cost in column) for column in zip(*runs, strict=True))
    details = f"ms: {in_ms(ours)}, against {in_ms(bare)}; {in_ms(first)} while no kernel is compiled yet"
    yield Row("command line, whole", ours / bare, "imports", details, at_most=True)
