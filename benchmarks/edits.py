"""Edits to a stored scene: the picture after one, against a whole picture; and storing one, in scenes of two sizes."""

from collections.abc import Iterator
from itertools import product
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from benchmarks.artwork import Artwork
from benchmarks.contenders.ours import scene_of
from benchmarks.report import Row, in_ms
from benchmarks.workloads import FULL_HD, collage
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
                other = scene_of(workload.size, workload.frame(1 + len(times)))
                _, slow = _timed(lambda other=other: compositor.render(other), format)
                times.append((quick, slow, stored - start))
            quick, slow, storing = (1000 * median(column) for column in zip(*times, strict=True))
            details = (
                f"ms: {in_ms(quick)}, against {in_ms(slow)}; storing the edit takes {in_ms(storing)} more"
            )
            yield Row(f"one layer moved, {format}", slow / quick, "full redraw", details, 3)
        yield from _in_many_layers(compositor, art, seed)


def _in_many_layers(compositor: Compositor, art: Artwork, seed: int) -> Iterator[Row]:
    """The two scenes take turns, so that a slow spell of the disk affects both."""
    image, dice, boards = compositor.upload(art.cutouts(128)[0]).id, np.random.default_rng(seed), {}
    for count in 50, 5000:
        places = dice.uniform(0, FULL_HD, (count, 2)).tolist()
        layers = [{"id": f"old-{n}", "image": image, "x": x, "y": y} for n, (x, y) in enumerate(places)]
        boards[count] = compositor.create_scene({"width": FULL_HD[0], "height": FULL_HD[1], "layers": layers})
    for name, edit in {
        "update": lambda board, layer, n: board.update(layer, x=n),
        "add": lambda board, _, n: board.add(id=f"new-{n}", image=image),
        "reorder": lambda board, layer, _: board.move(layer, "front"),
        "remove": lambda board, _, n: board.remove(f"new-{n}"),
    }.items():
        times = {count: [] for count in boards}
        for n, count in product(range(_MOVES), boards):
            layer, start = f"old-{dice.integers(count)}", perf_counter()
            edit(boards[count], layer, n)
            times[count].append(1000 * (perf_counter() - start))
        few, many = map(median, times.values())
        details = f"ms: {in_ms(many)}, against {in_ms(few)}"
        yield Row(f"{name} among 5,000 layers", many / few, "among 50", details, 3, at_most=True)


def _timed(render, format):
    start = perf_counter()
    frame = render()
    if format != "raw":
        frame.encode(format)
    return frame.array, perf_counter() - start
