import numpy as np
import pytest

from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_matches, assert_same

RED_AND_GREEN = [(255, 0, 0, 255), (0, 255, 0, 200)]


@pytest.mark.parametrize(
    ("pixels", "fields", "alphas"),
    [
        ([0, 100, 255], {}, [0, 100, 255]),
        ([0, 100, 255], {"invert": True}, [255, 155, 0]),
        ([0, 100, 255], {"channel": "alpha"}, [255, 255, 255]),
        (RED_AND_GREEN, {}, [54, 143]),
        (RED_AND_GREEN, {"channel": "alpha"}, [255, 200]),
        ([*RED_AND_GREEN, (255, 255, 255, 128)], {}, [54, 143, 128]),
        ([*RED_AND_GREEN, (255, 255, 255, 127)], {}, [255, 200, 127]),
        ([*RED_AND_GREEN, (255, 255, 255, 0)], {"channel": "luminance"}, [54, 143, 0]),
        ([(0, 255), (0, 40)], {"invert": True}, [0, 215]),
    ],
)
def test_channels(compositor, pixels, fields, alphas):
    board = scene(
        {"fill": "red", "mask": {"image": np.array([pixels], np.uint8), **fields}}, size=(len(pixels), 1)
    )
    assert_close(compositor.render(board).array[..., 3], [alphas], 1)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_mask_equals_that_alpha_in_the_image(compositor, dtype):
    photo, mask = art.smooth(0, 50, 40), art.grey(1, 50, 40, dtype)
    placed = {"x": 8, "y": 6, "crop": (10, 5, 36, 30), "flip": "x", "rotation": 20, "width": 44}
    cut = np.dstack([photo[..., :3], art.grey(1, 50, 40)])
    assert_same(
        compositor,
        scene({"image": photo, "mask": {"image": mask}, **placed}),
        scene({"image": cut, **placed}),
    )


@pytest.mark.parametrize("fit", ["fill", "contain", "cover"])
@pytest.mark.parametrize("over", ["source", "box"])
def test_what_it_is_stretched_over(compositor, over, fit):
    mask = {"image": art.noise(1, 7, 5), "over": over}
    photo = {"image": art.smooth(0, 40, 40), "crop": (4, 8, 30, 30), "fit": fit, "flip": "both", "mask": mask}
    assert_matches(compositor, scene(photo | {"width": 60, "height": 40}), picks=1)


def test_a_fine_mask_does_not_alias(compositor):
    stripes = np.tile(np.arange(1029) % 2 * 255, (300, 1)).astype(np.uint8)
    board = scene({"fill": "white", "mask": {"image": stripes}}, size=(49, 49), background="black")
    assert_close(compositor.render(board).array[:, 2:-2], (128, 128, 128, 255), 7)


def test_a_clipped_layer_lies_directly_above_its_base(compositor):
    base, cover = rect("red", 5, 5, 30, 30, id="base", depth=0.8), rect("lime", 20, 0, 8, 48, depth=0.5)
    clipped = rect("blue", 15, 15, 40, 10, clip="base", depth=0)
    assert_same(compositor, scene(clipped, cover, base), scene(base, rect("blue", 15, 15, 20, 10), cover), 0)


@pytest.mark.parametrize(
    "shared",
    [{"opacity": 0.5}, {"blend": "difference"}, {"visible": False}, {"depth": [0, 1, 1, 0]}],
    ids=str,
)
def test_a_clipped_layer_shares_with_its_base(compositor, shared):
    photo, base = {"image": art.smooth(0, 64, 48)}, rect("red", 5, 5, 30, 30, id="base")
    together = {"layers": [base, rect("blue", 15, 15, 20, 10)], **shared}
    assert_same(
        compositor,
        scene(photo, base | shared, rect("blue", 15, 15, 40, 10, clip="base")),
        scene(photo, together),
    )


def test_a_clipped_layer_blends_as_though_its_base_were_opaque(compositor):
    layers = {"id": "base", "fill": "#ff800040"}, {"fill": "#808080", "blend": "multiply", "clip": "base"}
    assert_close(compositor.render(scene(*layers)).array, (128, 64, 0, 64))


def test_clipping_leaves_no_rim_of_the_base(compositor):
    base = {
        "id": "base",
        "image": art.cut_out(art.solid((255, 0, 0, 255), 40, 40), softness=4),
        "rotation": 15,
    }
    assert_close(
        compositor.render(scene(base, {"fill": "white", "clip": "base"}, background="white")).array, 255
    )


def test_a_chain_of_clips_hangs_on_its_first_base(compositor):
    base, middle = rect("red", 5, 5, 40, 30, id="base"), rect("lime", 0, 0, 20, 20, id="middle", clip="base")
    top = rect("#00f8", 10, 10, 50, 20)
    assert_same(
        compositor,
        scene(base, middle, top | {"clip": "middle"}),
        scene(base, middle, top | {"clip": "base"}),
        0,
    )


@pytest.mark.parametrize("flip", [None, "x"])
def test_an_svg_mask_is_drawn_at_the_size_used(compositor, flip):
    disc = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><circle cx="9" cy="12" r="8"/></svg>'
    canvas = {"width": 240, "height": 120}
    masked = compositor.render(
        canvas | {"layers": [{"fill": "black", "mask": {"image": disc}, "flip": flip}]}
    )
    drawn = compositor.render(canvas | {"layers": [{"image": disc, **canvas}]})
    assert np.array_equal(masked.array, drawn.array)
