import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.ndimage import maximum_filter, minimum_filter

from compositor import InvalidInput
from tests.assets.test_depth import DISC, heic
from tests.engine import art
from tests.engine.art import rect, scene, solid
from tests.engine.checks import assert_close, assert_matches, assert_same, picked, premultiplied
from tests.reference.color import recolor, to_srgb


def test_a_near_layer_listed_first_punches_no_hole(compositor):
    near = (
        np.array([[(0, 255, 0, 0), (255, 0, 0, 128), (255, 0, 0, 255)]], np.uint8).repeat(40, 0).repeat(40, 1)
    )
    layers = [{"image": near, "depth": 0.1}, {"image": solid((0, 0, 255, 255), 120, 40), "depth": 0.9}]
    expected = (
        np.array([[(0, 0, 255, 255), (128, 0, 127, 255), (255, 0, 0, 255)]]).repeat(40, 0).repeat(40, 1)
    )
    assert_close(compositor.render({"layers": layers, "background": "white"}).array, expected)


def test_depth_order_is_list_order_once_sorted(compositor):
    layers = [{"image": art.patchwork(at, 90, 90), "x": at * 5, "rotation": at * 20} for at in range(6)]
    shuffled = [layers[at] | {"depth": 1 - at / 5} for at in (3, 5, 0, 2, 4, 1)]
    assert_same(compositor, scene(*shuffled, size=(120, 90)), scene(*layers, size=(120, 90)), 0)


@pytest.mark.parametrize(("near", "far"), [(0.5, 0.5 + 1e-12), (0, 1e-300), (1 - 1e-15, 1)])
def test_close_depths_never_fight(compositor, near, far):
    board = scene({"id": "near", "fill": "lime", "depth": near}, {"fill": "red", "depth": far})
    assert_close(compositor.render(board).array, (0, 255, 0, 255), 0)
    assert compositor.pick(board, 5, 5).layer == "near"


@pytest.mark.parametrize("depth", [0, 1, [0.3] * 4, [0, 1, 0.2, 0.7]], ids=str)
@pytest.mark.parametrize("alpha", ["ff", "80"])
def test_the_later_layer_wins_a_tie(compositor, depth, alpha):
    layers = [{"id": name, "fill": name + alpha} for name in ("#ff0000", "#00ff00", "#0000ff")]
    tied = scene(*(layer | {"depth": depth} for layer in layers), rect("white", 0, 0, 9, 9, depth=0))
    assert_same(compositor, tied, scene(*layers, rect("white", 0, 0, 9, 9)))
    assert [hit.layer for hit in compositor.pick_all(tied, 30, 20)] == ["#0000ff", "#00ff00", "#ff0000"]


def test_children_never_interleave_with_outside_layers(compositor):
    group = {"layers": [{"id": "inner", "fill": "red", "depth": 0}], "depth": 0.8}
    board = scene({"id": "outer", "fill": "blue", "depth": 0.6}, group)
    assert_close(compositor.render(board).array, (0, 0, 255, 255), 0)
    assert [(hit.layer, hit.depth) for hit in compositor.pick_all(board, 1, 1)] == [
        ("outer", 0.6),
        ("inner", 0.8),
    ]


def test_two_crossing_sheets_equal_their_halves(compositor):
    red, blue = "#ff000099", "#0000ff99"
    crossing = scene({"fill": red, "depth": [0, 1, 1, 0]}, {"fill": blue, "depth": [1, 0, 0, 1]})
    halves = [rect(fill, x, 0, 32, 48) for fill, x in ((blue, 0), (red, 0), (red, 32), (blue, 32))]
    assert_same(compositor, crossing, scene(*halves))
    assert [picked(compositor, crossing, x, 9) for x in (31, 32)] == ["layer-1", "layer-2"]


