"""What files say of their colour. The expected levels are Chromium's, or come from ColorAide or the sRGB formula."""

import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from coloraide import Color
from PIL import Image, ImageCms

from compositor.assets.memory import to_file
from compositor.errors import InvalidInput
from tests.assets.helpers import chunk, difference, exr, noise, picture, png, samples, saved, tiff

D65, SRGB, P3 = (0.3127, 0.329), (0.64, 0.33, 0.3, 0.6, 0.15, 0.06), (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
LINEAR = bytes(imagecodecs.cms_profile("rgb", whitepoint=D65, primaries=SRGB, gamma=1.0))
LINEAR_GREY = bytes(imagecodecs.cms_profile("gray", gamma=1.0))
ADOBE_RGB = bytes(imagecodecs.cms_profile("adobergb"))
RAMP = [0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 1]


def light(levels):
    values = np.asarray(levels) / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def pq(nits):
    power = (np.asarray(nits) / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def sixteen(values):
    return np.rint(np.asarray(values) * 65535).astype(np.uint16)


def row(values, *notes):
    """A 16-bit PNG of those colours or greys."""
    colors = sixteen(np.broadcast_to(np.reshape(values, (len(values), -1)), (len(values), 3)))
    return png(len(values), 16, 2, colors.astype(">u2").tobytes(), b"".join(notes))


def cicp(*numbers):
    return chunk(b"cICP", bytes(numbers))


def gama(value):
    return chunk(b"gAMA", struct.pack(">I", round(value * 100_000)))


def chrm(*points):
    return chunk(b"cHRM", struct.pack(">8I", *(round(value * 100_000) for value in points)))


def iccp(profile):
    return chunk(b"iCCP", b"name\0\0" + zlib.compress(profile))


def in_srgb(space, colors):
    return [
        np.clip(Color(space, color).convert("srgb").coords(), 0, 1) * 255
        for color in np.asarray(colors).tolist()
    ]


def test_gama_and_cicp_in_an_eight_bit_png():
    assert picture(png(1, 8, 0, bytes([55]), gama(1)))[0, 0, 0] == 128
    assert (
        difference(picture(png(1, 8, 2, bytes([200, 80, 60]), cicp(12, 13, 0, 1))), (216, 69, 50, 255)) <= 1
    )


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        ([gama(1 / 2.2)], [13, 26, 64, 128, 191, 230, 255]),
        ([gama(1 / 2.2), chrm(*D65, *SRGB)], [4, 18, 62, 129, 192, 231, 255]),
        ([cicp(1, 1, 0, 1)], [2, 12, 54, 121, 187, 229, 255]),
        ([cicp(1, 7, 0, 1)], [28, 43, 81, 141, 198, 233, 255]),
        ([cicp(1, 17, 0, 1)], [1, 9, 48, 118, 190, 235, 255]),
        ([cicp(9, 18, 0, 1)], [2, 9, 43, 99, 188, 233, 255]),
    ],
    ids=["2.2 alone", "2.2 with primaries", "BT.709", "SMPTE 240", "cinema", "HLG"],
)
def test_transfer_functions(notes, expected):
    assert difference(picture(row(RAMP, *notes))[0, :, :3].T, expected) <= 1


def test_a_narrow_range_is_stretched():
    assert picture(png(3, 8, 0, bytes([16, 126, 235]), cicp(1, 13, 0, 0)))[0, :, 0].tolist() == [0, 128, 255]


@pytest.mark.parametrize(
    ("peak", "expected"),
    [
        (None, [8, 43, 98, 136, 187, 211, 223, 239, 255, 255, 255]),
        (4000, [8, 43, 98, 136, 187, 201, 207, 215, 226, 240, 255]),
        (400, [13, 55, 122, 167, 229, 248, 255, 255, 255, 255, 255]),
        (203, [15, 62, 135, 188, 255, 255, 255, 255, 255, 255, 255]),
    ],
)
def test_pq_is_tone_mapped_to_its_peak(peak, expected):
    nits = [1, 10, 50, 100, 203, 300, 400, 600, 1000, 2000, 4000]
    level = chunk(b"cLLI", struct.pack(">II", peak * 10_000, 0)) if peak else b""
    # Chromium draws through a coarse table, which costs it a few levels in the shadows.
    assert difference(picture(row(pq(nits), cicp(9, 16, 0, 1), level))[0, :, 1], expected) <= 3


