"""Kinds of fault that users of other compositors have reported. Depth and picking have their own files."""

import io

import numpy as np
import pytest
from PIL import Image

from tests.engine import art
from tests.engine.art import rect, scene, solid
from tests.engine.checks import assert_close, picked

WHITE, RED, BLUE = (255, 255, 255, 255), (255, 0, 0, 255), (0, 0, 255, 255)
WAYS_TO_RESAMPLE = {
    "reduced": {"width": 37},
    "turned": {"width": 37, "rotation": 30},
    "enlarged": {"crop": (20, 20, 40, 40), "width": 90, "x": -50, "y": -40},
    "unsnapped": {"width": 37, "x": 0.4, "snap": False},
    "blurred": {"width": 37, "blur": 2},
    "in perspective": {"corners": [(15, 2), (25, 3), (39, 38), (0, 35)]},
    "displaced": {"width": 37, "displace": {"map": art.smooth(1, 8, 8), "amount": 4}},
}


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


@pytest.mark.parametrize("way", WAYS_TO_RESAMPLE)
@pytest.mark.parametrize("hidden", [(0, 255, 0, 0), (0, 0, 0, 0)])
def test_hidden_colour_never_shows(compositor, hidden, way):
    disc = np.where(art.from_middle(256, 256)[..., None] < 110, WHITE, hidden).astype(np.uint8)
    layer = {"image": disc, **WAYS_TO_RESAMPLE[way]}
    assert_close(compositor.render(scene(layer, size=(40, 40), background="white")).array, WHITE)
    assert compositor.render(scene(layer, size=(40, 40))).array[..., 3].max() == 255


def test_a_turned_square_has_no_dark_rim(compositor):
    square = np.pad(solid((255, 255, 0, 255), 24, 24), ((4, 4), (4, 4), (0, 0)))
    frame = compositor.render(scene({"image": square, "x": 12, "y": 8, "rotation": 30}, background="yellow"))
    assert_close(frame.array, (255, 255, 0, 255))


@pytest.mark.parametrize("side", [4, 3, 7, 19])
@pytest.mark.parametrize("alpha", [1, 3, 20])
def test_a_faint_layer_keeps_its_colour_when_scaled(compositor, alpha, side):
    layer = {"image": solid((200, 100, 50, alpha), 8, 8), "width": side}
    assert_close(compositor.render({"layers": [layer]}).array, solid((200, 100, 50, alpha), side, side))


@pytest.mark.parametrize(
    "fields", [{}, {"blend_space": "linear"}, {"antialias": "msaa"}, {"order": "listed"}]
)
def test_a_lone_layer_comes_back_exactly(compositor, fields):
    """Every pair of a value and an alpha but zero."""
    value, alpha = np.meshgrid(range(256), range(1, 256))
    pixels = np.dstack([value, 255 - value, value * 7 % 256, alpha]).astype(np.uint8)
    assert_close(compositor.render({"layers": [{"image": pixels}], **fields}).array, pixels, 0)


def test_half_red_on_white(compositor):
    frame = compositor.render(scene({"image": solid((255, 0, 0, 128), 64, 48)}, background="white"))
    assert_close(frame.array, (255, 127, 127, 255))


def test_opacity_leaves_clear_pixels_clear(compositor):
    layer = {"image": np.array([[(0, 0, 0, 0), RED]], np.uint8), "opacity": 0.6}
    assert_close(
        compositor.render({"layers": [layer], "background": "white"}).array, [[WHITE, (255, 102, 102, 255)]]
    )


@pytest.mark.parametrize(
    "placed",
    [
        {"width": 49},
        {"width": 49, "rotation": 10},
        {"width": 49, "height": 1029},
        {"scale": 49 / 1029},
        {"corners": [(8, 0), (41, 0), (60, 49), (-11, 49)]},
        {"corners": [(0, 10), (49, -40), (49, 89), (0, 39)]},
    ],
    ids=str,
)
def test_fine_stripes_reduce_to_flat_grey(compositor, placed):
    stripes = np.tile(np.arange(1029) % 2 * 255, (1029, 1)).astype(np.uint8)
    frame = compositor.render(scene({"image": stripes, **placed}, size=(49, 49)))
    assert_close(frame.array[10:39, 10:39], (128, 128, 128, 255), 7)


@pytest.mark.parametrize(
    ("side", "x", "y"),
    [(4, -1, -1), (4, -3, 2), (4, 20, 20), (30, -10, -10), (4, 7, 7), (4, -4, 0), (4, 8, 0)],
)
def test_a_layer_over_the_edge_is_cropped(compositor, side, x, y):
    pixels = art.noise(0, side, side)
    board = scene({"image": pixels, "x": x, "y": y}, size=(8, 8))
    expected = np.pad(pixels, ((30, 30), (30, 30), (0, 0)))[30 - y : 38 - y, 30 - x : 38 - x]
    assert_close(compositor.render(board).array, expected, 0)
    for column, row in [(0, 0), (0, 2), (2, 2), (7, 7)]:
        hit = compositor.pick(board, column, row)
        assert (hit and (hit.u, hit.v)) == (
            (column - x + 0.5, row - y + 0.5) if expected[row, column, 3] else None
        )