@pytest.mark.parametrize("count", [3, 32, 33, 300])
def test_any_number_of_translucent_layers_cross_in_true_order(compositor, count):
    rng, width, height = np.random.default_rng(0), 16, 12
    colors, corners = rng.integers(0, 256, (count, 3)), rng.random((count, 4))
    alphas = rng.choice([0.01, 0.02, 0.3], count, p=[0.5, 0.47, 0.03]) ** (count / 300) ** 0.3
    layers = [
        {"fill": "#" + bytes(color.tolist()).hex(), "opacity": alpha, "depth": depth.tolist()}
        for color, alpha, depth in zip(colors, alphas, corners, strict=True)
    ]
    u, v = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    depths = np.tensordot(corners, [(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v], 1)
    expected = np.zeros((height, width, 4))
    for turn in np.argsort(-depths, axis=0):
        expected += (np.insert(colors[turn], 3, 255, axis=2) - expected) * alphas[turn, None]
    board = scene(*layers, size=(width, height), antialias="none")
    assert_close(premultiplied(compositor.render(board).array), expected)
    assert_close(compositor.render(board, output="ids").array, depths.argmin(0) + 1, 0)
    stack = compositor.pick_all(board, 5, 7)
    assert [hit.layer for hit in stack] == [f"layer-{at + 1}" for at in np.argsort(depths[:, 7, 5])]


@pytest.mark.parametrize(
    ("values", "fields", "depths"),
    [
        (np.array([[0, 51, 255]], np.uint8), {"white": "far"}, [0, 0.2, 1]),
        (np.array([[51, 102, 204]], np.uint8), {"white": "near"}, [0.8, 0.6, 0.2]),
        (np.array([[0, 32768, 32769]], np.uint16), {"white": "far"}, [0, 32768 / 65535, 32769 / 65535]),
        (np.array([[0, 51, 255]], np.uint8), {"white": "far", "near": 0.25, "far": 0.75}, [0.25, 0.35, 0.75]),
        (np.array([[-5, 0, 15]], np.float32), {"white": "far"}, [0, 0.25, 1]),
        (
            np.array([[2, np.inf, 6, np.nan, -np.inf, 3]], np.float32),
            {"white": "near"},
            [1, 1, 0, 1, 1, 0.75],
        ),
        (np.array([[2, np.nan, 6]], np.float64), {"white": "far", "far": 0.5}, [0, 0.5, 0.5]),
    ],
)
def test_what_a_maps_values_mean(compositor, values, fields, depths):
    board = scene({"fill": "red", "depth": {"map": values, **fields}}, size=(values.shape[1], 1))
    assert_close(compositor.render(board, output="depth").array, [depths], 4e-6)
    assert_close(compositor.render(board, output="ids").array, 1, 0)


@pytest.mark.parametrize("over", ["source", "box"])
def test_a_map_follows_crop_fit_and_flip(compositor, over):
    depth = {"map": art.grey(1, 20, 16), "white": "near", "over": over}
    photo = {
        "image": art.smooth(0, 60, 60),
        "crop": (10, 4, 44, 50),
        "fit": "cover",
        "flip": "x",
        "depth": depth,
    }
    assert_matches(compositor, scene(photo | {"width": 64, "height": 48}, {"fill": "#00f8"}))


def test_depth_shows_as_grey(compositor):
    frame = compositor.render(scene(rect("red", 0, 0, 1, 1), size=(2, 1)), output="depth")
    assert frame.array.tolist() == [[0.5, 1]]
    assert (np.asarray(frame.image) >> 8).tolist() == [[0x80, 0xFF]]


def test_a_layer_in_a_real_photo_is_hidden_by_exactly_what_is_nearer(compositor, corpus, tmp_path):
    folder = corpus / "depth" / "middlebury"
    disparity = np.load(folder / "motorcycle_disp.npz")["arr_0"]
    np.save(tmp_path / "disparity.npy", disparity)
    photo = {
        "image": folder / "motorcycle_left.png",
        "depth": {"map": tmp_path / "disparity.npy", "white": "near"},
    }
    board = {"layers": [photo, {"fill": "magenta", "depth": 0.5}], "antialias": "none"}

    known = disparity[np.isfinite(disparity)]
    nearness = np.where(np.isfinite(disparity), (disparity.astype(float) - known.min()) / np.ptp(known), 0)
    in_front, level = nearness > 0.5, abs(nearness - 0.5) < 1e-5
    assert 0.2 < in_front.mean() < 0.8
    expected = np.where(in_front[..., None], compositor.render({"layers": [photo]}).array, (255, 0, 255, 255))
    assert_close(compositor.render(board).array, expected, 0, level, least_compared=0.999)
    assert_close(compositor.render(board, output="ids").array, 2 - in_front, 0, level)


def floats(*values):
    return np.array([values], np.float32)


def depths_of(compositor, values, **fields):
    layer = {"fill": "red", "depth": {"map": values, "white": "far", **fields}}
    return compositor.render(scene(layer, size=values.shape[::-1]), output="depth").array


def test_float_maps_share_one_scale(compositor):
    red = {"fill": "red", "depth": {"map": floats(1, 2), "white": "far"}}
    blue = {"fill": "blue", "depth": {"map": floats(10, 20), "white": "far"}}
    assert_close(compositor.render(scene(red, blue, size=(2, 1))).array, (255, 0, 0, 255), 0)
    assert_close(compositor.render(scene(red, blue, size=(2, 1)), output="depth").array, [[0, 1 / 19]], 1e-6)
    blue["depth"]["range"] = 15, 20
    assert compositor.render(scene(red, blue, size=(2, 1)), output="ids").array.tolist() == [[2, 2]]


def test_our_own_depth_comes_back_as_it_was(compositor):
    board = scene(rect("red", 0, 0, 1, 1, depth=0.3), rect("red", 1, 0, 1, 1, depth=0.6), size=(2, 1))
    assert_close(depths_of(compositor, compositor.render(board, output="depth").array), [[0.3, 0.6]], 1e-6)


@pytest.mark.parametrize("sky", [np.inf, 65504, 1e10])
def test_a_huge_value_is_the_sky(compositor, sky):
    assert_close(depths_of(compositor, floats(2, 4, 10, sky)), [[0, 0.25, 1, 1]], 1e-6)


def test_a_map_in_false_colour_is_refused(compositor):
    colors = np.uint8([[(0, 0, 255), (255, 255, 0), (255, 0, 0)]])
    with pytest.raises(InvalidInput, match=r"depth\.map.*not grey"):
        compositor.render(scene({"fill": "red", "depth": {"map": colors, "white": "near"}}), output="depth")


def test_a_portrait_as_a_map_gives_its_depth(compositor):
    board = scene({"fill": "red", "depth": {"map": heic(1)}}, size=DISC.shape[::-1])
    depths = compositor.render(board, output="depth").array
    assert np.median(depths[DISC]) < 0.2 and np.median(depths[~DISC]) > 0.8


def test_depth_follows_displace(compositor):
    image = np.tile(np.uint8(255) * (np.arange(20) >= 10), (4, 1))
    push = {"map": solid((255, 128, 0, 255), 1, 1), "amount": 4}
    board = {"layers": [{"image": image, "depth": {"map": image, "white": "near"}, "displace": push}]}
    assert [compositor.pick(board, x, 1).depth for x in (5, 7)] == [1, 0]


@pytest.mark.parametrize("depth", [[0, 1, 0.8, 0.1], {"map": art.grey(1, 20, 16), "white": "near"}], ids=type)
def test_displaced_layers_cross_where_their_depth_went(compositor, depth):
    layer = {"fill": "red", "depth": depth, "displace": {"map": art.smooth(2, 9, 9), "amount": 6}}
    assert_matches(compositor, scene(layer, {"fill": "#00f8"}))


@pytest.mark.parametrize("kind", ["reduced map", "corners"])
def test_the_line_where_layers_cross_is_smooth(compositor, kind):
    """Each pixel is within two of sixteen samples of its true area."""
    y, x = (np.mgrid[:768, :1024] + 0.5) / 4
    nearer = x + 0.3 * y < 150
    depth = {"map": nearer[2::4, 2::4] * np.uint8(255), "white": "near"}
    if kind == "corners":
        depth = [0.5 + (x + 0.3 * y - 150) / 400 for x, y in ((0, 0), (256, 0), (256, 192), (0, 192))]
    board = scene({"fill": "white", "depth": depth}, {"fill": "black"}, size=(256, 192))
    got, areas = (
        compositor.render(board, scale=0.25).array[..., 0],
        nearer.reshape(48, 16, 64, 16).mean((1, 3)),
    )
    assert_close(got, 255 * areas, 32)
    assert set(compositor.render(board | {"antialias": "none"}, scale=0.25).array.flat) == {0, 255}


@pytest.mark.parametrize("near_first", [False, True])
def test_two_passes_of_a_render_merge_to_the_render_of_both(compositor, tmp_path, near_first):
    tracer = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "samples/depth/tracer.py")))
    passes = tracer.BALLS[::2], [*tracer.BALLS[1::2], tracer.FLOOR]
    first, second = (tracer.trace(things, (240, 135)) for things in passes)
    tracer.save(tmp_path / "first.exr", *first)
    tracer.save(tmp_path / "second.exr", *second)
    layers = [{"image": tmp_path / f"{name}.exr", "depth": "embedded"} for name in ("first", "second")]
    light, _ = tracer.trace([*tracer.BALLS, tracer.FLOOR], (240, 135))
    winner = (first[1] < second[1]) + 2 * np.isfinite(first[1]) + 4 * np.isfinite(second[1])
    assert (winner == 6).sum() > 50 < (winner == 7).sum()
    edges = maximum_filter(winner, 3) != minimum_filter(winner, 3)
    got = compositor.render({"layers": layers if near_first else layers[::-1]}).array
    expected = 255 * recolor(light, to_srgb)
    assert_close(premultiplied(got), expected, excused=edges, least_compared=0.85)


