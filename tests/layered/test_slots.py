"""Smart objects, and other artwork in their place."""

import subprocess

import numpy as np
import pytest
from PIL import Image
from scipy.stats import binom

from compositor import Compositor, LimitExceeded, UnsupportedFeatures, read_layered
from compositor.layered import import_file
from compositor.layered.psd.warps import preset_mesh
from compositor.settings import Settings
from tests.engine import art
from tests.engine.art import scene
from tests.engine.checks import assert_close
from tests.layered.helpers import assert_shows, drawn, png
from tests.layered.parts import BACKGROUND, BEHIND, PHOTO, RED, wide_profile
from tests.layered.photoshop import Enum, Layer, Mask, effects, psd, smart_object, type_layer
from tests.servers import COMMAND

ORIGINAL = art.smooth(7, 40, 40)
QUAD = [(10, 4), (55, 12), (50, 36), (6, 44)]
SQUARE = [(12, 4), (52, 4), (52, 44), (12, 44)]


def mockup(corners=QUAD, original=None, above=(), profile=None, **more):
    mask = more.pop("mask", None)
    slot = Layer("Your design", RED, smart_object(corners, **more), mask=mask)
    return psd(BACKGROUND, slot, *above, files={"art": original or png(ORIGINAL)}, profile=profile)


def custom_warp(points, **more):
    mesh = {name: tuple(points[..., axis].ravel()) for axis, name in enumerate(("Hrzn", "Vrtc"))}
    bounds = {"Left": 0.0, "Top": 0.0, "Rght": 40.0, "Btom": 40.0}
    warp = {"warpStyle": Enum("warpCustom"), "bounds": bounds, "deformNumRows": len(points)}
    return warp | {"customEnvelopeWarp": {"meshPoints": mesh, **more}}


@pytest.mark.parametrize("inside", ["png", "psb"])
def test_a_slot_shows_its_original_and_not_its_stored_pixels(compositor, inside):
    original = png(ORIGINAL) if inside == "png" else psd(Layer("l", RED), merged=ORIGINAL[..., :3], big=True)
    assert_shows(compositor, mockup(original=original), scene(BEHIND, {"image": ORIGINAL, "corners": QUAD}))


def unmerged(*layers, **more):
    return psd(*layers, size=(40, 40), big=True, merged=False, **more)


@pytest.mark.parametrize("nesting", [1, 3])
def test_a_warped_slot_draws_a_document_that_has_no_merged_picture(compositor, nesting):
    shade = art.solid((200, 100, 255, 255), 20, 10)
    original = unmerged(
        Layer("Your design", ORIGINAL),
        Layer("shade", shade, x=5, y=9, blend="mul "),
        Layer("guide", RED, visible=False),
        Layer("words", shade, type_layer("Hi"), y=30),
    )
    for _ in range(nesting - 1):
        whole = smart_object([(0, 0), (40, 0), (40, 40), (0, 40)])
        original = unmerged(Layer("inner", RED, whole), files={"art": original})
    flat = ORIGINAL.copy()
    flat[9:19, 5:25], flat[30:, :20] = (flat[9:19, 5:25] * (shade / 255)).round(), shade
    file, expected = (mockup(original=each, warp=preset("Arc", 25)) for each in (original, png(flat)))
    assert_close(drawn(compositor, file), drawn(compositor, expected))
    assert [layer["id"] for layer in read_layered(file).scene["layers"]] == ["Background", "Your design"]


def test_such_a_document_is_held_to_what_is_drawn_and_to_the_limits(compositor):
    original = unmerged(Layer("l", ORIGINAL, effects(ebbl={"bvlS": Enum("strokeEmboss")})))
    assert_shows(compositor, mockup(SQUARE, original), scene(BEHIND, {"image": RED}))
    with pytest.raises(UnsupportedFeatures, match="stroke emboss"):
        read_layered(mockup(QUAD, original))
    original = unmerged(Layer("l", np.zeros((300, 300, 4), np.uint8)))
    with pytest.raises(LimitExceeded, match="max_decoded_bytes"):
        import_file(mockup(SQUARE, original), Settings(max_decoded_bytes=4 * 300 * 300 + 8000))


def test_other_artwork_lands_in_the_same_place_under_the_same_mask(compositor, tmp_path):
    other, left = art.smooth(8, 30, 20), Mask(np.full((48, 32), 255, np.uint8))
    with Compositor(data_dir=tmp_path) as session:
        got = session.create_scene(mockup(mask=left)).render({"Your design": {"image": other}}).array
    whole = compositor.render(scene(BEHIND, {"image": other, "corners": QUAD})).array
    assert_close(got, np.hstack([whole[:, :32], PHOTO[:, 32:]]))


def test_a_quilt_bends_the_picture_and_picks_follow(compositor):
    """The left quarter of the original is stretched over the left half of the slot."""
    points = np.dstack(np.meshgrid(np.linspace(0, 40, 7), np.linspace(0, 40, 4)))
    file = mockup(SQUARE, quiltWarp=custom_warp(points, quiltSliceX={"quiltSliceX": (-0.6, 10.0, 40.6)}))
    for x, u in ((22, 5.25), (42, 25.75)):
        hit = compositor.pick(file, x, 20)
        assert (hit.layer, hit.u, hit.v) == (
            "Your design",
            pytest.approx(u, abs=0.1),
            pytest.approx(16.5, abs=0.1),
        )


