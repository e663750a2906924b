"""Social cards from one CSV: `compositor batch` against Pillow and pyvips scripts that use every core."""

import csv
import json
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.artwork import Artwork
from benchmarks.processes import BATCH, SCRIPTS, Command, photograph, race_commands, timed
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
    for name, count in ("cards.csv", cards), ("tenth.csv", cards // 10):
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows[: count + 1])


def cards(_art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    for title, count, new_photos in ("cards", 1000, False), ("cards, new photos", 300, True):
        with TemporaryDirectory() as name:
            prepare(folder := Path(name), seed, count, new_photos)
            for format in "png", "jpeg":
                commands = {"Compositor": partial(_ours, folder / "cards.csv", format)}
                for peer in "Pillow", "pyvips":
                    commands[peer] = partial(_script, peer, folder / "cards.csv", format)
                yield race_commands(f"{title}, {format}", commands, folder, seconds, apart=8)


def more_rows(_art: Artwork, seed: int, _seconds: float) -> Iterator[Row]:
    with TemporaryDirectory() as name:
        prepare(folder := Path(name), seed, 5000)
        costs = [timed(*_ours(folder / f"{each}.csv", "jpeg", folder / each)) for each in ("tenth", "cards")]
    yield from growth("rows", *((1000 * cost.seconds, cost.peak_mib) for cost in costs))


def _ours(table: Path, format: str, out: Path) -> Command:
    return *BATCH, table.with_name("card.json"), table, "--format", format, "-o", out


def _script(peer: str, table: Path, format: str, out: Path) -> Command:
    return (
        sys.executable,
        SCRIPTS / f"cards_{peer.lower()}.py",
        table,
        out,
        ".jpg" if format == "jpeg" else ".png",
    )
