"""With a real model, on scikit-image's photos."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data

from compositor.cli import main
from tests.photos.test_cutouts import alone

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _real(models, isnet, monkeypatch):
    monkeypatch.setenv("COMPOSITOR_CUTOUT_MODEL", str(isnet))


def block(page, language, word):
    blocks = re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    return next(each for each in blocks if word in each)


def test_the_guides_listings(runs):
    shutil.copytree(ROOT / "samples" / "photos", "samples/photos")
    Path("photos").mkdir()
    for name, photo in (
        ("coffee", data.coffee()),
        ("astronaut", data.astronaut()),
        ("bike", data.stereo_motorcycle()[0]),
    ):
        Image.fromarray(photo).save(f"photos/{name}.jpg", quality=92)
    assert main(shlex.split(block("docs/photos.md", "sh", "batch").replace("\\\n", ""))[1:]) == 0
    files = list(Path("out").glob("*.png"))
    assert len(files) == 9 and len(runs) == 3
    for file in files:
        pixels = np.asarray(Image.open(file).convert("RGB"), int)
        apart = abs(pixels - pixels[:, :1]).max(-1)
        rows, columns = np.nonzero(apart > 100)
        assert rows.min() > 0.08 * len(pixels) and rows.max() < 0.92 * len(pixels)
        assert max(np.ptp(rows) / len(pixels), np.ptp(columns) / pixels.shape[1]) > 0.6
        assert apart[rows.max() + 2].max() > 30


def test_the_readmes_title_stands_behind_her(compositor):
    Image.fromarray(data.astronaut()).save("portrait.jpg", quality=92)
    board = json.loads(block("README.md", "json", '"subject"'))
    photo, title = board["layers"]
    letters = compositor.render({"width": 1080, "height": 1080, "layers": [title]}).array[..., 3] == 255
    changed = (compositor.render(board).array != compositor.render({"layers": [photo]}).array).any(-1)
    assert letters[150:330, 390:560].mean() > 0.2 and not changed[150:330, 390:560].any()
    assert changed[:280, :290][letters[:280, :290]].all() and changed[:, 680:][letters[:, 680:]].mean() > 0.95


def test_the_lemur_is_better_than_the_models_own_matte(compositor, corpus):
    folder = corpus / "cutouts" / "pymatting"
    got = compositor.render(alone(folder / "lemur.png", cutout=True)).array.astype(float)
    (raw,) = Path("cache/compositor").glob("estimates-*/*/*.png")
    photo, truth = (
        np.asarray(Image.open(folder / name), float) for name in ("lemur.png", "lemur_cutout.png")
    )
    raw = np.asarray(Image.open(raw).resize(photo.shape[1::-1], Image.Resampling.BILINEAR))
    assert abs(got - truth)[..., 3].mean() < min(0.9 * abs(raw - truth[..., 3]).mean(), 0.02 * 255)
    soft = (got[..., 3] > 12) & (got[..., 3] < 243)
    green, before = (
        (each[..., 1] - each[..., ::2][..., :2].max(-1)) * got[..., 3] / 255 for each in (got, photo)
    )
    assert green[soft].mean() < 1 < 5 < before[soft].mean()
