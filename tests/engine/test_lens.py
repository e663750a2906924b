import numpy as np
import pytest

from tests import reference
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import LEVELS, assert_close, assert_same, picked, premultiplied
from tests.engine.dice import HEIGHT, WIDTH, Dice, seeds
from tests.reference import optics
from tests.reference.color import to_linear, to_srgb

SIZE = WIDTH, HEIGHT
SUBJECT = art.from_middle(*SIZE) < 20


def mapped(image, depths, **fields):
    return {"image": image, "depth": {"map": depths.astype(np.float32), "white": "far"}, **fields}


@pytest.mark.parametrize("seed", seeds(4))
@pytest.mark.parametrize("space", ["srgb", "linear"])
@pytest.mark.parametrize("features", ["", "groups masks clips"])
def test_random_flat_layers(compositor, features, space, seed):
    dice = Dice(f"lens {features} {space} {seed}")
    lens = {"focus": dice.choice([0, 0.25, 0.5, 1]), "blur": dice.number(5, 9)}
    fog = dice.maybe(0.3, fog={"color": dice.color()})
    board = dice.scene(dice.siblings(features.split(), 5), lens=lens, blend_space=space, **fog)
    expected = reference.render(board)
    inner = np.s_[9:-9, 9:-9]  # The model lets a layer end at the canvas's edge.
    got = premultiplied(compositor.render(board).array)
    assert_close(got[inner], expected.rgba[inner], LEVELS, expected.doubt[inner], least_compared=0.4)
    assert_close(compositor.render(board, output="ids").array, expected.ids, 0, expected.ids_doubt)


@pytest.mark.parametrize("radius", [3, 9, 12, 25, 60])
def test_a_light_becomes_a_disc_of_the_same_energy(compositor, radius):
    side, lamp = 4 * radius, radius // 2
    layer = rect("white", 2 * radius, 2 * radius, lamp, lamp, depth=1)
    board = scene(layer, size=(side, side), background="black", lens={"focus": 0, "blur": radius})
    sharp, got = (
        to_linear(compositor.render(each).array[..., :1] / 255) for each in (board | {"lens": None}, board)
    )
    expected = optics.spread(sharp, radius)
    assert got.sum() == pytest.approx(sharp.sum(), rel=0.02)  # One level of such a grey.
    assert_close(got / expected.max(), expected / expected.max(), 0.05)


@pytest.mark.parametrize("seed", seeds(6))
def test_random_surfaces(compositor, seed):
    dice = Dice(f"surface {seed}")
    image, depths = art.smooth(seed, 192, 144, turns=3), art.waves(seed, 192, 144, 1, turns=0.3)[..., 0]
    lens = {"focus": dice.number(0, 1), "blur": dice.number(4, 16)}
    expected = optics.defocused(image[..., :3] / 255, lens["blur"] * abs(depths - lens["focus"])) * 255
    got = compositor.render({"layers": [mapped(image, depths)], "lens": lens}).array
    errors, blur = (abs(each[..., :3] - expected)[16:-16, 16:-16] for each in (got, image))
    # The engine mixes the two nearest of a few discs, where the model has one for each radius.
    assert errors.max() < 6 and errors.mean() < min(1, 0.25 + blur.mean() / 10)
    assert_close(got[..., 3], 255, 0)


@pytest.mark.parametrize("blur", [2, 6, 17, 40])
def test_a_sharp_subject_has_no_halo(compositor, blur):
    image = np.where(SUBJECT[..., None], art.noise(0, *SIZE), np.uint8([0, 0, 90, 255]))
    board = {"layers": [mapped(image, 1 - SUBJECT)], "lens": {"focus": 0, "blur": blur}}
    assert_close(compositor.render(board).array, image, 1)


@pytest.mark.parametrize("blur", [3, 6])
def test_a_blurred_foreground_spreads_over_what_is_sharp(compositor, blur):
    image = np.where(SUBJECT[..., None], np.uint8([255, 0, 0, 255]), np.uint8([0, 0, 255, 255]))
    board = {"layers": [mapped(image, 1 - SUBJECT)], "lens": {"focus": 1, "blur": blur}}
    share = optics.spread(SUBJECT[..., None] * 1.0, blur).clip(0, 1)
    expected = to_srgb(share * [1, 0, 0, 1] + (1 - share) * [0, 0, 1, 1]) * 255
    assert_close(compositor.render(board).array, expected)


def test_a_mixed_pixel_on_a_step_is_not_taken_to_be_in_focus(compositor):
    depths = np.tile(np.clip(np.arange(WIDTH) - 47, 0, 2) / 2, (HEIGHT, 1))
    image = np.where(depths[..., None] < 1, np.uint8([0, 0, 0, 255]), np.uint8(255))
    row = compositor.render({"layers": [mapped(image, depths)], "lens": {"blur": 16}}).array[36, :, 0]
    assert np.diff(row.astype(int)).min() >= -1


@pytest.mark.parametrize("depth", [1, [0, 1, 1, 0]], ids=str)
@pytest.mark.parametrize("blur", [5, 50])
def test_the_canvas_has_no_edge(compositor, depth, blur):
    board = scene({"fill": "teal", "depth": depth}, background="white", lens={"focus": 0.3, "blur": blur})
    assert_close(compositor.render(board).array, (0, 128, 128, 255), 1)


def test_a_flat_layer_within_a_picture_goes_between_its_parts(compositor):
    image = np.where(SUBJECT[..., None], art.noise(0, *SIZE), art.noise(1, *SIZE))
    band, lens = rect("gold", 0, 30, WIDTH, 12, depth=0.5), {"focus": 0, "blur": 6}
    front = {"image": image * SUBJECT[..., None], "depth": 0}
    apart = scene({"image": art.solid((9, 9, 90, 255), *SIZE), "depth": 1}, band, front, size=SIZE, lens=lens)
    image[~SUBJECT] = 9, 9, 90, 255
    assert_same(compositor, scene(mapped(image, 1 - SUBJECT), band, size=SIZE, lens=lens), apart)


@pytest.mark.parametrize(
    ("focus", "depth"), [("card", 0.25), ("floor", 48.5 / 96), ((28, 5), 0.25), ((70, 60), 70.5 / 96)]
)
def test_the_focus_is_a_layer_or_a_point(compositor, focus, depth):
    floor = {"id": "floor", "image": art.noise(0, *SIZE), "depth": [0, 1, 1, 0]}
    layers = floor, {"id": "card", "image": art.noise(1, 30, 30), "depth": 0.25}
    named, given = (scene(*layers, size=SIZE, lens={"focus": each}) for each in (focus, depth))
    assert_same(compositor, named, given, 1)


def test_picks_do_not_see_the_blur(compositor):
    board = scene(rect("red", 20, 10, 20, 20, id="box", depth=1), lens={"focus": 0, "blur": 9})
    assert [picked(compositor, board, x, 20) for x in (19, 20)] == [None, "box"]
