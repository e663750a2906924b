"""Text through the engine: it behaves as an image of itself would, and is drawn afresh at every scale."""

import numpy as np
import pytest

from compositor import InvalidInput
from tests.engine.checks import assert_close, assert_same, picked, premultiplied
from tests.text.helpers import drawn, noto, squares, typeset

WORDS = {"text": "Hog\nwash", "size": 30, "weight": 800, "color": "#c30", "width": 90, "height": 80}
RAMP = np.linspace(0, 255, 64).astype(np.uint8)[None].repeat(8, 0)


def scene(*layers):
    return {"width": 120, "height": 110, "layers": list(layers)}


@pytest.mark.parametrize("scale", [0.5, 1, 3, 8])
def test_text_is_as_sharp_at_any_scale_as_its_own_raster(compositor, scale):
    expected = premultiplied(drawn(typeset(**WORDS), scale))
    canvas = {"width": int(90 * scale), "height": int(80 * scale)}
    for frame in (
        compositor.render({"width": 90, "height": 80, "layers": [WORDS]}, scale=scale),
        compositor.render(canvas | {"layers": [WORDS | {"scale": scale}]}),
        compositor.render(canvas | {"layers": [{"layers": [WORDS], "scale": scale}]}),
    ):
        assert_close(premultiplied(frame.array), expected, 1)


@pytest.mark.parametrize("pose", [{"scale": 400}, {"scale": 400, "rotation": 30}])
def test_a_glyph_far_larger_than_the_canvas_has_a_thin_edge(compositor, pose):
    square = {"text": "a", "font": squares("a"), "size": 20, "line_height": 1}
    layer = square | pose | {"anchor": (0.5, 0.75), "x": 60, "y": 55}
    alpha = compositor.render(scene(layer)).array[..., 3]
    assert 0.4 < (alpha == 255).mean() < 0.6
    assert ((alpha > 10) & (alpha < 245)).sum(1).max() <= 3


@pytest.mark.parametrize(
    "fields",
    [
        {"outline": {"width": 3, "color": "blue"}},
        {"shadow": {"x": 4, "y": 5, "blur": 2}},
        {"mask": {"image": RAMP}},
        {"depth": [0, 1, 1, 0]},
        {"depth": {"map": RAMP, "white": "far"}},
        {"blur": 2, "opacity": 0.7, "blend": "multiply"},
        {"flip": "x", "rotation": 90},
    ],
)
def test_effects_work_on_text_as_on_an_image_of_it(compositor, fields):
    wall, place = {"fill": "#8cf", "y": 20, "width": 120, "height": 70}, {"x": 15, "y": 12}
    text, image = (scene(wall, each | place | fields) for each in (WORDS, {"image": drawn(typeset(**WORDS))}))
    assert_same(compositor, text, image)
    assert_close(*(compositor.render(each, output="ids").array for each in (text, image)), 0)


def test_a_pick_hits_the_ink_and_not_the_box(compositor):
    square = {
        "id": "a",
        "text": "a",
        "font": squares("a"),
        "size": 40,
        "line_height": 1,
        "x": 10,
        "label": "a",
    }
    hit = compositor.pick(scene(square), 15, 30)
    assert (hit.layer, hit.u, hit.v) == ("a", 5.5, 30.5)
    assert picked(compositor, scene(square), 40, 30) is picked(compositor, scene(square), 15, 10) is None
    assert compositor.labels(scene(square)).boxes.tolist() == [[10, 20, 30, 40]]


def test_ink_outside_the_box_is_drawn(compositor):
    square = {"text": "a", "font": squares("a"), "size": 40, "line_height": 0.25, "y": 30}
    assert (compositor.render(scene(square)).array[..., 3] == 255).sum() == 20 * 20


def test_empty_text_draws_nothing(compositor):
    layers = {"text": "", "outline": {"width": 2}}, {"text": " ", "shadow": {"blur": 2}}
    assert not compositor.render(scene(*layers)).array.any()


def test_emoji_need_no_font_and_keep_their_colours(compositor):
    layer = {"id": "t", "text": "🍏", "size": 60, "color": "red"}
    for fonts in {}, {"font": noto("ColorEmoji").read()}:
        red, green, _, alpha = compositor.render(scene(layer | fonts)).array[40, 36]
        assert alpha == 255 and green > red


def test_a_missing_character_names_its_layer(compositor):
    with pytest.raises(InvalidInput, match=r"layer 't'.*U\+0378"):
        compositor.render(scene({"id": "t", "text": "\u0378"}))
