"""The guides run as they stand, in a copy of the samples."""

import multiprocessing
import os
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from compositor.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """The commands run in this process, which has its pipelines compiled already."""
    shutil.copytree(ROOT / "samples", tmp_path / "samples", ignore=shutil.ignore_patterns("art", "out"))
    monkeypatch.chdir(tmp_path)

    def follow(guide, url=""):
        page = (ROOT / "docs" / guide).read_text()
        for command, *arguments in map(
            shlex.split, re.search("```sh\n(.*?)```", page, re.DOTALL)[1].splitlines()
        ):
            if command == "cd":
                os.chdir(*arguments)
                monkeypatch.syspath_prepend(Path.cwd())
            elif command == "python":
                runpy.run_path(str(Path(*arguments).absolute()), run_name="__main__")
            else:
                assert (command, main(arguments)) == ("compositor", 0)
        for block in re.findall("```python\n(.*?)```", page, re.DOTALL):
            exec(block.replace("http://127.0.0.1:8000", url), {})

    return follow


def pictures(pattern):
    return {path.stem: np.asarray(Image.open(path).convert("RGB"), int) for path in Path().glob(pattern)}


def test_cards(follow, server, capsys):
    follow("cards.md", server.url)
    cards = pictures("out/*.png")
    assert sorted(cards) == ["first-light", "huetten", "packing"]
    assert cards["packing"][98, 80].tolist() == [0x8E, 0xE3, 0xB5]
    assert all((card[160:480, 72:832] == 255).all(-1).mean() > 0.05 for card in cards.values())
    assert server.http.get(capsys.readouterr().out.split()[-1]).headers["content-type"] == "image/jpeg"


def test_ads(follow):
    follow("ads.md")  # With --check, so they have no findings.
    ads = pictures("out/*.png")
    assert len(ads) == 12 and {each.shape[1::-1] for each in ads.values()} == {
        (1200, 630),
        (1080, 1920),
        (300, 250),
        (728, 90),
    }
    on_sale = {
        name.partition("-")[0] for name, each in ads.items() if (each == (0xC8, 0x1E, 0x3C)).all(-1).any()
    }
    assert on_sale == {"headphones"} and Path("out/review.html").exists()


def test_mockups(follow):
    follow("mockups.md")
    shirts = pictures("out/*.png")
    rows, columns = np.nonzero((shirts["rings"] != shirts["words"]).any(-1))
    assert len(shirts) == 3 and len(rows) > 50_000
    assert 310 < columns.min() < columns.max() < 690 and 260 < rows.min() < rows.max() < 700
    tinted = pictures("out/*.webp")
    assert len(tinted) == 6 and tinted["rings-gold"][800, 500, 2] < 30 < tinted["rings-gold"][800, 500, 0]


def test_training_images_as_files_and_from_a_worker_process(follow):
    follow("training.md")
    coco = COCO("out/annotations.json")
    assert (len(coco.imgs), len(COCO("validation/annotations.json").imgs)) == (20, 5)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        image, target = pool.apply(sys.modules["fruit"].Heaps().__getitem__, [0])
    kept = [each for each in coco.imgToAnns[1] if each["area"] >= 50]
    assert target["labels"].tolist() == [each["category_id"] for each in kept]
    assert (target["masks"] == [coco.annToMask(each) for each in kept]).all()
    red, _, blue = image[:, target["masks"][target["labels"] == 2].any(0)].mean(1)
    assert red > 0.8 > 0.4 > blue  # The second class is the oranges.