@pytest.mark.parametrize("scale", [1, 0.7, 1.3, 3])
@pytest.mark.parametrize("content", [{"image": solid(WHITE, 5, 5)}, {"fill": "white"}], ids=["image", "fill"])
def test_tiles_leave_no_seam(compositor, content, scale):
    tiles = [{**content, "x": x, "y": y, "width": 10.5, "height": 10.5} for x in (0, 10.5) for y in (0, 10.5)]
    assert_close(
        compositor.render(scene(*tiles, size=(21, 21), background="black"), scale=scale).array, WHITE
    )


def test_translucent_tiles_do_not_overlap(compositor):
    tiles = [rect("#ffffff80", at * 6.3, 0, 6.3, 4) for at in range(10)]
    assert_close(
        compositor.render(scene(*tiles, size=(63, 4), background="black")).array, (128, 128, 128, 255)
    )


@pytest.mark.parametrize(
    ("mode", "neutral"), [("multiply", 255), ("screen", 0), ("difference", 0), ("darken", 255)]
)
def test_a_modes_neutral_colour_changes_nothing_at_any_alpha(compositor, mode, neutral):
    ramp = solid(neutral, 256, 2)
    ramp[..., 3] = np.arange(256)
    frame = compositor.render({"layers": [{"image": ramp, "blend": mode}], "background": "#c8c8c8"})
    assert_close(frame.array, (200, 200, 200, 255))


@pytest.mark.parametrize(("mode", "level"), [("soft-light", 83), ("multiply", 55)])
def test_opacity_fades_the_blended_result(compositor, mode, level):
    frame = compositor.render(scene({"fill": "#c0c0c0", "opacity": 0.6, "blend": mode}, background="#404040"))
    assert_close(frame.array, (level, level, level, 255))


def test_a_group_fades_as_one(compositor):
    group = {"layers": [rect("red", 0, 0, 2, 1), rect("blue", 1, 0, 2, 1)], "opacity": 0.5}
    frame = compositor.render(scene(group, size=(3, 1), background="white"))
    assert_close(frame.array, [[(255, 128, 128, 255), (128, 128, 255, 255), (128, 128, 255, 255)]])


def test_a_clipped_layer_keeps_the_alpha_of_its_base(compositor):
    base = {"id": "base", "image": np.array([[(255, 0, 0, alpha) for alpha in (255, 128, 0)]], np.uint8)}
    pixels = compositor.render({"layers": [base, {"fill": "blue", "opacity": 0.2, "clip": "base"}]}).array
    assert_close(pixels, [[(204, 0, 51, 255), (204, 0, 51, 128), (0, 0, 0, 0)]])


def test_a_palettes_transparency_counts(compositor):
    image = Image.frombytes("P", (3, 1), bytes([0, 1, 2]))
    image.putpalette([0, 0, 0, 255, 0, 0, 0, 0, 255])
    board = {"layers": [{"id": "top", "image": saved(image, "PNG", transparency=bytes([0, 128, 255]))}]}
    assert_close(
        compositor.render(board | {"background": "white"}).array, [[WHITE, (255, 127, 127, 255), BLUE]]
    )
    assert [picked(compositor, board, x, 0) for x in range(3)] == [None, "top", "top"]


def test_a_photo_is_turned_upright(compositor):
    exif = Image.Exif()
    exif[0x0112] = 6
    halves = Image.fromarray(np.hstack([solid(RED, 32, 32), solid(BLUE, 32, 32)])[..., :3])
    board = {"layers": [{"image": saved(halves, "JPEG", exif=exif, quality=100, subsampling=0)}]}
    frame = compositor.render(board)
    assert_close(frame.array, np.vstack([solid(RED, 32, 32), solid(BLUE, 32, 32)]))
    for format in ("png", "jpeg", "webp"):
        assert Image.open(io.BytesIO(frame.encode(format))).getexif().get(0x0112, 1) == 1
    hit = compositor.pick(board, 5, 60)
    assert (hit.u, hit.v) == (5.5, 60.5)


@pytest.mark.parametrize(
    ("tagged_like", "mode", "stored", "seen", "tolerance"),
    [
        ("p3.png", "RGB", (200, 100, 50), (215, 93, 31, 255), 2),
        ("Channel_digital_image_CMYK_color.jpg", "CMYK", (255, 0, 0, 0), (0, 174, 239, 255), 3),
    ],
)
def test_each_layer_has_its_own_profile(compositor, corpus, tagged_like, mode, stored, seen, tolerance):
    with Image.open(corpus / "formats" / "sharp" / tagged_like) as model:
        profile = model.info["icc_profile"]
    format = "PNG" if mode == "RGB" else "JPEG"
    tagged = saved(Image.new(mode, (8, 8), stored), format, icc_profile=profile, quality=100)
    layers = {"image": tagged}, {"image": solid((200, 100, 50, 255), 8, 8), "x": 8}
    pixels = compositor.render(scene(*layers, size=(16, 8))).array
    assert_close(pixels[:, :8], seen, tolerance)
    assert_close(pixels[:, 8:], (200, 100, 50, 255), 0)


@pytest.mark.parametrize("mode", ["L", "LA", "1"])
def test_red_stays_red_on_a_grey_image(compositor, mode):
    layers = [{"image": saved(Image.new("L", (8, 8), 255).convert(mode), "PNG")}, {"image": solid(RED, 4, 8)}]
    assert_close(
        compositor.render({"layers": layers}).array, np.hstack([solid(RED, 4, 8), solid(WHITE, 4, 8)]), 0
    )
