"""The guides' commands run as they stand, in a copy of the samples."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import zxingcpp
from PIL import Image

from compositor.cli import main
from tests.service.web import website

ROOT = Path(__file__).parents[2]


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """Draws a sample's artwork, and gives the words of its guide's batch commands."""

    def of(name):
        shutil.copytree(ROOT / "samples" / name, tmp_path / name, ignore=shutil.ignore_patterns("art", "out"))
        monkeypatch.chdir(tmp_path / name)
        runpy.run_path(str(Path("artwork.py").absolute()), run_name="__main__")
        page = (ROOT / "docs" / f"{name}.md").read_text("utf-8").replace("\\\n", "")
        return [shlex.split(line) for line in re.findall("compositor (batch .*)", page)]

    return of


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB"), int)


def share(picture, color):
    return (abs(picture - color).max(-1) < 12).mean()


def test_listings(commands, monkeypatch):
    [command] = commands("listings")
    with website() as site:
        for photo in Path("art").glob("*.jpg"):
            site.add(f"/{photo.name}", photo.read_bytes())
        table = Path("products.csv")
        table.write_text(table.read_text("utf-8").replace("127.0.0.1:8010", site.host), "utf-8")
        monkeypatch.setenv("COMPOSITOR_ALLOWED_HOSTS", site.host)
        assert main(command) == 0
    for name in "mug", "bottle", "lamp":
        for width, height in (1080, 1080), (1080, 1920), (1200, 630):
            picture = pixels(path := f"out/{name}-{width}x{height}.png")
            assert picture.shape[:2] == (height, width)
            assert zxingcpp.read_barcode(Image.open(path)).text == f"https://example.com/p/{name}"
            assert (share(picture, (200, 40, 60)) > 0.002) == (name != "mug"), "the ribbon"
            assert share(picture, (0, 177, 64)) == 0 and (picture == 255).all(-1).mean() < 0.05, (
                "the backdrop"
            )
            picture[48:-48, 48:-48] = 251, 248, 243
            assert share(picture, (251, 248, 243)) == 1, "the margin"


def test_light_artwork_shows_on_a_black_shirt_and_artwork_wraps_a_mug(commands):
    _, dark, mugs, *_ = commands("mockups")
    assert main(dark) == main(mugs) == 0
    shirt = pixels("out/dark/night.png").mean(-1)
    assert (shirt[430:650, 320:680] > 200).mean() > 0.25 and shirt[700:880, 300:700].max() < 70
    columns = np.flatnonzero((pixels("out/mugs/rings.png")[545] != pixels("out/mugs/words.png")[545]).any(-1))
    assert np.ptp(columns) == pytest.approx(2 * 221 * np.sin(190 / 221), abs=4)