@pytest.mark.parametrize("scale", [1, 0.3, 0.125])
@pytest.mark.parametrize(
    "optics", [{}, {"fog": {"color": "white"}}, {"camera": {"x": 41}}], ids=["plain", "fog", "camera"]
)
def test_a_soft_edge_on_a_clear_sky_has_the_depth_of_its_thing(compositor, optics, scale):
    distance = art.from_middle(320, 240)
    ball = solid((200, 0, 0, 255), 320, 240).copy()
    ball[..., 3] = 255 * np.clip(90.5 - distance, 0, 1)
    z = {"map": np.where(distance < 90, 0.2, np.inf).astype(np.float32), "white": "far"}
    mapped, flat = (
        scene({"fill": "navy", "depth": 0.6}, {"image": ball, "depth": depth}, size=(320, 240), **optics)
        for depth in (z, 0.2)
    )
    assert_close(*(compositor.render(each, scale=scale).array for each in (mapped, flat)))


def test_an_opaque_sky_stays_far_right_up_to_a_thing(compositor):
    z = np.where(art.from_middle(64, 48) < 15, 0.25, np.inf).astype(np.float32)
    board = scene({"image": art.solid((9, 9, 9, 255), 64, 48), "depth": {"map": z, "white": "far"}})
    assert_close(compositor.render(board, output="depth").array, np.minimum(z, 1), 0)


def test_a_displaced_depth_is_right_the_first_time(compositor):
    """Under a blur, only the depth still reads the displacement map."""
    push = art.solid((255, 128, 127, 255), 64, 48)
    ramp = {"map": np.tile(np.arange(64, dtype=np.uint8) * 4, (48, 1)), "white": "far"}
    pushed = {"fill": "red", "blur": 1, "depth": ramp, "displace": {"map": push, "amount": 10}}
    row = compositor.render(scene(pushed, {"fill": "blue"})).array[24]
    assert (row[5:21, 0] == 255).all() and (row[23:, 0] == 0).all()
