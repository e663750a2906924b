"""One line for each measurement, as it comes in, and a chart of those that are races."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from compositor import Compositor

_LONGEST_BAR = 40


class Row(NamedTuple):
    title: str
    ratio: float
    against: str
    details: str
    target: float | None = None
    at_most: bool = False
    """The ratio is one of costs, and the target its limit."""
    is_race: bool = False
    """The ratio is to a peer."""

    def __str__(self) -> str:
        verdict = ""
        if self.target:
            met = self.ratio <= self.target if self.at_most else self.ratio >= self.target
            verdict = f"{'≤' if self.at_most else '≥'} {self.target:g}× {'met' if met else 'MISSED'}"
        return f"{self.title:30} {self.ratio:6.2f}× {self.against:12} {verdict:15} {self.details}"


def in_ms(milliseconds: float) -> str:
    return f"{milliseconds:.3g}" if milliseconds < 100 else f"{milliseconds:.0f}"


def growth(of: str, small: tuple[float, float], large: tuple[float, float]) -> Iterator[Row]:
    """From the milliseconds and the MiB of a job, and of ten times that job."""
    for what, unit, less, more in zip(("time", "memory"), ("ms", "MiB"), small, large, strict=True):
        details = f"{unit}: {in_ms(more)}, against {in_ms(less)}"
        yield Row(f"10× the {of}, {what}", more / less, "", details, 11, at_most=True)


def draw_chart(rows: list[Row], path: Path) -> None:
    """Bars from 1× on a scale of powers of two. One that is too long is cut short."""
    races = [row for row in rows if row.is_race]
    axis, octave, step, top = 450, 70, 26, 56
    heading = "Times as fast as the fastest peer, on two cores with no GPU"
    layers = [{"text": heading, "x": 20, "y": 14, "size": 19, "weight": 700, "color": "#1c2333"}]
    for at, row in enumerate(races):
        y, reach = top + step * at, octave * float(np.log2(min(row.ratio, _LONGEST_BAR)))
        words = {"y": y + 1, "size": 14, "color": "#1c2333"}
        bar = {"x": axis + min(reach, 0), "y": y, "width": max(abs(reach), 1), "height": 18, "radius": 3}
        layers += [
            {"text": row.title, "x": 20, **words},
            {"fill": "#2a7de1" if row.ratio >= 1 else "#e0703a", **bar},
            {"text": f"{row.ratio:.2f}× {row.against}", "x": axis + max(reach, 0) + 8, **words},
        ]
    layers.append({"fill": "#1c2333", "x": axis, "y": top - 6, "width": 1, "height": step * len(races) + 4})
    with Compositor() as compositor:
        scene = {
            "width": 960,
            "height": top + step * len(races) + 12,
            "background": "white",
            "layers": layers,
        }
        compositor.render(scene, scale=1.5).save(path)
