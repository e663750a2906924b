"""Under fog, a lens and a camera, a picture is the same however it is come by."""

import numpy as np
import pytest

from compositor import Compositor
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, premultiplied
from tests.engine.dice import Dice, seeds
from tests.engine.test_camera import camera_of
from tests.engine.test_random_scenes import EVERYTHING
from tests.layered.helpers import drawn

SIZE = 300, 280
DEPTHS = 0.6 + 0.4 * art.waves(0, *SIZE, 1)[..., 0]
DEPTHS[200:262, 190:262] -= 0.55
PHOTO = {
    "id": "photo",
    "image": art.smooth(0, *SIZE, turns=6),
    "depth": {"map": DEPTHS.astype(np.float32), "white": "far"},
}
CARD = rect("#fc0c", 225, 235, 50, 30, id="card", depth=0.4)
OPTICS = {
    "fog": {"fog": {"color": "silver"}},
    "lens": {"lens": {"focus": 0.5, "blur": 12}},
    "wide lens": {"lens": {"focus": (200, 210), "blur": 50}},
    "camera": {"camera": {"x": 25, "y": -10}},
    "zoom": {"camera": {"x": -5, "zoom": 1.15}},
    "all": {"fog": {"color": "#8888"}, "lens": {"focus": "card"}, "camera": {"x": 15}},
}
each_kind = pytest.mark.parametrize("photo", [PHOTO, PHOTO | {"depth": 0.9}], ids=["mapped", "flat"])
each_optics = pytest.mark.parametrize("optics", OPTICS.values(), ids=OPTICS)


@pytest.fixture(scope="module")
def sliced(tmp_path_factory):
    with Compositor(max_texture_side=256, data_dir=tmp_path_factory.mktemp("data")) as opened:
        yield opened


@each_kind
@each_optics
def test_slices_and_regions_equal_the_whole(compositor, sliced, photo, optics):
    board = scene(photo, CARD, size=SIZE, **optics)
    whole = compositor.render(board).array
    assert_close(sliced.render(board).array, whole, 1)
    assert_close(compositor.render(board, region=(211, 221, 70, 50)).array, whole[221:271, 211:281], 1)


@each_kind
@each_optics
@pytest.mark.parametrize("grouped", [False, True])
def test_an_edit_gives_exactly_a_whole_render(sliced, photo, optics, grouped):
    def board(**changes):
        layers = [photo, CARD | changes]
        return (
            scene({"layers": layers, **optics}, size=SIZE) if grouped else scene(*layers, size=SIZE, **optics)
        )

    stored = sliced.create_scene(board())
    for changes in {}, {"x": 20}, {"depth": 0.05}, {"visible": False}:
        assert np.array_equal(stored.render({"card": changes}).array, sliced.render(board(**changes)).array)


@each_kind
def test_each_frame_of_a_moving_camera_and_focus_is_its_still(compositor, photo):
    moves = {"camera.x": [[0, -9], [1, 9]], "lens.focus": [[0, 0], [1, 1]], "fog.end": [[0, 0.5], [1, 1]]}
    board = scene(photo, CARD, size=SIZE, fog={"color": "#8888"}, animate=moves, duration=1, fps=4)
    frames = [frame.array for frame in compositor.frames(board)]
    assert len(frames) == 4 and not np.array_equal(*frames[:2])
    for number, frame in enumerate(frames):
        assert np.array_equal(frame, compositor.render(board, time=number / 4).array)


@each_kind
@pytest.mark.parametrize("name", ["fog", "lens", "camera"])
@pytest.mark.parametrize("grouped", [False, True])
def test_an_export_looks_like_its_scene(compositor, tmp_path, photo, name, grouped):
    layers = [photo | {"width": 200}, CARD]
    board = scene({"layers": layers, **OPTICS[name]}) if grouped else scene(*layers, **OPTICS[name])
    board["width"], board["height"] = SIZE
    compositor.export(board, tmp_path / "out.ora")
    got = drawn(compositor, (tmp_path / "out.ora").read_bytes())
    assert_close(got, premultiplied(compositor.render(board).array))


@pytest.mark.parametrize("seed", seeds(6))
def test_among_every_other_feature_a_region_is_that_of_the_whole(compositor, seed):
    dice = Dice(f"optics {seed}")
    optics = {
        **dice.maybe(0.5, fog={"color": dice.color()}),
        **dice.maybe(0.7, lens={"focus": dice.number(0, 1), "blur": dice.number(2, 40)}),
        **dice.maybe(0.7, camera=camera_of(dice)),
    }
    board = dice.scene(dice.siblings(EVERYTHING.split(), 5), **optics)
    assert_close(
        premultiplied(compositor.render(board, region=(21, 13, 30, 27)).array),
        premultiplied(compositor.render(board).array)[13:40, 21:51],
    )
