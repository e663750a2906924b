"""Moving one small layer of a stored scene, against drawing all of that scene."""

from collections.abc import Iterator
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from benchmarks.artwork import Artwork
from benchmarks.contenders.ours import scene_of
from benchmarks.report import Row, in_ms
from benchmarks.workloads import collage
from compositor import Compositor

_MOVES = 40


def edits(art: Artwork, seed: int, _seconds: float) -> Iterator[Row]:
    workload, steps = collage(art, seed, 48), np.random.default_rng(seed).uniform(-12, 12, (_MOVES, 2))
    with TemporaryDirectory() as folder, Compositor(data_dir=folder) as compositor:
        board = compositor.create_scene(scene_of(workload.size, workload.frame(0)))
        board.add(id="small", image=art.cutouts(128)[0], x=900, y=500, rotation=20)
        for format in "raw", "png":
            times = []
            for x, y in (steps.cumsum(0) + np.array([900, 500])).tolist():
                start = perf_counter()
                board.update("small", x=x, y=y)
                stored = perf_counter()
                part, quick = _timed(board.render, format)
                scene = board.scene
                whole, _ = _timed(lambda scene=scene: compositor.render(scene), "raw")
                assert np.array_equal(part, whole)
                # Of another frame, since the encoder has just seen this one's rows.
                other = scene_of(workload.size, workload.frame(1 + len(times)))
                _, slow = _timed(lambda other=other: compositor.render(other), format)
                board.render().encode()
                times.append((quick, slow, stored - start))
            quick, slow, storing = (1000 * median(column) for column in zip(*times, strict=True))
            details = (
                f"ms: {in_ms(quick)}, against {in_ms(slow)}; storing the edit takes {in_ms(storing)} more"
            )
            yield Row(f"one layer moved, {format}", slow / quick, "full redraw", details, 3)


def _timed(render, format):
    start = perf_counter()
    frame = render()
    if format != "raw":
        frame.encode(format)
    return frame.array, perf_counter() - start
