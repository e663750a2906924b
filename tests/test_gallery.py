"""Each sample shows what the gallery says that it does."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[1]
PAPER, BLUE, RED = (244, 241, 234), (42, 125, 225), (255, 90, 60)


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gallery") / "new"
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "samples" / "gallery")
        runpy.run_path(str(ROOT / "samples" / "gallery" / "draw_all.py"))["draw_all"](folder)
    return {path.stem: np.asarray(Image.open(path), int) for path in folder.iterdir()}


def over(color, alpha, behind):
    return pytest.approx(np.multiply(color, alpha / 255) + np.multiply(behind, 1 - alpha / 255), abs=2)


def test_the_docs_show_todays_pictures(drawn):
    assert len(drawn) == 14
    for name, picture in drawn.items():
        shown = np.asarray(Image.open(ROOT / "docs" / "images" / f"{name}.png"), int)
        assert (abs(picture - shown) > (257 if name == "depth" else 4)).mean() < 0.01, name


def test_the_conflict_and_its_remedies(drawn):
    panels = [drawn["transparency"][10:160, 15 + 180 * at : 175 + 180 * at] for at in range(5)]
    assert [tuple(panel[115, 115]) for panel in panels] == [PAPER, BLUE, BLUE, BLUE, BLUE]
    assert [tuple(panel[60, 60]) for panel in panels] == [RED, RED, RED, BLUE, RED]
    assert panels[1][60, 112, 0] > 240 > 100 > panels[2][60, 112, 0]  # The halo.
    assert abs(panels[2] - panels[4]).max() <= 1  # Pipeline state blends in half floats.
    alpha = 255 * np.clip((1 - np.hypot(np.arange(60) + 0.5, 0.5) / 57.6) / 0.45, 0, 1)  # As orb.svg fades.
    assert panels[2][60, 60:120] == over(RED, alpha[:, None], BLUE)
    assert panels[4][60, 60:120] == over(RED, alpha[:, None], BLUE)


def test_crossing_sheets_change_places(drawn):
    red, blue = (np.multiply(color, 216 / 255) + np.multiply(PAPER, 39 / 255) for color in (RED, BLUE))
    assert drawn["crossing"][150, 120] == over(RED, 216, blue)
    assert drawn["crossing"][150, 380] == over(BLUE, 216, red)
    assert drawn["depth"][150, 45] < drawn["depth"][150, 240] < drawn["depth"][5, 5] == 65535


def test_the_peak_hides_the_caption(drawn):
    white = (drawn["caption"] == 255).all(-1)
    assert white[110:230, 50:300].mean() > 0.3 and not white[170:230, 400:470].any()


def test_styles_and_adjustments(drawn):
    assert drawn["styles"][135, 450, 0] > 60 > drawn["styles"][170, 450, 0]  # The glow fades.
    assert drawn["styles"][240, 378].min() > 245  # The diamond's middle.
    panels = [drawn["adjustments"][10 + at // 5 * 135 :, 10 + at % 5 * 178 :][:100, :168] for at in range(10)]
    assert set(np.unique(panels[1])) == {0, 255}
    assert all(abs(panel - panels[0]).mean() > 4 for panel in panels[1:])


def test_stencils(drawn):
    assert tuple(drawn["stencil-outline"][30, 160]) == (28, 35, 51)
    assert drawn["stencil-mirror"][200, 160, 0] > drawn["stencil-mirror"][180, 50, 0]
    assert tuple(drawn["stencil-mirror"][228, 160]) == tuple(drawn["stencil-clip"][30, 30]) == PAPER
    assert tuple(drawn["stencil-clip"][150, 160]) == (67, 53, 107)
    assert drawn["stencil-once"][110, 160] == over(BLUE, 128, PAPER)
    shadow = drawn["stencil-shadow"]
    assert tuple(shadow[100, 150]) == BLUE and shadow[160, 260, 0] < 140 < 240 < shadow[40, 260, 0]


def test_only_the_centre_reads_outside(drawn):
    tinted = drawn["centroid"][:248, :, 1] < drawn["centroid"][:248, :, 0]
    assert tinted[:, :256].any() and not tinted[:, 256:].any()
