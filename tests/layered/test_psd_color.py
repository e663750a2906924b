"""Photoshop documents: adjustment layers, colour modes and profiles."""

import io
import struct

import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageCms

from compositor.assets.color import cmyk_to_srgb
from compositor.scene.values import parse_color
from tests.engine import art
from tests.engine.art import scene
from tests.engine.checks import assert_close, premultiplied
from tests.layered import photoshop
from tests.layered.helpers import assert_shows, drawn
from tests.layered.parts import BACKGROUND, BEHIND, PHOTO, levels, wide_profile
from tests.layered.photoshop import Enum, Layer, descriptor, psd
from tests.reference.color import to_linear


def swapping_link():
    """As much of an ICC device link as holds its table, which swaps red and blue."""
    table = (np.indices((2, 2, 2)).reshape(3, -1).T[:, ::-1] * 65535).astype(">u2").tobytes()
    return bytes(128) + b"mAB " + struct.pack(">20xI4x3B13xB3x", 32, 2, 2, 2, 2) + table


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


@pytest.mark.parametrize("blend", ["norm", "diff"])
def test_layers_mix_in_the_documents_profile(compositor, blend):
    top = art.smooth(6, 64, 48)
    numbers = abs(PHOTO.astype(int) - top)[..., :3] if blend == "diff" else top[..., :3]
    profiles = io.BytesIO(wide_profile()), ImageCms.createProfile("sRGB")
    expected = np.asarray(ImageCms.profileToProfile(Image.fromarray(numbers.astype(np.uint8)), *profiles))
    assert abs(expected.astype(int) - numbers).max() > 20
    file = psd(BACKGROUND, Layer("top", top, blend=blend), profile=wide_profile())
    assert_close(compositor.render(file).array[..., :3], expected, 3)
