"""Small files of our own, against the same picture written as a scene."""

import io
import struct

import imagecodecs
import numpy as np
import pytest
import skia
from PIL import Image, ImageCms
from scipy.ndimage import gaussian_filter

from compositor import read_layered
from compositor.assets.color import cmyk_to_srgb
from compositor.scene.values import parse_color
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, premultiplied
from tests.layered import photoshop
from tests.layered.helpers import assert_shows, drawn
from tests.layered.photoshop import Enum, Layer, Mask, color, descriptor, effects, path, psd
from tests.reference.color import to_linear

PHOTO, PATCH = art.smooth(1, 64, 48), art.noise(2, 30, 20, opaque=False)
BACKGROUND, BEHIND = Layer("Background", PHOTO[..., :3]), {"image": PHOTO}
RED = art.solid((255, 0, 0, 255), 24, 16)
WHITE = {"SoCo": descriptor({"Clr": color(255, 255, 255)})}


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


def test_shadow_stroke_and_overlay(compositor):
    style = effects(
        DrSh={
            "Md": Enum("Mltp"),
            "Clr": color(0, 0, 0),
            "Opct": 60.0,
            "lagl": 180.0,
            "Dstn": 9.0,
            "blur": 5.0,
        },
        FrFX={"Clr": color(0, 0, 255), "Sz": 3.0, "Styl": Enum("InsF")},
        SoFi={"Clr": color(0, 255, 0), "Opct": 40.0},
    )
    expected = rect("#996600", 15, 15, 24, 16, outline={"width": 3, "color": "blue", "position": "inside"})
    expected["shadow"] = {"x": 9, "blur": 5 / 6**0.5, "color": "#00000099"}
    assert_shows(
        compositor, psd(BACKGROUND, Layer("styled", RED, style, x=15, y=15)), scene(BEHIND, expected)
    )


def test_a_coloured_shadow_multiplies(compositor):
    style = effects(DrSh={"Md": Enum("Mltp"), "Clr": color(0, 128, 255), "lagl": 180.0, "Dstn": 9.0})
    expected = scene(BEHIND, rect("#0080ff", 9, 0, 24, 16, blend="multiply"), {"image": RED})
    assert_shows(compositor, psd(BACKGROUND, Layer("styled", RED, style)), expected)


@pytest.mark.parametrize(
    ("mode", "fields", "rgba"),
    [
        ("Nrml", {"fill": 0}, (0, 128, 255, 102)),
        ("Nrml", {"fill": 128}, (110, 73, 145, 179)),
        ("Mltp", {}, (153, 0, 0, 255)),
    ],
)
def test_an_overlay_outlasts_fill_opacity_and_has_its_own_mode(compositor, mode, fields, rgba):
    style = effects(SoFi={"Md": Enum(mode), "Clr": color(0, 128, 255), "Opct": 40.0})
    assert_close(compositor.render(psd(Layer("styled", RED, style, **fields))).array[:16, :24], rgba)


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


