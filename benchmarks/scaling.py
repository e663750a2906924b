"""What ten times the layers, or the pixels, cost in time and in memory. Each size has a process of its own."""

import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from benchmarks.artwork import Artwork
from benchmarks.contenders.ours import Ours
from benchmarks.report import Row, growth
from benchmarks.workloads import FULL_HD, Piece, collage

# Layers, canvas, and the side of a cut-out.
_STEPS = {
    "layers": ((1000, FULL_HD, 48), (10_000, FULL_HD, 48)),
    "pixels": ((50, FULL_HD, 512), (50, (6072, 3415), 1619)),
}


def scaling(art: Artwork, seed: int, _seconds: float) -> Iterator[Row]:
    for name, steps in _STEPS.items():
        costs = []
        for count, size, side in steps:
            frames = list(map(collage(art, seed, count, size, side).frame, range(8)))
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                costs.append(process.submit(_cost, size, frames).result())
        yield from growth(name, *costs)


def _cost(size: tuple[int, int], frames: list[list[Piece]]) -> tuple[float, float]:
    ours = Ours()
    seconds = [ours.run(size, pieces, "raw").seconds for pieces in frames]
    # getrusage would count the parent's peak too.
    peak_kib = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    return 1000 * median(seconds[1:]), peak_kib / 1024
