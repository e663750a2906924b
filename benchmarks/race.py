"""Runs contenders in turn on the same frames, and checks that they drew the same picture."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from benchmarks.contenders import Contender
from benchmarks.report import Row, in_ms
from benchmarks.workloads import Workload
from compositor.util.watch import Watch, watched

_LEAST_FRAMES, _MOST_FRAMES = 3, 41
# A mean difference, in levels. Filters differ, and sharp places layers only on whole pixels.
_SAME_PICTURE = 6


class Score(NamedTuple):
    ms: float
    kilobytes: float
    stages: dict[str, float]


def race(
    contenders: Sequence[Contender], workload: Workload, format: str, seconds: float
) -> dict[str, Score]:
    """Medians. The first contender is the one that the others' pictures are compared with."""
    able = [each for each in contenders if workload.feature in each.features and format in each.formats]
    expected = None
    for contender in able:
        picture = contender.run(workload.size, workload.frame(0), format).picture().astype(np.int16)
        expected = picture if expected is None else expected
        apart = abs(picture - expected).mean()
        assert apart < _SAME_PICTURE, f"{contender.name} drew another picture: {apart:.1f} levels apart"

    runs: dict[str, list[dict[str, float]]] = {contender.name: [] for contender in able}
    for n in range(1, 1 + _MOST_FRAMES):
        for contender in able:
            own = runs[contender.name]
            if len(own) < _LEAST_FRAMES or sum(run["total"] for run in own) < seconds:
                pieces = workload.frame(n)
                with watched(Watch()) as watch:
                    spent, size, _ = contender.run(workload.size, pieces, format)
                own.append({"total": spent, "bytes": size, **watch.seconds})
    return {name: _score(own) for name, own in runs.items()}


def _score(runs: list[dict[str, float]]) -> Score:
    """Sizes are those of the frames that every contender drew."""
    ms = {name: 1000 * median(run.get(name, 0) for run in runs) for name in runs[-1] if name != "bytes"}
    return Score(ms.pop("total"), median(run["bytes"] for run in runs[:_LEAST_FRAMES]) / 1000, ms)


def row_of(title: str, scores: dict[str, Score], target: float | None = None, peer: str | None = None) -> Row:
    """How many times as fast as the fastest peer, or a named one, the first contender is."""
    (_, ours), *peers = scores.items()
    fastest, best = (peer, scores[peer]) if peer else min(peers, key=lambda each: each[1].ms)
    details = "ms: " + ", ".join(f"{name} {in_ms(score.ms)}" for name, score in scores.items())
    if ours.kilobytes:
        details += f"; {ours.kilobytes:.0f} kB, {ours.kilobytes / best.kilobytes:.2f}× the peer's"
    if ours.stages:
        details += "; of which " + ", ".join(f"{name} {in_ms(ms)}" for name, ms in ours.stages.items())
    return Row(title, best.ms / ours.ms, fastest, details, target, is_race=True)
