"""Social cards from one CSV: `compositor batch` against Pillow and pyvips scripts that use every core."""

import argparse
import csv
import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.processes import BATCH, CORES, difference, photograph, timed
from compositor.assets.fonts import BUILT_IN_FONT

SCRIPTS = Path(__file__).with_name("scripts")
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


def prepare(folder: Path, cards: int, photos: int, new_photos: bool = False) -> None:
    random = np.random.default_rng(1)
    for n in range(photos):
        photograph(1600, 1000, random).save(folder / f"photo-{n}.jpg", quality=88)
        photograph(256, 256, random).save(folder / f"avatar-{n}.jpg", quality=88)
    shutil.copy(str(BUILT_IN_FONT), folder / "font.ttf")
    (folder / "card.json").write_text(json.dumps(CARD))
    rows = [["file", "title.text", "byline.text", "photo.image", "avatar.image"]]
    for n in range(cards):
        title = " ".join(random.choice(WORDS.split(), random.integers(6, 13))).capitalize()
        photo, avatar = random.integers(photos, size=2)
        if new_photos:  # A few more bytes at its end make a file new.
            content = (folder / f"photo-{photo}.jpg").read_bytes() + random.bytes(8)
            (folder / f"photo-{(photo := photos + n)}.jpg").write_bytes(content)
        byline = f"Number {n + 1} · {random.integers(2, 20)} minutes to read"
        rows.append([f"card-{n}", title, byline, f"photo-{photo}.jpg", f"avatar-{avatar}.jpg"])
    for name, count in ("cards.csv", cards), ("quarter.csv", cards // 4):
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows[: count + 1])


def compare(folder: Path, format: str, cards: int) -> None:
    def batch(table: str, out: str) -> tuple[str | Path, ...]:
        return *BATCH, folder / "card.json", folder / table, "--format", format, "-o", folder / format / out

    def described(out: str) -> str:
        sizes = [each.stat().st_size for each in (folder / format / out).glob("card-*")]
        return f"{np.mean(sizes) / 1000:5.0f} kB"

    suffix = ".jpg" if format == "jpeg" else f".{format}"
    quarter, ours = timed(*batch("quarter.csv", "quarter")), timed(*batch("cards.csv", "ours"))
    print(f"\n{cards:,} cards as {format}, on {CORES} cores")
    print(f"  compositor {ours}, {described('ours')} each; {quarter.peak_mib:.0f} MiB for a quarter as many")
    for peer in "pillow", "pyvips":
        out = folder / format / peer
        cost = timed(sys.executable, SCRIPTS / f"cards_{peer}.py", folder / "cards.csv", out, suffix)
        apart = np.median(
            [difference(each, out.with_name("ours") / each.name) for each in sorted(out.iterdir())[:9]]
        )
        assert apart < 8, f"{peer} drew other cards: {apart:.1f} levels apart"
        ratio = cost.seconds / ours.seconds
        print(f"  {peer:10} {cost}, {described(peer)} each; {ratio:.2f}× as long; {apart:.1f} levels apart")
    shutil.rmtree(folder / format)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=1000)
    parser.add_argument("--photos", type=int, default=20, help="how many different ones the cards use")
    parser.add_argument("--new-photos", action="store_true", help="each card has a file of its own")
    parser.add_argument("--formats", nargs="+", choices=("png", "jpeg"), default=["png", "jpeg"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder), options.cards, options.photos, options.new_photos)
        for format in options.formats:
            compare(Path(folder), format, options.cards)


if __name__ == "__main__":
    main()
