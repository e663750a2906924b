"""Photoshop documents: pixels, masks, fills, clipping and knockout."""

import struct

import numpy as np
import pytest
import skia
from scipy.ndimage import gaussian_filter

from compositor import read_layered
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close
from tests.layered.helpers import assert_shows
from tests.layered.parts import BACKGROUND, BEHIND, PATCH, PHOTO, RED, WHITE
from tests.layered.photoshop import Enum, Layer, Mask, color, descriptor, path, psd


def alpha_of(compositor, layer):
    return compositor.render(psd(layer)).array[..., 3]


@pytest.mark.parametrize("big", [False, True])
@pytest.mark.parametrize("packing", range(4))
@pytest.mark.parametrize("depth", [8, 16])
def test_pixels_come_back_exactly_however_they_are_stored(compositor, depth, packing, big):
    pixels = art.noise(3, 64, 48, opaque=False) | np.uint8([0, 0, 0, 1])
    file = psd(Layer("noise", pixels), depth=depth, packing=packing, big=big)
    assert np.array_equal(compositor.render(file).array, pixels)


def test_names_become_ids_and_order_position_and_visibility_stay(compositor):
    file = psd(
        BACKGROUND,
        Layer("a/b 猫", PATCH, x=-5, y=35, opacity=153, blend="mul "),
        Layer("a/b 猫", PATCH, visible=False),
        Layer(
            "", children=[Layer("..", PATCH, x=20, blend="scrn"), Layer("empty")], blend="pass", opacity=102
        ),
    )
    layout = compositor.layout(file)
    assert [each.id for each in layout.layers] == [
        "Background",
        "a_b 猫",
        "a_b 猫-2",
        "layer",
        "layer-2",
        "empty",
    ]
    inner = {"image": PATCH, "x": 20, "blend": "screen"}
    assert_shows(
        compositor,
        file,
        scene(
            BEHIND,
            {"image": PATCH, "x": -5, "y": 35, "opacity": 0.6, "blend": "multiply"},
            {"layers": [inner], "blend": "pass-through", "opacity": 0.4},
        ),
    )


@pytest.mark.parametrize("on_group", [False, True])
def test_a_pixel_mask_has_its_own_box_density_and_feather(compositor, on_group):
    mask = Mask(np.zeros((20, 30), np.uint8), x=-4, y=12, beyond=255, density=204, feather=3)
    layer = Layer("white", art.solid((255,) * 4, 64, 48), mask=None if on_group else mask)
    expected = np.ones((48, 64))
    expected[12:32, :26] = 0
    expected = 255 - 204 * (1 - gaussian_filter(expected, np.sqrt(9 - 1 / 3), mode="nearest"))
    assert_close(
        alpha_of(compositor, Layer("g", children=[layer], mask=mask) if on_group else layer), expected, 3
    )


def test_a_disabled_mask_hides_nothing(compositor):
    assert (
        alpha_of(compositor, Layer("fill", None, WHITE, mask=Mask(PHOTO[..., 0], disabled=True))).min() == 255
    )


@pytest.mark.parametrize("seed", range(8))
def test_vector_masks_cover_what_skia_covers(compositor, seed):
    """Two blobs that run off the canvas, joined by each of the four operations."""
    rng, operation = np.random.default_rng(seed), seed % 4
    turns = np.linspace(0, 2 * np.pi, 5, endpoint=False)[:, None] + [-0.4, 0, 0.4]
    blobs = [
        middle + rng.uniform(14, 30, (5, 1, 1)) * np.dstack([np.cos(turns), np.sin(turns)])
        for middle in np.array([(20, 20), (42, 30)])
    ]
    shapes = [skia.Path().moveTo(*blob[0, 1]) for blob in blobs]
    for shape, blob in zip(shapes, blobs, strict=True):
        for start, end in zip(blob, np.roll(blob, -1, 0), strict=True):
            shape.cubicTo(*start[2], *end[0], *end[1])
    first, second = map(samples_in, shapes)
    joined = (first ^ second, first | second, first & ~second, first & second)[operation]
    expected, inverted = joined.mean((1, 3)) * 255, seed >= 4
    # Where both outlines cut through one pixel, their coverages alone cannot say how they overlap.
    on_both = np.all([each.mean((1, 3)) % 1 > 0 for each in (first, second)], axis=0)
    mask = path((1, blobs[0]), (operation, blobs[1]), canvas=(64, 48), flags=inverted)
    assert_close(
        alpha_of(compositor, Layer("photo", PHOTO, mask)),
        255 - expected if inverted else expected,
        4,
        on_both,
        0.99,
    )


def samples_in(shape, each_way=48):
    surface = skia.Surface(64 * each_way, 48 * each_way)
    surface.getCanvas().scale(each_way, each_way)
    surface.getCanvas().drawPath(shape, skia.Paint())
    return surface.toarray()[..., 3].reshape(48, each_way, 64, each_way) > 0


def test_a_subpath_that_continues_another_cuts_a_hole(compositor):
    outer, inner = [(4, 4), (40.5, 4), (40.5, 40), (4, 40)], [(10, 10), (20, 10), (20, 20), (10, 20)]
    alpha = alpha_of(compositor, Layer("shape", None, WHITE | path((1, outer), (-1, inner), canvas=(64, 48))))
    assert_close(alpha[15:16, [2, 6, 15, 30, 40, 41]], [[0, 255, 0, 255, 128, 0]], 1)


