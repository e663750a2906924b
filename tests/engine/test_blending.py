import numpy as np
import pytest
import skia

from tests import reference
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_color, assert_same, premultiplied
from tests.reference.blending import CSS_MODES, MODES, OPERATORS

SIDE = 48
SKIA_LEVELS = 3


def skia_mode(name):
    name = {"normal": "src-over", "lighter": "plus", "copy": "src"}.get(name, name)
    words = name.replace("source", "src").replace("destination", "dst").title().replace("Atop", "ATop")
    return getattr(skia.BlendMode, "k" + words.replace("-", ""))


def skia_picture(backdrop, source, mode, opacity):
    info = skia.ImageInfo.Make(SIDE, SIDE, skia.kRGBA_F32_ColorType, skia.kPremul_AlphaType)
    surface = skia.Surface.MakeRaster(info)
    for pixels, paint in ((backdrop, {}), (source, {"BlendMode": skia_mode(mode), "Alphaf": opacity})):
        image = skia.Image.fromarray(pixels, skia.kRGBA_8888_ColorType, skia.kUnpremul_AlphaType)
        surface.getCanvas().drawImage(image, 0, 0, skia.SamplingOptions(), skia.Paint(**paint))
    result = np.empty((SIDE, SIDE, 4), np.float32)
    assert surface.readPixels(info, result)
    return result.clip(0, 1) * 255


def pair():
    """Noise, so that each pixel is a trial. The quarters pair opaque and translucent in every way."""
    backdrop, source = (art.noise(seed, SIDE, SIDE, opaque=False) for seed in (1, 2))
    backdrop[: SIDE // 2, :, 3] = source[:, : SIDE // 2, 3] = 255
    backdrop[-1, :, 3] = source[:, -1, 3] = 0
    return backdrop, source


@pytest.mark.parametrize("opacity", [1, 0.6])
@pytest.mark.parametrize("mode", [*CSS_MODES, *OPERATORS])
def test_modes_agree_with_skia(compositor, mode, opacity):
    backdrop, source = pair()
    board = {"layers": [{"image": backdrop}, {"image": source, "blend": mode, "opacity": opacity}]}
    expected, model = skia_picture(backdrop, source, mode, opacity), reference.render(board)
    assert_close(model.rgba, expected, 0.1, model.doubt)
    assert_close(premultiplied(compositor.render(board).array), expected, SKIA_LEVELS, model.doubt)


@pytest.mark.parametrize("mode", MODES)
def test_modes_agree_with_the_reference(compositor, mode):
    backdrop, source = pair()
    assert_color(compositor, {"layers": [{"image": backdrop}, {"image": source, "blend": mode}]})


@pytest.mark.parametrize("mode", MODES)
def test_pure_black_and_white_meet_no_division_by_zero(compositor, mode):
    levels = np.array(
        [[(0, 0, 0), (255, 255, 255), (255, 0, 0), (0, 255, 255), (100, 100, 100)]] * 5, np.uint8
    )
    board = {"layers": [{"image": levels}, {"image": levels.swapaxes(0, 1), "blend": mode}]}
    assert_close(compositor.render(board).array, reference.render(board).rgba)


@pytest.mark.parametrize("mode", OPERATORS)
def test_operators_act_beyond_their_box_and_on_the_background(compositor, mode):
    layers = rect("#00ff00c0", 4, 4, 30, 30), rect("#ff000080", 20, 14, 30, 30, blend=mode)
    assert_color(compositor, scene(*layers, rect("blue", 0, 30, 64, 4), background="#ffffff90"))


@pytest.mark.parametrize("mode", ["destination-in", "copy", "source-in"])
@pytest.mark.parametrize("unseen", [{"x": 500}, {"opacity": 0}], ids=str)
def test_an_operator_with_nothing_to_show_still_erases(compositor, mode, unseen):
    board = scene({"fill": "red"}, rect("blue", 0, 0, 9, 9, blend=mode) | unseen, background="white")
    assert not compositor.render(board).array[..., 3].any()


def test_an_operator_stays_in_its_group(compositor):
    group = {"layers": [{"fill": "red"}, rect("blue", 8, 8, 20, 20, blend="destination-in")]}
    assert_same(
        compositor, scene({"fill": "lime"}, group), scene({"fill": "lime"}, rect("red", 8, 8, 20, 20))
    )


def test_linear_light(compositor):
    board = scene({"fill": "white", "opacity": 0.5}, background="black", blend_space="linear")
    assert_close(compositor.render(board).array, (188, 188, 188, 255))


@pytest.mark.parametrize("mode", ["normal", "multiply", "overlay", "lighter"])
def test_modes_in_linear_light(compositor, mode):
    backdrop, source = pair()
    layers = [{"image": backdrop}, {"image": source, "blend": mode}]
    assert_color(compositor, {"layers": layers, "blend_space": "linear"})


@pytest.mark.parametrize("opacity", [0.1, 0.5, 0.9, 1])
def test_dissolve_keeps_that_share_of_whole_pixels(compositor, opacity):
    board = scene(
        {"fill": "white", "opacity": opacity, "blend": "dissolve"}, size=(128, 128), background="black"
    )
    red = compositor.render(board).array[..., 0]
    kept = red == 255
    assert (kept | (red == 0)).all()
    assert kept.mean() == pytest.approx(opacity, abs=0.015)
    for axis in (0, 1):
        assert (kept & np.roll(kept, 1, axis)).mean() == pytest.approx(opacity**2, abs=0.02)
    assert (compositor.render(board, region=(30, 50, 40, 40)).array[..., 0] == red[50:90, 30:70]).all()