def test_the_corners_place_the_bounds_of_the_control_points():
    points = np.dstack(np.meshgrid(np.linspace(0, 40, 4), np.linspace(0, 40, 3)))
    points[1, 0, 0] = -40
    _, slot = read_layered(mockup(SQUARE, warp=custom_warp(points))).scene["layers"]
    on_canvas = np.array(slot["warp"]["points"]) * np.ptp(slot["corners"], axis=0) + slot["corners"][0]
    # A parabola's one middle point weighs two thirds in each of a cubic's.
    assert on_canvas[:, 0, 0] == pytest.approx([32, 32 - 20 * 2 / 3, 32 - 20 * 2 / 3, 32], abs=0.01)


def preset(style, bend, **more):
    bounds = {"Left": 0.0, "Top": 0.0, "Rght": 80.0, "Btom": 40.0}
    return {"warpStyle": Enum(f"warp{style}"), "warpValue": float(bend), "bounds": bounds, **more}


def surface(warp, u, v):
    """In the box's pixels, straight from Bernstein's polynomials."""
    mesh = preset_mesh(warp, 80, 40)
    rows, columns = (
        binom.pmf(range(count), count - 1, at) for count, at in zip(mesh.shape, (v, u), strict=True)
    )
    return rows @ mesh @ columns


@pytest.mark.parametrize("bend", [30, -60])
def test_an_arc_is_part_of_a_ring_and_an_arch_of_two_equal_circles(bend):
    half_angle = np.radians(0.9 * bend)
    radius = 40 / np.sin(half_angle)
    inner = 40 * (bend > 0)
    for u in np.linspace(0, 1, 7):
        for v in (0, 0.5, 1):
            centre = 40 + 1j * (inner + radius * np.cos(half_angle))
            assert abs(surface(preset("Arc", bend), u, v) - centre) == pytest.approx(
                abs(radius) + abs(40 * v - inner), abs=0.1
            )
            centre = 40 + 1j * (40 * v + radius * np.cos(half_angle))
            assert abs(surface(preset("Arch", bend), u, v) - centre) == pytest.approx(abs(radius), abs=0.1)


STYLES = (
    "Arc ArcLower ArcUpper Arch Bulge ShellLower ShellUpper Flag Wave Fish Rise Fisheye Inflate Squeeze Twist"
)


@pytest.mark.parametrize("style", STYLES.split())
def test_every_preset_is_a_slot_that_bends(compositor, style):
    flat = drawn(compositor, mockup(SQUARE))
    assert np.array_equal(drawn(compositor, mockup(SQUARE, warp=preset(style, 0))), flat)
    for bend, more in (25, {}), (-25, {"warpRotate": Enum("Vrtc"), "warpPerspective": 20.0}):
        file = mockup(SQUARE, warp=preset(style, bend, **more))
        assert abs(drawn(compositor, file) - flat).max() > 10
        assert compositor.pick(file, 32, 24).layer == "Your design"


def test_a_cylinder_crowds_the_artwork_towards_its_sides(compositor):
    file = mockup(SQUARE, warp=preset("Cylinder", 0, warpValues=[0.0, 40.0, 40.0, 0.0, 0.2, 0.2, 1.0]))
    for x in (14, 22, 31, 45):
        around = np.arcsin((x + 0.5 - 32) / 20) / np.pi + 0.5
        assert compositor.pick(file, x, 24).u == pytest.approx(40 * around, abs=0.6)
    assert compositor.pick(file, 32, 5).layer == "Background"


def test_a_gaussian_blur_is_drawn_in_pixels_of_the_canvas(compositor):
    blur = {"filterID": int.from_bytes(b"GsnB"), "Fltr": {"Rds": 2.5}}
    expected = scene(BEHIND, {"layers": [{"image": ORIGINAL, "corners": QUAD}], "blur": 2.5})
    assert_shows(compositor, mockup(filterFX={"filterFXList": [blur]}), expected)


def test_artwork_keeps_its_colours_in_a_document_with_a_wide_profile(compositor):
    shade = Layer("shade", art.solid((255,) * 4, 64, 48), blend="mul ")
    got = drawn(compositor, mockup(SQUARE, above=[shade], profile=wide_profile()))
    assert_close(got[4:44, 12:52], ORIGINAL, 3)


def test_an_original_that_is_not_an_image_leaves_the_stored_pixels(compositor):
    assert_shows(compositor, mockup(SQUARE, original=b"%PDF-1.5"), scene(BEHIND, {"image": RED}))


def test_batch_makes_a_mockup_for_each_artwork(tmp_path):
    (tmp_path / "mockup.psd").write_bytes(
        mockup(above=[Layer("shade", art.solid((128,) * 3 + (255,), 64, 48), blend="mul ")])
    )
    (tmp_path / "art").mkdir()
    for name in ("red", "blue"):
        Image.new("RGB", (90, 70), name).save(tmp_path / "art" / f"{name}.png")
    subprocess.run([*COMMAND, "batch", "mockup.psd", "art", "-o", "out"], cwd=tmp_path, check=True)
    for name, rgb in (("red", (128, 0, 0)), ("blue", (0, 0, 128))):
        pixels = np.asarray(Image.open(tmp_path / "out" / f"{name}.png").convert("RGB"))
        assert_close(pixels[16:34, 14:46], rgb)
        assert_close(pixels[:3], PHOTO[:3, :, :3] * (128 / 255))