def test_a_png_s_chunks_count_in_the_standard_s_order():
    notes = [cicp(1, 4, 0, 1), iccp(LINEAR), chunk(b"sRGB", b"\0"), gama(2)]
    greys = [picture(row([0.1], *reversed(notes[first:])))[0, 0, 0] for first in range(4)]
    assert greys == [19, 89, 26, 152]
    assert picture(row([0.1], cicp(2, 2, 0, 1), chunk(b"iCCP", b"x\0\0junk"), gama(1)))[0, 0, 0] == 89
    assert picture(row([0.1], gama(0), chrm(*[0] * 8)))[0, 0, 0] == 26


@pytest.mark.parametrize(
    ("space", "notes"),
    [
        ("display-p3", [cicp(12, 13, 0, 1)]),
        ("display-p3", [chrm(*D65, *P3)]),
        ("rec2020-linear", [cicp(9, 8, 0, 1)]),
        ("a98-rgb", [iccp(ADOBE_RGB)]),
        (
            "prophoto-rgb-linear",
            [gama(1), chrm(0.3457, 0.3585, 0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001)],
        ),
    ],
)
def test_seeded_colours_agree_with_coloraide(space, notes):
    colors = np.random.default_rng(3).random((200, 3))
    assert difference(picture(row(colors, *notes))[0, :, :3], in_srgb(space, colors)) <= 1.5


@pytest.mark.parametrize(
    "kind", ["png", "grey png", "tiff", "grey tiff", "float tiff", "half tiff", "Pillow"]
)
def test_shadows_in_a_linear_profile_keep_every_level(kind):
    values = light(np.arange(60))
    colors, grey = np.dstack([values] * 3), Image.fromarray(sixteen([values]))
    grey.info["icc_profile"] = LINEAR_GREY
    data = {
        "png": row(values, iccp(LINEAR)),
        "grey png": png(60, 16, 0, sixteen(values).astype(">u2").tobytes(), iccp(LINEAR_GREY)),
        "tiff": tiff(sixteen(colors), photometric="rgb", iccprofile=LINEAR),
        "grey tiff": tiff(sixteen([values]), iccprofile=LINEAR_GREY),
        "float tiff": tiff(colors.astype("f4"), photometric="rgb", iccprofile=LINEAR),
        "half tiff": tiff(colors.astype("f2"), photometric="rgb", iccprofile=LINEAR),
        "Pillow": to_file(grey),
    }[kind]
    assert picture(data)[0, :, :3].T.tolist() == [list(range(60))] * 3


def test_a_profile_with_a_curve_for_each_channel():
    curves = np.float32([np.linspace(0, 1, 1024) ** gamma for gamma in (1, 2, 3)])
    profile = imagecodecs.cms_profile("rgb", whitepoint=D65, primaries=SRGB, transferfunction=curves)
    assert difference(picture(row([0.5], iccp(bytes(profile)))), (188, 137, 99, 255)) <= 1


def test_a_profile_that_names_pq_is_tone_mapped():
    table = struct.pack(">I4sII", 1, b"cicp", 144, 12)
    profile = LINEAR[:128] + table + b"cicp" + bytes([0, 0, 0, 0, 9, 16, 0, 1])
    assert difference(picture(row(pq([203]), iccp(profile)))[..., :3], 188) <= 1


@pytest.mark.parametrize("format", ["AVIF", "HEIF"])
@pytest.mark.parametrize(
    ("primaries", "transfer", "color", "expected"),
    [
        (12, 13, np.divide((200, 80, 60), 255), (216, 69, 50)),
        (1, 8, light([20] * 3), (20, 20, 20)),
        (1, 1, [0.25] * 3, (64, 64, 64)),
        (9, 16, pq([203] * 3), (188, 188, 188)),
        (9, 18, [0.5] * 3, (99, 99, 99)),
    ],
)
def test_ten_bits_with_their_colour_by_number(format, primaries, transfer, color, expected):
    pixels = np.full((64, 64, 3), color)
    if format == "AVIF":
        options = {"primaries": primaries, "transfer": transfer, "matrix": 6, "bitspersample": 10}
        data = bytes(imagecodecs.avif_encode(np.rint(pixels * 1023).astype("u2"), 95, speed=10, **options))
    else:
        numbers = {
            "color_primaries": primaries,
            "transfer_characteristics": transfer,
            "matrix_coefficients": 6,
        }
        data = saved(sixteen(pixels), "HEIF", quality=95, full_range_flag=1, **numbers)
    assert difference(picture(data)[..., :3], expected) <= 2
    assert samples(data).dtype == np.uint16


