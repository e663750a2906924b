"""The fields. tests/assets has the quality of the cut."""

import io

import numpy as np
import pytest
from PIL import Image

from compositor import Compositor, InvalidInput, LimitExceeded
from compositor.assets.library import Library
from tests.engine import art
from tests.engine.checks import assert_same
from tests.engine.test_cost import calls_to

WHITE, RED, BLUE = (255, 255, 255), (200, 0, 0), (0, 0, 200)
PHOTO = np.full((100, 120, 3), WHITE, np.uint8)
PHOTO[20:60, 10:50], PHOTO[35:45, 25:35], PHOTO[70:80, 90:110] = RED, WHITE, BLUE


def scene(**fields):
    return {"layers": [{"id": "it", "image": PHOTO, **fields}]}


@pytest.mark.parametrize(
    ("key", "alphas"),
    [
        (False, [255, 255, 255]),
        (True, [0, 255, 255]),
        ({}, [0, 255, 255]),
        ({"holes": True}, [0, 255, 0]),
        ({"color": "#c80000", "holes": True}, [255, 0, 255]),
        ({"color": "#ddd", "tolerance": 0.01}, [255, 255, 255]),
        ({"color": "#ddd", "tolerance": 0.3}, [0, 255, 255]),
    ],
)
def test_key(compositor, key, alphas):
    assert compositor.render(scene(key=key)).array[[5, 27, 40], [5, 17, 30], 3].tolist() == alphas


def test_trim_comes_before_fit_and_sizes_the_canvas(compositor):
    assert compositor.render(scene(trim=True)).array.shape[:2] == (60, 100)
    box = {"width": 50, "height": 50, "fit": "contain"}
    assert_same(compositor, scene(trim=True, **box), scene(crop=[10, 20, 100, 60], **box))


def test_trim_narrows_a_crop(compositor):
    assert_same(compositor, scene(trim=True, crop=[0, 5, 70, 90]), scene(crop=[10, 20, 40, 40]))
    with pytest.raises(InvalidInput, match="leaves the image"):
        compositor.render(scene(trim=True, crop=[500, 0, 70, 90]))


def test_picks_refer_to_the_whole_image_and_pass_through_what_is_keyed(compositor):
    both = scene(key=True, trim=True)
    hit = compositor.pick(both, 5, 5)
    assert (hit.u, hit.v) == pytest.approx((15.5, 25.5), abs=1) and compositor.pick(both, 70, 10) is None


def test_one_file_may_be_keyed_in_one_layer_and_not_in_another(compositor):
    pair = {"layout": {}, "layers": [{"image": PHOTO, "key": True}, {"image": PHOTO}]}
    assert compositor.render(pair).array[5, [5, 125], 3].tolist() == [0, 255]


def test_an_image_with_no_depth_of_its_own_says_so(compositor):
    with pytest.raises(InvalidInput, match="layer 'it', field 'depth': the file holds no depth"):
        compositor.render(scene(depth="embedded"))


def matte(left, top, right, bottom):
    values = np.zeros((100, 120), np.uint8)
    values[top:bottom, left:right] = 255
    return values


def size_in_layout(compositor, board):
    return next((each.width, each.height) for each in compositor.layout(board).layers if each.id == "it")


@pytest.mark.parametrize("image", [PHOTO, art.noise(0, 120, 100)], ids=["on white", "busy"])
@pytest.mark.parametrize(
    "mask", [{"image": matte(5, 30, 45, 90)}, {"image": ~matte(5, 30, 45, 90), "invert": True}]
)
def test_trim_keeps_what_a_mask_leaves(compositor, image, mask):
    masked = {"image": image, "mask": mask}
    assert_same(compositor, scene(trim=True, **masked), scene(crop=[5, 30, 40, 60], **masked))
    assert_same(
        compositor, scene(trim=True, crop=[20, 0, 90, 70], **masked), scene(crop=[20, 30, 25, 40], **masked)
    )


def test_trim_with_a_key_and_a_mask_or_with_a_mask_over_the_box(compositor):
    mask = {"image": matte(30, 0, 120, 65)}
    assert size_in_layout(compositor, scene(trim=True, key=True, mask=mask)) == (20, 40)
    assert size_in_layout(compositor, scene(trim=True, mask=mask | {"over": "box"})) == (100, 60)


def test_trim_keeps_what_any_frame_of_a_cropped_image_or_of_a_mask_shows(compositor):
    def film(*frames):
        first, *others = map(Image.fromarray, frames)
        first.save(file := io.BytesIO(), "GIF", save_all=True, append_images=others, duration=100)
        return file.getvalue()

    moving = film(matte(10, 10, 30, 30), matte(50, 20, 70, 60))
    assert size_in_layout(compositor, scene(trim=True, mask={"image": moving})) == (60, 50)
    assert size_in_layout(compositor, scene(trim=True, image=moving, crop=[2, 2, 100, 90])) == (60, 50)


CUT_OUT = {"id": "it", "image": PHOTO, "key": True, "trim": True}


@pytest.mark.parametrize(
    "layer",
    [
        CUT_OUT | {"visible": False},
        {"layers": [CUT_OUT], "visible": False, "rotation": 9},
        {"layers": [CUT_OUT | {"visible": False}], "layout": {}},
        {"layers": [CUT_OUT | {"visible": False}], "x": 4},
    ],
)
def test_a_hidden_layer_is_neither_keyed_nor_trimmed(monkeypatch, layer):
    decoded = calls_to(monkeypatch, Library, "pixels")
    with Compositor() as fresh:
        fresh.layout(art.scene(layer))
        fresh.render(art.scene(layer), time=1)
    assert not decoded


def test_unless_the_canvas_or_a_group_needs_its_size(compositor):
    hidden = CUT_OUT | {"visible": False}
    assert size_in_layout(compositor, {"layers": [hidden]}) == (100, 60)
    assert size_in_layout(compositor, art.scene({"layers": [{"layers": [hidden]}], "rotation": 9})) == (
        100,
        60,
    )


@pytest.mark.parametrize("call", ["layout", "render", "labels"])
def test_too_much_keying_is_refused_before_any_image_is_decoded(monkeypatch, call):
    decoded = calls_to(monkeypatch, Library, "pixels")
    layers = ({"image": PHOTO, "key": {"tolerance": 0.1 + n / 100}, "trim": True} for n in range(20))
    with Compositor(max_work=10**6) as small, pytest.raises(LimitExceeded, match="max_work"):
        getattr(small, call)(art.scene(*layers))
    assert not decoded
