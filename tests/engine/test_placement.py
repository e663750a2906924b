import numpy as np
import pytest

from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_matches, assert_same
from tests.reference.placement import ANCHORS

PHOTO = art.noise(0, 20, 12)


def alone(compositor, **fields):
    return compositor.render({"layers": [{"image": PHOTO, **fields}]}).array


def painted(compositor, layer, **view):
    """The left, top, right and bottom of all that it touches."""
    return compositor.render(scene(layer), **view).image.getbbox()


@pytest.mark.parametrize(
    ("fields", "size"),
    [
        ({}, (20, 12)),
        ({"width": 40}, (40, 24)),
        ({"height": 6}, (10, 6)),
        ({"crop": (2, 2, 5, 8)}, (5, 8)),
        ({"crop": (2, 2, 5, 8), "width": 10}, (10, 16)),
    ],
)
def test_the_canvas_is_the_first_images_box(compositor, fields, size):
    frame = compositor.render({"layers": [{"fill": "red"}, {"image": PHOTO, **fields}, {"image": PHOTO[:3]}]})
    assert (frame.width, frame.height) == size


def test_an_empty_scene_is_its_background(compositor):
    assert_close(compositor.render(scene(background="#10203040")).array, (16, 32, 48, 64), 0)
    assert_close(compositor.render(scene(), output="ids").array, 0, 0)
    assert compositor.pick(scene(background="red"), 1, 1) is None


@pytest.mark.parametrize(("flip", "axes"), [("x", 1), ("y", 0), ("both", (0, 1))])
def test_flips_are_exact(compositor, flip, axes):
    assert_close(alone(compositor, flip=flip), np.flip(PHOTO, axes), 0)


@pytest.mark.parametrize("rotation", [90, 180, 270, -90, 360, 90 + 360 * 1000])
def test_quarter_turns_are_clockwise_and_exact(compositor, rotation):
    expected = np.rot90(PHOTO, -rotation // 90)
    height, width = expected.shape[:2]
    layer = {
        "image": PHOTO,
        "rotation": rotation,
        "anchor": "center",
        "x": width / 2 + 0.3,
        "y": height / 2 - 0.4,
    }
    assert_close(compositor.render(scene(layer, size=(width, height))).array, expected, 0)


@pytest.mark.parametrize("anchor", ANCHORS)
def test_the_scaled_boxs_anchor_lies_at_x_y(compositor, anchor):
    left, top = np.array([30, 24]) - np.multiply(ANCHORS[anchor], (20, 12))
    layer = rect("red", 30, 24, 10, 4, anchor=anchor, scale=(2, 3))
    assert painted(compositor, layer) == (left, top, left + 20, top + 12)


def test_it_turns_about_its_anchor_or_else_its_centre(compositor):
    assert painted(compositor, rect("red", 30, 20, 20, 10, rotation=90)) == (35, 15, 45, 35)
    assert painted(compositor, rect("red", 30, 20, 20, 10, rotation=90, anchor="top-left")) == (
        20,
        20,
        30,
        40,
    )


@pytest.mark.parametrize(
    ("x", "width", "edges"),
    [
        (3.49, 4, (3, 7)),
        (3.5, 4, (4, 8)),
        (2.5, 4, (3, 7)),
        (3.4, 4.2, (3, 8)),
        (3.1, 0.01, (3, 4)),
        (-0.5, 2, (0, 2)),
    ],
)
def test_snap(compositor, x, width, edges):
    assert painted(compositor, rect("red", x, 0, width, 5))[::2] == edges


def test_snap_is_in_output_pixels(compositor):
    assert painted(compositor, rect("red", 3.3, 0, 4, 5), scale=3)[::2] == (10, 22)


def test_an_unsnapped_edge_covers_its_share(compositor):
    layers = rect("red", 0.25, 0, 2.25, 1, snap=False), rect("red", 4.3, 0, 0.2, 1, snap=False)
    assert_close(compositor.render(scene(*layers, size=(6, 1))).array[..., 3], [[191, 255, 128, 0, 51, 0]])


def test_a_crop_shows_nothing_from_outside_it(compositor):
    framed = np.pad(art.solid((0, 0, 255, 255), 30, 30), ((9, 9), (9, 9), (0, 0)), constant_values=255)
    for placed in ({"width": 7}, {"width": 45}, {"width": 20, "rotation": 25}):
        layer = {"image": framed, "crop": (9, 9, 30, 30), "x": 5, "y": 2, **placed}
        assert_close(compositor.render(scene(layer, background="blue")).array, (0, 0, 255, 255))


@pytest.mark.parametrize(("focus", "left"), [(0, 0), (0.25, 2), (0.5, 4), (1, 8)])
def test_focus(compositor, focus, left):
    assert_close(
        alone(compositor, fit="cover", width=12, height=12, focus=(focus, 0)), PHOTO[:, left : left + 12], 0
    )
    contained = alone(compositor, fit="contain", width=28, height=12, focus=(focus, 0))
    assert_close(contained, np.pad(PHOTO, ((0, 0), (left, 8 - left), (0, 0))), 0)


def test_nearest_repeats_pixels(compositor):
    assert_close(alone(compositor, width=60, sampling="nearest"), PHOTO.repeat(3, 0).repeat(3, 1), 0)


@pytest.mark.parametrize("size", [(150, 110), (101, 75), (64, 48), (50, 200), (23, 17), (3, 2)], ids=str)
def test_each_level_of_reduction(compositor, size):
    layer = {"image": art.patchwork(0, 200, 150), "width": size[0], "height": size[1]}
    assert_matches(compositor, {"layers": [layer]}, picks=1)


def test_a_huge_layer_stays_accurate(compositor):
    layer = {
        "image": PHOTO,
        "width": 2e5,
        "anchor": (0.3, 0.5),
        "x": 30,
        "y": 20,
        "rotation": 20,
        "sampling": "nearest",
    }
    expected = PHOTO[5:7, 5:7]
    pixels = compositor.render(scene(layer)).array
    assert_close(pixels[np.ix_([8, 32], [18, 42])], expected, 0)


def test_a_layer_far_away_changes_nothing(compositor):
    far = rect("red", -1e7, 1e7, 50, 50, rotation=10, blur=3, blend="multiply")
    assert_same(compositor, scene({"image": PHOTO}, far), scene({"image": PHOTO}), 0)


def test_layout_gives_corners_and_numbers(compositor):
    group = {
        "id": "g",
        "x": 10,
        "scale": 2,
        "layers": [rect("red", 1, 2, 3, 4, id="a"), {"id": "b", "adjust": []}],
    }
    layout = compositor.layout(scene(group, rect("red", 30, 20, 20, 10, id="c", rotation=90)))
    assert [(layer.id, layer.groups, layer.number) for layer in layout.layers] == [
        *(("g", [], None), ("a", ["g"], 1), ("b", ["g"], 2), ("c", [], 3))
    ]
    assert np.allclose(layout.layers[1].corners, [(12, 4), (18, 4), (18, 12), (12, 12)])
    assert np.allclose(layout.layers[3].corners, [(45, 15), (45, 35), (35, 35), (35, 15)])
