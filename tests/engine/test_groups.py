import pytest

from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_matches, assert_same

PHOTO = {"image": art.smooth(0, 64, 48)}
PAIR = [rect("red", 10, 6, 20, 10), rect("#0000ff80", 20, 12, 20, 14)]


def test_children_are_placed_from_its_origin(compositor):
    moved = [layer | {"x": layer["x"] + 7, "y": layer["y"] + 9} for layer in PAIR]
    assert_same(compositor, scene({"layers": PAIR, "x": 7, "y": 9}), scene(*moved), 0)


@pytest.mark.parametrize(
    "placed",
    [{"rotation": 30}, {"anchor": "bottom", "rotation": -20}, {"scale": 1.5, "anchor": "center"}],
    ids=str,
)
def test_a_group_of_one_is_placed_as_that_layer(compositor, placed):
    photo, at = {"image": art.noise(0, 24, 18)}, {"x": 24, "y": 20, **placed}
    assert_same(compositor, scene({"layers": [photo], **at}), scene(photo | at))


@pytest.mark.parametrize(
    "placed",
    [
        {"rotation": 90},
        {"flip": "both"},
        {"anchor": "bottom-right", "x": 50, "y": 40},
        {"scale": (1.5, 0.5), "rotation": 180},
        {"mask": {"image": art.grey(0, 9, 9)}, "flip": "x"},
        {"depth": [0, 1, 0.5, 0.2]},
        {"radius": 9},
    ],
    ids=lambda placed: " ".join(placed),
)
@pytest.mark.parametrize("sized", [{}, {"width": 36, "height": 30}], ids=["unsized", "sized"])
def test_its_box(compositor, sized, placed):
    hidden = rect("lime", 44, 30, 4, 4, visible=False)
    assert_matches(compositor, scene({"layers": [*PAIR, hidden], **sized, **placed}), picks=1)


def test_a_size_neither_clips_nor_magnifies(compositor):
    assert_same(compositor, scene({"layers": PAIR, "width": 5, "height": 5}), scene(*PAIR), 0)


def test_a_fill_takes_the_nearest_sized_group(compositor):
    group = {"width": 20, "height": 10, "x": 5, "layers": [{"layers": [{"fill": "red"}], "y": 3}]}
    assert_same(compositor, scene(group), scene(rect("red", 5, 3, 20, 10)), 0)


def test_a_mode_sees_nothing_outside_its_group(compositor):
    group = {"layers": [PAIR[0] | {"blend": "difference"}, {"adjust": [{"invert": 1}]}]}
    assert_same(compositor, scene(PHOTO, group), scene(PHOTO, PAIR[0] | {"fill": "cyan"}))


def test_pass_through_is_no_group(compositor):
    children = [PAIR[0] | {"blend": "difference"}, {"adjust": [{"hue": 90}]}, PAIR[1]]
    assert_same(
        compositor, scene(PHOTO, {"layers": children, "blend": "pass-through"}), scene(PHOTO, *children)
    )


@pytest.mark.parametrize(
    "faded", [{"opacity": 0.4}, {"mask": {"image": art.grey(0, 9, 9)}}], ids=["opacity", "mask"]
)
def test_pass_through_fades_between_backdrop_and_result(compositor, faded):
    child = PAIR[0] | {"blend": "difference"}
    assert_same(
        compositor,
        scene(PHOTO, {"layers": [child], "blend": "pass-through", **faded}),
        scene(PHOTO, child | faded),
    )


@pytest.mark.parametrize(
    "fields",
    [{}, {"opacity": 0.5, "blur": 2, "rotation": 9, "shadow": {"x": 2}}, {"blend": "pass-through"}],
    ids=str,
)
def test_an_empty_group_draws_nothing(compositor, fields):
    assert_same(compositor, scene(PHOTO, {"layers": [], **fields}), scene(PHOTO), 0)


def test_a_hidden_group_hides_all_and_keeps_their_numbers(compositor):
    board = scene({"fill": "lime"}, {"layers": PAIR, "visible": False}, rect("blue", 0, 0, 64, 1))
    assert_close(compositor.render(board).array[1:], (0, 255, 0, 255), 0)
    assert compositor.render(board, output="ids").array[:, 25].tolist() == [4] + [1] * 47