GREYS = {"Clrs": [{"Lctn": at, "Mdpn": 50, "Clr": color(*[at // 17] * 3)} for at in (0, 4096)], "Intr": 0.0}
GREYS["Trns"] = [{"Lctn": 0, "Mdpn": 50, "Opct": 100.0}]
BLUE = {"Clr": color(0, 0, 255)}
SOFT = {"blur": 6.0, "lagl": 90.0, "Dstn": 3.0, **BLUE}


@pytest.mark.parametrize(
    ("given", "styles"),
    [
        ({"IrSh": SOFT}, [{"inner_shadow": {"size": 6, "y": 3, "color": "blue"}}]),
        (
            {"IrGl": SOFT | {"glwS": Enum("SrcC"), "Inpr": 40.0}, "OrGl": SOFT | {"Md": Enum("Scrn")}},
            [
                {"outer_glow": {"size": 6, "color": "blue", "range": 1, "blend": "screen"}},
                {"inner_glow": {"size": 6, "color": "blue", "range": 0.4, "source": "center"}},
            ],
        ),
        (
            {"ChFX": SOFT | {"Opct": 50.0}},
            [{"satin": {"size": 6, "x": 0, "y": 3, "color": "blue", "opacity": 0.5}}],
        ),
        (
            {
                "ebbl": SOFT
                | {
                    "bvlS": Enum("Embs"),
                    "bvlD": Enum("Out"),
                    "hglC": color(255, 255, 255),
                    "sdwC": color(0, 0, 0),
                    "hglM": Enum("Scrn"),
                    "sdwM": Enum("Mltp"),
                }
            },
            [{"bevel": {"style": "emboss", "size": 3, "depth": -1, "angle": 0}}],
        ),
        (
            {"GrFl": {"Grad": GREYS, "Angl": 0.0, "Type": Enum("Rflc")}},
            [
                {
                    "overlay": {
                        "color": {
                            "type": "reflected",
                            "stops": ["black", "#f0f0f0"],
                            "angle": 90,
                            "center": (12.5 / 24, 0.5),
                        }
                    }
                }
            ],
        ),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_effects_become_styles(compositor, given, styles):
    file = psd(BACKGROUND, Layer("styled", RED, effects(**given), x=15, y=15))
    assert_shows(compositor, file, scene(BEHIND, {"image": RED, "x": 15, "y": 15, "styles": styles}))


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


def test_a_mask_can_hide_effects_instead_of_shaping_them(compositor):
    blocks = effects(FrFX={"Sz": 4.0, **BLUE}) | {"lmgm": b"\1"}
    left = Mask(np.full((48, 30), 255, np.uint8))
    row = compositor.render(psd(Layer("l", RED, blocks, x=15, y=15, mask=left))).array[22]
    assert row[[12, 28, 31]].tolist() == [[0, 0, 255, 255], [255, 0, 0, 255], [0] * 4]


def swapping_link():
    """As much of an ICC device link as holds its table, which swaps red and blue."""
    table = (np.indices((2, 2, 2)).reshape(3, -1).T[:, ::-1] * 65535).astype(">u2").tobytes()
    return bytes(128) + b"mAB " + struct.pack(">20xI4x3B13xB3x", 32, 2, 2, 2, 2) + table


def levels(*records):
    rows = [*records, *[(0, 255, 0, 255, 100)] * (29 - len(records))]
    return {"levl": struct.pack(">H", 2) + np.array(rows, ">u2").tobytes()}


@pytest.mark.parametrize(
    ("blocks", "steps"),
    [
        (
            levels((20, 230, 0, 255, 80), (0, 255, 40, 200, 100)),
            [
                {"levels": {"channel": "red", "out_black": 40, "out_white": 200}},
                {"levels": {"black": 20, "white": 230, "gamma": 0.8}},
            ],
        ),
        (
            {"curv": struct.pack(">BHI7H", 0, 1, 8, 3, 0, 0, 180, 100, 255, 255)},
            [{"curves": {"blue": [(0, 0), (100, 180), (255, 255)]}}],
        ),
        ({"thrs": struct.pack(">H2x", 120)}, [{"threshold": 120}]),
        (
            {"mixr": struct.pack(">2H20h", 1, 0, 0, 100, 0, 0, 10, 50, 0, 50, 0, 0, 100, *[0] * 9)},
            [{"matrix": [(0, 1, 0, 0.1), (0.5, 0, 0.5, 0), (1, 0, 0, 0)]}],
        ),
        (
            {"selc": struct.pack(">2H40h", 1, 1, *[0] * 8, 30, -20, 0, 10, *[0] * 20, 0, 0, 40, 0, *[0] * 4)},
            [
                {
                    "selective_color": {
                        "yellows": (0.3, -0.2, 0, 0.1),
                        "neutrals": (0, 0, 0.4, 0),
                        "absolute": True,
                    }
                }
            ],
        ),
        (
            {"phfl": struct.pack(">6HIB3x", 2, 0, 0, 32896, 65535, 0, 60, 0)},
            [{"photo_filter": {"color": "#0080ff", "density": 0.6, "keep_luminosity": False}}],
        ),
        (
            {
                "grdm": struct.pack(">H2BIH", 1, 1, 0, 0, 2)
                + struct.pack(">2I5H2x", 0, 50, 0, 65535, 0, 0, 0)
                + struct.pack(">2I5H2x", 4096, 50, 0, 0, 0, 65535, 0)
                + struct.pack(">5H32x", 0, 2, 0, 32, 0)
            },
            [{"gradient_map": ["blue", "red"]}],
        ),
        (
            {"blwh": descriptor({"Rd": 90, "Yllw": 60, "Grn": -20, "Cyn": 60, "Bl": 20, "Mgnt": 80})},
            [{"black_and_white": {"reds": 0.9, "greens": -0.2}}],
        ),
        (
            {"clrL": b"\0\1" + descriptor({"lookupType": Enum("3DLUT"), "profile": swapping_link()})},
            [{"matrix": [(0, 0, 1, 0), (0, 1, 0, 0), (1, 0, 0, 0)]}],
        ),
        ({"expA": struct.pack(">H3f", 1, -2.2, 0, 1)}, [{"brightness": 0.5}]),
        ({"brit": struct.pack(">3hxx", 0, -50, 127)}, [{"contrast": 0.5}]),
        (
            {"hue2": struct.pack(">HBx6h84x", 2, 0, 0, 0, 0, 40, -30, 10)},
            [{"hue_saturation": {"hue": 40, "saturation": -0.3, "lightness": 0.1}}],
        ),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_adjustment_layers(compositor, blocks, steps):
    file = psd(BACKGROUND, Layer("adjust", None, blocks, opacity=204))
    assert_shows(compositor, file, scene(BEHIND, {"adjust": steps, "opacity": 0.8}))


def test_grey_cmyk_lab_indexed_and_32_bits(compositor):
    grey, inks = PHOTO[..., :1], art.smooth(4, 64, 48, opaque=False)
    assert np.array_equal(
        compositor.render(psd(Layer("l", grey), mode=photoshop.GREY)).array[..., :3], grey.repeat(3, 2)
    )
    assert np.array_equal(
        compositor.render(psd(Layer("l", ~inks), mode=photoshop.CMYK)).array, cmyk_to_srgb(inks, None)
    )
    in_lab = art.solid((153, 148, 98, 255), 64, 48)
    assert_close(
        compositor.render(psd(Layer("l", in_lab), mode=photoshop.LAB)).array,
        np.multiply(parse_color("lab(60 20 -30)"), 255),
    )
    indexed = compositor.render(psd(mode=photoshop.INDEXED, merged=grey)).array
    assert np.array_equal(indexed[..., :2], np.dstack([grey, ~grey]))
    light = psd(Layer("l", art.solid((55, 0, 255, 255), 64, 48)), depth=32, packing=photoshop.ZIP)
    assert_close(compositor.render(light).array, (128, 0, 255, 255), 1)


def test_sixteen_bits_are_converted_before_they_are_rounded(compositor):
    levels = np.arange(60).reshape(1, 60, 1).repeat(3, 2)
    light = (to_linear(levels / 255) * 65535).round().astype(np.uint16)
    linear = bytes(
        imagecodecs.cms_profile(
            "rgb",
            whitepoint=[0.3127, 0.329, 1],
            primaries=[0.64, 0.33, 1, 0.3, 0.6, 1, 0.15, 0.06, 1],
            gamma=1.0,
        )
    )
    got = compositor.render(psd(Layer("l", light), size=(60, 1), depth=16, profile=linear)).array
    assert_close(got[..., :3], levels, 1)


def test_a_flattened_file_is_its_picture_without_the_white_behind_it(compositor):
    clear = premultiplied(art.smooth(5, 64, 48, opaque=False))
    on_white = np.dstack([clear[..., :3] + 255 - clear[..., 3:], clear[..., 3]]).round().astype(np.uint8)
    assert_close(drawn(compositor, psd(merged=on_white)), clear)


def wide_profile():
    """sRGB's profile with its primaries further from white."""
    data = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    places = [
        struct.unpack_from(">I", data, data.index(tag) + 4)[0] + 8 for tag in (b"rXYZ", b"gXYZ", b"bXYZ")
    ]
    primaries = np.array([struct.unpack_from(">3i", data, at) for at in places])
    for at, xyz in zip(places, primaries + (primaries - primaries.mean(0)) / 20, strict=True):
        struct.pack_into(">3i", data, at, *map(round, xyz))
    return bytes(data)


@pytest.mark.parametrize("blend", ["norm", "diff"])
def test_layers_mix_in_the_documents_profile(compositor, blend):
    top = art.smooth(6, 64, 48)
    numbers = abs(PHOTO.astype(int) - top)[..., :3] if blend == "diff" else top[..., :3]
    profiles = io.BytesIO(wide_profile()), ImageCms.createProfile("sRGB")
    expected = np.asarray(ImageCms.profileToProfile(Image.fromarray(numbers.astype(np.uint8)), *profiles))
    assert abs(expected.astype(int) - numbers).max() > 20
    file = psd(BACKGROUND, Layer("top", top, blend=blend), profile=wide_profile())
    assert_close(compositor.render(file).array[..., :3], expected, 3)
