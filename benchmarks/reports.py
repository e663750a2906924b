"""A weekly report for each user: a chart whose sizes, colours and angles come from the row, and no photograph.

It shows whether the speed of the other jobs carries over, so the engine is never tuned to it.
"""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.artwork import Artwork
from benchmarks.cards import WORDS
from benchmarks.jobs import Job, race_job, write_table
from benchmarks.report import Row
from compositor.text.fonts import BUILT_IN_FONT

DAYS = "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"
MEDALS, INK = 4, "#1c2333"


def _day(at: int, day: str) -> list[dict[str, object]]:
    y = 420 + 84 * at
    return [
        {"text": day, "x": 120, "y": y + 6, "size": 30, "color": INK},
        {"fill": "#e8ebf2", "x": 220, "y": y, "width": 600, "height": 48, "radius": 12},
        {"id": f"bar{at}", "fill": INK, "x": 220, "y": y, "width": 600, "height": 48, "radius": 12},
        {"id": f"steps{at}", "text": "", "x": 840, "y": y + 6, "size": 30, "weight": 700, "color": INK},
    ]


# The script draws the same.
REPORT = {
    "width": 1080,
    "height": 1350,
    "layers": [
        {"fill": {"stops": ["#dfe7fb", "#f6e3ee"]}},
        {"fill": "white", "x": 60, "y": 60, "width": 960, "height": 1230, "radius": 32,
         "shadow": {"x": 0, "y": 12, "blur": 16, "color": "#0004"}},
        {"id": "band", "fill": INK, "x": 90, "y": 90, "width": 900, "height": 260, "radius": 24},
        {"id": "name", "text": "", "x": 130, "y": 140, "size": 60, "weight": 700, "color": "white"},
        {"id": "total", "text": "", "x": 130, "y": 240, "size": 40, "color": "white"},
        {"id": "medal", "image": "medal-0.png", "x": 860, "y": 220, "anchor": "center"},
        *(layer for each in enumerate(DAYS) for layer in _day(*each)),
        {"id": "note", "text": "", "x": 120, "y": 1050, "width": 840, "size": 30, "color": INK},
    ],
}  # fmt: skip


def prepare(folder: Path, seed: int, reports: int) -> None:
    random, words = np.random.default_rng(seed), WORDS.split()
    for n, file in enumerate(Artwork(folder, seed).cutouts(200, MEDALS)):
        file.rename(folder / f"medal-{n}.png")
    shutil.copy(str(BUILT_IN_FONT), folder / "font.ttf")
    (folder / "report.json").write_text(json.dumps(REPORT))
    rows = []
    for n in range(reports):
        accent, steps = (
            f"#{bytes(random.integers(20, 180, 3).tolist()).hex()}",
            random.integers(1000, 20_000, 7),
        )
        row = {
            "file": f"report-{n}",
            "band.fill": accent,
            "name.text": " ".join(random.choice(words, 2)).title(),
            "total.text": f"{steps.sum():,} steps this week",
            "medal.image": f"medal-{random.integers(MEDALS)}.png",
            "medal.rotation": random.integers(-30, 30),
            "note.text": " ".join(random.choice(words, random.integers(12, 26))).capitalize() + ".",
        }
        for at, count in enumerate(steps):
            row |= {
                f"bar{at}.fill": accent,
                f"bar{at}.width": count * 3 // 100,
                f"steps{at}.text": f"{count:,}",
            }
        rows.append(row)
    write_table(folder / "reports.csv", [list(rows[0]), *(list(row.values()) for row in rows)])


def reports(_art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    job = Job(
        "reports",
        lambda folder, rows: prepare(folder, seed, rows),
        "report.json",
        "reports.csv",
        {"Pillow": "reports_pillow.py"},
        rows=300,
        apart=2,
    )
    return race_job(job, seconds)
