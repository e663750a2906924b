"""Errors that only the engine can find, because they depend on files or on the view."""

import numpy as np
import pytest

from compositor import Compositor
from compositor.errors import DamagedFile, InvalidInput, LimitExceeded, UnsupportedFile
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close

PHOTO = art.noise(0, 20, 12)
NAMING_A_FILE = {
    "image": lambda file: {"image": file},
    "mask": lambda file: {"fill": "red", "mask": {"image": file}},
    "depth": lambda file: {"fill": "red", "depth": {"map": file, "white": "near"}},
    "displace": lambda file: {"fill": "red", "displace": {"map": file, "amount": 1}},
}


def refusal(compositor, board, kind, **view):
    """The layer and the field that are blamed. The engine must go on working."""
    with pytest.raises(kind) as caught:
        compositor.render(board, **view)
    assert_close(compositor.render(scene({"fill": "red"}, size=(2, 2))).array, (255, 0, 0, 255), 0)
    return caught.value.layer, (caught.value.field or "").split(".")[0]


@pytest.mark.parametrize("field", NAMING_A_FILE)
def test_a_bad_file_is_blamed_on_its_layer_and_field(compositor, field):
    png = compositor.render({"layers": [{"image": PHOTO}]}).encode()
    for file, kind in ((b"no picture at all", UnsupportedFile), (png[: len(png) // 2], DamagedFile)):
        board = scene(
            {"id": "group", "layers": [{"id": "bad", **NAMING_A_FILE[field](file)}, {"fill": "#0008"}]}
        )
        assert refusal(compositor, board, kind) == ("bad", field)


@pytest.mark.parametrize("crop", [(0, 0, 21, 12), (15, 0, 6, 5), (0, 12, 5, 1)])
def test_a_crop_outside_the_image(compositor, crop):
    assert refusal(compositor, scene({"id": "cut", "image": PHOTO, "crop": crop}), InvalidInput) == (
        "cut",
        "crop",
    )


@pytest.mark.parametrize("region", [(-1, 0, 9, 9), (60, 0, 5, 5), (0, 48, 5, 5), (5, 5, 0, 5), (9, 9, -3, 3)])
def test_a_region_that_is_not_on_the_canvas(compositor, region):
    assert refusal(compositor, scene(), InvalidInput, region=region) == (None, "region")


def test_a_canvas_with_no_size(compositor):
    assert refusal(compositor, {"layers": [{"fill": "red"}]}, InvalidInput)[1] == "width"


@pytest.mark.parametrize(
    ("field", "make"),
    [("blur", lambda px: px), ("shadow", lambda px: {"blur": px}), ("outline", lambda px: {"width": px})],
)
@pytest.mark.parametrize(("px", "layer_scale", "view_scale"), [(501, 1, 1), (300, 2, 1), (300, 1, 2)])
def test_an_effect_past_its_limit_in_output_pixels(compositor, field, make, px, layer_scale, view_scale):
    board = scene(rect("red", 0, 0, 9, 9, id="wide", scale=layer_scale, **{field: make(px)}))
    assert refusal(compositor, board, LimitExceeded, scale=view_scale) == ("wide", field)


@pytest.mark.parametrize(("size", "scale"), [((32_769, 1), 1), ((13_000, 13_000), 1), ((64, 48), 1000)])
def test_an_output_past_its_limit(compositor, size, scale):
    with pytest.raises(LimitExceeded, match="max_output"):
        compositor.render(scene(size=size), scale=scale)


def test_a_small_view_of_a_huge_canvas_is_allowed(compositor):
    board = scene(rect("red", 900_000, 900_000, 2, 4), size=(10**6, 10**6))
    assert compositor.render(board, region=(899_999, 900_000, 4, 1)).array[..., 3].tolist() == [
        [0, 255, 255, 0]
    ]
    assert compositor.pick(board, 900_001, 900_003).v == 3.5


def test_all_the_images_of_a_scene_are_limited_together():
    with Compositor(max_decoded_bytes=100_000) as small:
        small.render(scene(*[{"image": art.noise(0, 100, 100)}] * 5))
        with pytest.raises(LimitExceeded, match="max_decoded_bytes"):
            small.render(scene(*({"image": art.noise(seed, 100, 100)} for seed in range(3))))


@pytest.mark.parametrize(
    "fields",
    [
        {"width": 1e-9},
        {"width": 1e7, "height": 1e-7, "rotation": 30},
        {"scale": 1e-300},
        {"scale": 1e4, "width": 1e7, "rotation": 45},
        {"crop": (3, 3, 1e-9, 1e-9), "width": 20},
        {"corners": [(0, 0), (1e7, 0), (1e7, 1e-3), (0, 40)]},
        {"shadow": {"x": 1e7, "skew": 89.999, "squash": 100}},
        {"depth": {"map": np.full((2, 2), np.nan, np.float32), "white": "near"}},
        {"depth": {"map": np.ones((2, 2), np.float32), "white": "near"}},
    ],
    ids=lambda fields: str(fields)[:50],
)
def test_extreme_values_draw_or_are_refused(compositor, fields):
    board = scene(
        {"id": "odd", "image": PHOTO, **fields}, rect("lime", 60, 44, 4, 4, depth=0), background="white"
    )
    try:
        pixels = compositor.render(board).array
    except InvalidInput as error:
        assert error.layer == "odd"
    else:
        assert_close(pixels[..., 3], 255, 0)
        assert_close(pixels[44:, 60:], (0, 255, 0, 255), 0)