def test_a_profile_in_each_format_that_holds_one():
    image = Image.new("RGB", (64, 64), (175, 81, 63))
    files = [
        saved(image, format, icc_profile=ADOBE_RGB, quality=95) for format in ("JPEG", "WEBP", "AVIF", "HEIF")
    ]
    files += [saved(image, format, icc_profile=ADOBE_RGB) for format in ("PNG", "TIFF")]
    files.append(bytes(imagecodecs.jpegxl_encode_jpeg(files[0])))

    parts = [ADOBE_RGB[at : at + 255] for at in range(0, len(ADOBE_RGB), 255)]
    blocks = b"".join(bytes([len(part)]) + part for part in parts)
    gif = saved(image, "GIF")
    start = 13 + (6 << (gif[10] & 7))
    files.append(gif[:start] + b"!\xff\x0bICCRGBG1012" + blocks + b"\0" + gif[start:])
    files.append(
        bmp((175, 81, 63), b"DEBM" + bytes(52) + struct.pack("<II4x", 128, len(ADOBE_RGB))) + ADOBE_RGB
    )
    for data in files:
        assert difference(picture(data)[..., :3], (200, 80, 60)) <= 3, data[:12]


def bmp(color, space):
    header = struct.pack("<IiiHH40x", 124, 1, 1, 1, 24) + space.ljust(68, b"\0")
    return b"BM" + struct.pack("<I4xI", 142, 138) + header + bytes([*color[::-1], 0])


def test_colour_by_number_in_bmp_tiff_and_a_camera_s_jpeg():
    ends = [round(value * 2**30) for x, y in np.reshape(SRGB, (3, 2)) for value in (x, y, 1 - x - y)]
    assert picture(bmp((55, 55, 55), struct.pack("<4x9i3I", *ends, *[2**16] * 3)))[0, 0, 0] == 128

    fractions = [(319, "2I", 6, [n for v in P3 for n in (round(v * 1000), 1000)], True)]
    data = tiff(np.uint8([[[200, 80, 60]]]), photometric="rgb", extratags=fractions)
    assert difference(picture(data), (216, 69, 50, 255)) <= 1

    tags = Image.Exif()
    tags[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
    data = saved(Image.new("RGB", (16, 16), (175, 81, 63)), "JPEG", quality=95, exif=tags.tobytes())
    assert difference(picture(data), (200, 80, 60, 255)) <= 3


def test_lab_tiff_agrees_with_coloraide():
    lab = np.random.default_rng(5).integers((10, -60, -60), (100, 60, 60), (1, 100, 3))
    lab[..., 0] -= lab[..., 0] % 20  # So that eight bits hold it.
    expected = [in_srgb("lab", lab[0])]
    eight, wide = (
        np.rint(lab * (full / 100, step, step)).astype(int) for full, step in ((255, 1), (65535, 256))
    )
    for data in (
        tiff(eight.astype("u1"), photometric="cielab"),
        tiff(wide.astype("u2"), photometric="cielab"),
        tiff((eight + np.array([0, 128, 128])).astype("u1"), photometric="icclab"),
        tiff(lab.astype("f4"), photometric="cielab"),
    ):
        assert difference(picture(data)[..., :3], expected) <= 1
    profiles = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    image = ImageCms.profileToProfile(Image.new("RGB", (2, 2), (200, 80, 60)), *profiles, outputMode="LAB")
    assert difference(picture(to_file(image)), (200, 80, 60, 255)) <= 2


def test_cmyk_tiff_at_either_depth_and_with_alpha():
    inks = noise(8, 8, 4)
    plain = picture(tiff(inks, photometric="separated"))
    assert difference(picture(tiff(inks * np.uint16(257), photometric="separated")), plain) <= 1
    veiled = tiff(np.dstack([inks, inks[..., 0]]), photometric="separated", extrasamples=["unassalpha"])
    assert np.array_equal(picture(veiled), np.dstack([plain[..., :3], inks[..., 0]]))


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4"])
def test_a_signed_tiff_runs_from_its_least_to_its_greatest(dtype):
    data = tiff(np.array([[np.iinfo(dtype).min, 0, np.iinfo(dtype).max]], dtype))
    assert picture(data)[0, :, 0].tolist() == [0, 128, 255]
    assert samples(data)[0, :2, 0].tolist() == [np.iinfo(dtype).min, 0]


def test_floats_past_one_are_light():
    values = np.float32([[0.18, 0.5, 1, 2, 8]])
    colors = np.dstack([values] * 3)
    for data in exr({"RGB": colors}), tiff(colors, photometric="rgb"), b"PF\n5 1\n-1\n" + colors.tobytes():
        assert picture(data)[0, :, 0].tolist() == [118, 188, 255, 255, 255]
    assert picture(tiff(colors[:, :3], photometric="rgb"))[0, :, 0].tolist() == [46, 128, 255]
    with pytest.raises(InvalidInput, match="0 to 1"):
        picture(tiff(colors * 255, photometric="rgb"))
