"""Runs contenders in turn on the same frames, and checks that they drew the same picture."""

from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from benchmarks.contenders import Contender, Result
from benchmarks.workloads import Workload

_WARM_UPS, _LEAST_FRAMES, _MOST_FRAMES = 1, 3, 41
# A mean difference, in levels. Filters differ, and sharp places layers only on whole pixels.
_SAME_PICTURE = 6


class Score(NamedTuple):
    ms: float
    kilobytes: float


def race(
    contenders: Sequence[Contender],
    workload: Workload,
    format: str,
    seconds: float,
    run: Callable[[Contender, int], Result] | None = None,
) -> dict[str, Score]:
    """Medians. The first contender is the one that the others' pictures are compared with."""
    run = run or (lambda contender, n: contender.run(workload.size, workload.frame(n), format))
    able = [each for each in contenders if workload.feature in each.features and format in each.formats]
    expected = None
    for contender in able:
        picture = run(contender, 0).picture().astype(np.int16)
        expected = picture if expected is None else expected
        apart = abs(picture - expected).mean()
        assert apart < _SAME_PICTURE, f"{contender.name} drew another picture: {apart:.1f} levels apart"

    results: dict[str, list[tuple[float, int]]] = {contender.name: [] for contender in able}
    for n in range(_WARM_UPS, _WARM_UPS + _MOST_FRAMES):
        for contender in able:
            own = results[contender.name]
            if len(own) < _LEAST_FRAMES or sum(spent for spent, _ in own) < seconds:
                own.append(run(contender, n)[:2])
    return {
        name: Score(
            1000 * median(spent for spent, _ in own), median(size for _, size in own[:_LEAST_FRAMES]) / 1000
        )
        for name, own in results.items()
    }


def report(title: str, scores: dict[str, Score]) -> float:
    """Prints one row, and returns how many times as fast as the fastest peer the first contender is."""
    (_, ours), *peers = scores.items()
    fastest, best = min(peers, key=lambda peer: peer[1].ms)
    times = ", ".join(
        f"{name} {score.ms:.3g}" if score.ms < 100 else f"{name} {score.ms:.0f}"
        for name, score in scores.items()
    )
    sizes = f"; {ours.kilobytes:.0f} kB, {ours.kilobytes / best.kilobytes:.2f}× its" if ours.kilobytes else ""
    print(f"{title:20} {best.ms / ours.ms:5.2f}× {fastest:8} ms: {times}{sizes}", flush=True)
    return best.ms / ours.ms
