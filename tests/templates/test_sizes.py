"""Named sizes, and lengths in shares of the canvas."""

import numpy as np
import pytest

from compositor import InvalidInput
from tests.engine import art
from tests.engine.art import scene
from tests.engine.checks import assert_same
from tests.engine.dice import seeds

BOX = {"id": "box", "fill": "red", "width": "50vw", "height": "10vmax"}
SIZES = {"wide": {"width": 200, "height": 50, "padding": "2vh", "overrides": {"box": {"y": 7, "height": 3}}}}


def layers_with(length):
    text = {
        "text": ["Ab ", {"text": "5vw", "size": length(9)}],
        "size": length(12),
        "letter_spacing": length(1),
    }
    text |= {"padding": [length(2), length(4)], "radius": [length(4), 0, length(2), 0], "background": "gold"}
    line = {
        "fill": "teal",
        "width": length(20),
        "min_height": length(15),
        "radius": length(3),
        "blur": length(0.5),
    }
    line |= {
        "stroke": {"width": length(2), "dash": [length(4)]},
        "shadow": {"x": length(-3), "blur": length(1)},
    }
    row = {"layout": {"gap": length(5)}, "pin": {"left": length(4), "top": length(6)}, "layers": [text, line]}
    dot = {"fill": "blue", "width": 9, "height": 9, "outline": {"width": length(1)}, "y": length(60)}
    return row, dot | {"animate": {"x": [[0, 4], [1, length(50)]]}}


@pytest.mark.parametrize("seed", seeds(4))
def test_a_share_is_so_many_pixels(compositor, seed):
    size = np.random.default_rng(seed).integers(120, 240, 2).tolist()
    unit, side = [("vw", size[0]), ("vh", size[1]), ("vmin", min(size)), ("vmax", max(size))][seed % 4]
    shares, pixels = layers_with(lambda n: f"{n}{unit}"), layers_with(lambda n: n * side / 100)
    got = compositor.create_scene(scene(*shares)).render(size=size, time=0.5).array
    assert np.array_equal(got, compositor.render(scene(*pixels, size=size), time=0.5).array) and got.any()


def test_the_canvas_may_come_from_a_photo(compositor):
    photo, caption = {"image": art.smooth(0, 200, 100), "radius": "5vw"}, {"text": "Hi", "size": "30vh"}
    assert_same(
        compositor,
        {"layers": [photo, caption]},
        {"layers": [photo | {"radius": 10}, caption | {"size": 30}]},
        0,
    )
    for circular in {"layers": [photo | {"width": "50vw"}]}, {"layout": {}, "width": 90, "layers": [caption]}:
        with pytest.raises(InvalidInput, match="takes its size from here"):
            compositor.render(circular)


@pytest.mark.parametrize(
    ("size", "box"),
    [
        (None, (0, 0, 32, 6)),
        ("wide", (1, 8, 100, 3)),
        ("200x50", (1, 8, 100, 3)),
        ((200, 51), (0, 0, 100, 20)),
    ],
)
def test_a_name_or_its_sides_pick_a_size(compositor, size, box):
    ((left, top), _, (right, bottom), _) = (
        compositor.layout(scene(BOX, sizes=SIZES), size=size).layers[0].corners
    )
    assert (left, top, right - left, bottom - top) == box


def test_the_callers_overrides_come_last(compositor):
    frame = compositor.create_scene(scene(BOX, sizes=SIZES)).render({"box": {"height": 20}}, size="wide")
    assert frame.array[..., 3].any(1).sum() == 20


@pytest.mark.parametrize(
    ("size", "words"), [("wied", "did you mean 'wide'"), ("all", "only a batch"), ("a b", "such as")]
)
def test_an_unknown_size(compositor, size, words):
    with pytest.raises(InvalidInput, match=words):
        compositor.render(scene(BOX, sizes=SIZES), size=size)


@pytest.mark.parametrize(
    ("sizes", "words"),
    [
        ({"tall": {"width": 9, "height": 9, "overrides": {"bxo": {}}}}, "did you mean 'box'.*size 'tall'"),
        ({"tall": {"width": 9, "height": 9, "overrides": {"box": {"opacity": 2}}}}, "'opacity'.*size 'tall'"),
        ({"../up": SIZES["wide"]}, "letters, digits"),
        (SIZES | {"Wide": SIZES["wide"]}, "letter case"),
    ],
)
def test_each_size_is_checked_when_the_scene_is_stored(compositor, sizes, words):
    with pytest.raises(InvalidInput, match=words):
        compositor.create_scene(scene(BOX, sizes=sizes))
