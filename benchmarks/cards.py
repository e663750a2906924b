"""Social cards from one CSV: `compositor batch` against Pillow and pyvips scripts that use every core."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.artwork import Artwork
from benchmarks.jobs import Job, race_job, write_table
from benchmarks.processes import photograph, timed
from benchmarks.report import Row, growth
from compositor.text.fonts import BUILT_IN_FONT

PHOTOS = 20
WORDS = (
    "river morning quietly builds better maps for every small harbour town while northern lights return "
    "and the old bridge opens again after seven winters of patient work on stone timber glass"
)
# The scripts draw the same.
CARD = {
    "width": 1200,
    "height": 630,
    "layers": [
        {"id": "photo", "image": "photo-0.jpg", "width": 1200, "height": 630, "fit": "cover"},
        {"fill": {"stops": ["#0000", "#000c"]}},
        {"id": "avatar", "image": "avatar-0.jpg", "x": 80, "y": 470, "width": 96, "height": 96, "radius": 48},
        {"id": "title", "text": "", "x": 80, "y": 120, "width": 1040, "size": 70, "weight": 700,
         "color": "#fff"},
        {"id": "byline", "text": "", "x": 200, "y": 500, "size": 30, "color": "#fff"},
    ],
}  # fmt: skip


def prepare(folder: Path, seed: int, cards: int, new_photos: bool = False) -> None:
    random = np.random.default_rng(seed)
    for n in range(PHOTOS):
        photograph(1600, 1000, random).save(folder / f"photo-{n}.jpg", quality=88)
        photograph(256, 256, random).save(folder / f"avatar-{n}.jpg", quality=88)
    shutil.copy(str(BUILT_IN_FONT), folder / "font.ttf")
    (folder / "card.json").write_text(json.dumps(CARD))
    rows = [["file", "title.text", "byline.text", "photo.image", "avatar.image"]]
    for n in range(cards):
        title = " ".join(random.choice(WORDS.split(), random.integers(6, 13))).capitalize()
        photo, avatar = random.integers(PHOTOS, size=2)
        if new_photos:  # A few more bytes at its end make a file new.
            content = (folder / f"photo-{photo}.jpg").read_bytes() + random.bytes(8)
            (folder / f"photo-{(photo := PHOTOS + n)}.jpg").write_bytes(content)
        byline = f"Number {n + 1} · {random.integers(2, 20)} minutes to read"
        rows.append([f"card-{n}", title, byline, f"photo-{photo}.jpg", f"avatar-{avatar}.jpg"])
    write_table(folder / "cards.csv", rows)


def cards(_art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    yield from race_job(job := _job(seed), seconds)
    new_photos = job._replace(
        title="cards, new photos",
        prepare=lambda folder, rows: prepare(folder, seed, rows, new_photos=True),
        rows=300,
        targets={"png": 2, "jpeg": 2},
    )
    yield from race_job(new_photos, seconds)


def more_rows(_art: Artwork, seed: int, _seconds: float) -> Iterator[Row]:
    job, costs = _job(seed), []
    for rows in 500, 5000:
        with TemporaryDirectory() as name:
            job.prepare(folder := Path(name), rows)
            costs.append(timed(*job.ours(folder, "jpeg", folder / "out")))
    yield from growth("rows", *((1000 * cost.seconds, cost.peak_mib) for cost in costs))


def _job(seed: int) -> Job:
    return Job(
        "cards",
        lambda folder, rows: prepare(folder, seed, rows),
        "card.json",
        "cards.csv",
        {"Pillow": "cards_pillow.py", "pyvips": "cards_pyvips.py"},
        rows=1000,
        apart=8,
        targets={"png": 3, "jpeg": 2},
    )
