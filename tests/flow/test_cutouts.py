"""The fields. tests/assets has the quality of the cut."""

import numpy as np
import pytest

from compositor import InvalidInput
from tests.engine.checks import assert_same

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