def test_a_colour_fill_stays_a_colour():
    (layer,) = read_layered(
        psd(Layer("paint", PHOTO, {"SoCo": descriptor({"Clr": color(1, 2, 255)})}))
    ).scene["layers"]
    assert layer == {"id": "paint", "fill": "#0102ff"}


@pytest.mark.parametrize(
    ("kind", "angle", "css"), [("Lnr", 90.0, {"angle": 0}), ("Rdl", 0.0, {"type": "radial"})]
)
def test_a_gradient_fill_without_pixels(compositor, kind, angle, css):
    ends = [{"Lctn": place, "Mdpn": 50} for place in (0, 4096)]
    stops = {"Clrs": [ends[0] | {"Clr": color(255, 0, 0)}, ends[1] | {"Clr": color(0, 0, 255)}], "Intr": 0.0}
    stops["Trns"] = [end | {"Opct": 100.0} for end in ends]
    file = psd(
        Layer("sky", None, {"GdFl": descriptor({"Type": Enum(kind), "Angl": angle, "Grad": stops})}),
        size=(200, 200),
    )
    radius = {"radius": 0.5, "center": (0.5025, 0.5025)} if kind == "Rdl" else {}  # The middle of a pixel.
    assert_shows(
        compositor, file, scene({"fill": {"stops": ["red", "blue"], **css, **radius}}, size=(200, 200))
    )


def test_clipping_to_a_layer_a_group_and_an_adjustment(compositor):
    over = Layer("over", PATCH, x=10, y=5, blend="over", clipped=True)
    expected = scene(
        BEHIND,
        {"id": "base", "image": RED},
        {"image": PATCH, "x": 10, "y": 5, "blend": "overlay", "clip": "base"},
    )
    assert_shows(compositor, psd(BACKGROUND, Layer("base", RED), over), expected)
    assert_shows(
        compositor, psd(BACKGROUND, Layer("g", children=[Layer("base", RED)], blend="pass"), over), expected
    )

    left = Mask(np.full((48, 20), 255, np.uint8))
    file = psd(BACKGROUND, Layer("invert", None, {"nvrt": b""}, mask=left), Layer("red", RED, clipped=True))
    assert_shows(
        compositor,
        file,
        scene(BEHIND, {"adjust": [{"invert": 1}], "width": 20, "height": 48}, {"image": RED[:, :20]}),
    )


@pytest.mark.parametrize(
    ("depth", "background", "seen"), [(1, True, "blue"), (2, True, "lime"), (2, False, None)]
)
def test_how_far_a_knockout_reaches(compositor, depth, background, seen):
    def sheet(name, *rgba):
        return Layer(name, art.solid((*rgba, 255)[:4], 64, 48))

    bottom = sheet("bottom", 0, 255, 0)
    bottom.pixels = bottom.pixels[..., : 4 - background]
    group = Layer(
        "g", blend="pass", children=[sheet("in", 255, 255, 0), Layer("hole", RED, fill=0, knockout=depth)]
    )
    pixels = compositor.render(psd(bottom, sheet("middle", 0, 0, 255), group)).array
    assert pixels[5, 5].tolist() == {"blue": [0, 0, 255, 255], "lime": [0, 255, 0, 255], None: [0] * 4}[seen]
    assert pixels[40, 40].tolist() == [255, 255, 0, 255]


@pytest.mark.parametrize(("kind", "paper"), [(1, "white"), (2, "black"), (3, "#0000")])
def test_an_artboard_has_a_background_and_edges(compositor, kind, paper):
    bounds = {"Left": 10.0, "Top": 0.0, "Rght": 40.0, "Btom": 30.0}
    board = {"artb": descriptor({"artboardRect": bounds, "artboardBackgroundType": kind})}
    file = psd(Layer("board", None, board, children=[Layer("red", RED)], blend="pass"))
    assert_shows(compositor, file, scene(rect(paper, 10, 0, 30, 30), rect("red", 10, 0, 14, 16)))


@pytest.mark.parametrize("fields", [{"fill": 254}, {}])
def test_a_fill_or_a_clipped_layer_keeps_adjustments_in_their_group(compositor, fields):
    group = Layer(
        "g", children=[Layer("red", RED), Layer("invert", None, {"nvrt": b""})], blend="pass", **fields
    )
    file = psd(BACKGROUND, group, *[Layer("empty", clipped=True)] * (not fields))
    assert_shows(compositor, file, scene(BEHIND, rect("cyan", 0, 0, 24, 16)))


def test_blend_if_and_channels(compositor):
    layer = Layer(
        "l",
        art.smooth(9, 64, 48),
        {"brst": struct.pack(">I", 1)},
        blend_if=bytes([40, 90, 255, 255, 0, 0, 150, 220]),
    )
    ranges = [{"this": (40, 90, 255, 255), "behind": (0, 0, 150, 220)}]
    expected = {"image": layer.pixels, "blend_if": ranges, "channels": ["red", "blue"]}
    assert_shows(compositor, psd(BACKGROUND, layer), scene(BEHIND, expected))
