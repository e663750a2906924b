"""JPEG XL, OpenEXR, TIFF's variants, and the formats of maps."""

import io
import shutil
import subprocess
import sys

import imagecodecs
import numpy as np
import OpenEXR
import pytest
from PIL import Image

from compositor.assets.color import to_srgb
from compositor.assets.color.spaces import LINEAR
from compositor.assets.formats import open_image
from compositor.assets.memory import to_file
from compositor.errors import DamagedFile, LimitExceeded, UnsupportedFile
from compositor.settings import Settings
from tests.assets.helpers import (
    chunk,
    difference,
    exif,
    exr,
    noise,
    opened,
    picture,
    png,
    samples,
    saved,
    tiff,
)

WIDE = 0.66, 0.33, 0.25, 0.68, 0.15, 0.06
ODD_CURVE = np.float32(np.linspace(0, 1, 256) ** 2 + np.linspace(0, 1, 256) ** 3) / 2
ODD_PROFILE = imagecodecs.cms_profile(
    "rgb", whitepoint=(0.31, 0.33), primaries=WIDE, transferfunction=ODD_CURVE
)
DEPTHS = np.float32([[1, 2, 3, 4, 5], [9, np.nan, np.inf, -2, 1e10]])


def window(left, top, right, bottom):
    return np.int32([left, top]), np.int32([right, bottom])


def npz(**arrays):
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


@pytest.mark.parametrize("container", [False, True])
@pytest.mark.parametrize("shape", [(8, 8, 1), (30, 40, 2), (33, 700, 3), (90, 160, 4)])
@pytest.mark.parametrize("bits", [8, 10, 16])
def test_jpeg_xl(bits, shape, container):
    pixels = noise(*shape)
    stored = np.rint(pixels / 255 * (2**bits - 1)).astype("u1" if bits == 8 else "u2").squeeze()
    data = bytes(imagecodecs.jpegxl_encode(stored, effort=1, bitspersample=bits, usecontainer=container))
    assert np.array_equal(np.rint(samples(data) / (1 if bits == 8 else 257)), pixels)
    # This encoder marks eight bits as sRGB, and more as linear.
    assert np.array_equal(picture(data), to_srgb(samples(data), None if bits == 8 else LINEAR))
    with pytest.raises(LimitExceeded):
        picture(data, max_image_pixels=60)
    with pytest.raises(DamagedFile):
        picture(data[: len(data) * 3 // 4])


@pytest.mark.parametrize("seed", range(10))
def test_a_jpeg_xl_s_profile_comes_back_to_the_byte(seed):
    random = np.random.default_rng(seed)
    curves = np.sort(random.random((3, random.integers(2, 2000)), np.float32))
    profile = imagecodecs.cms_profile("rgb", whitepoint=(0.31, 0.33), primaries=WIDE, transferfunction=curves)
    profile = bytes(profile) + random.bytes(seed) * 20 * seed
    profile = len(profile).to_bytes(4) + profile[4:]
    data = imagecodecs.jpegxl_encode_jpeg(
        saved(noise(8, 8, 3), "JPEG", icc_profile=profile), usecontainer=False
    )
    assert open_image(bytes(data), Settings())._header.profile() == profile


@pytest.mark.skipif(not shutil.which("cjxl"), reason="needs cjxl; on Debian: apt-get install libjxl-tools")
def test_jpeg_xl_with_colour_and_orientation_from_its_own_encoder(tmp_path):
    def made(name, data, *options):
        (tmp_path / name).write_bytes(data)
        subprocess.run(["cjxl", name, "a.jxl", *options], cwd=tmp_path, check=True, capture_output=True)
        return (tmp_path / "a.jxl").read_bytes()

    orange = saved(Image.new("RGB", (24, 16), (200, 80, 60)), "PPM")
    for space, expected in [
        ("RGB_D65_DCI_Rel_SRG", (216, 69, 50)),
        ("RGB_D65_SRG_Rel_Lin", (229, 152, 133)),
        ("RGB_D65_SRG_Rel_g0.5", (206, 88, 66)),
        (
            "RGB_D65_202_Rel_PeQ",
            picture(png(1, 8, 2, b"\xc8\x50\x3c", chunk(b"cICP", b"\x09\x10\0\1")))[0, 0, :3],
        ),
    ]:
        assert (
            difference(
                picture(made("a.ppm", orange, "--distance=0", "-x", f"color_space={space}"))[..., :3],
                expected,
            )
            <= 1
        )
    points = np.array([31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000], ">u4").tobytes()
    adobe = png(1, 8, 2, bytes([175, 81, 63]), chunk(b"cHRM", points) + chunk(b"gAMA", (45471).to_bytes(4)))
    assert difference(picture(made("a.png", adobe, "--distance=0")), (200, 80, 60, 255)) <= 1
    turned = saved(noise(2, 3, 3).repeat(16, 0).repeat(16, 1), "JPEG", exif=exif(6), subsampling=0)
    assert difference(picture(made("a.jpg", turned)), picture(turned)) <= 3
    ramp = np.arange(256, dtype=np.uint8).repeat(8).reshape(-1, 8, 1).repeat(3, 2)
    tagged = saved(ramp, "PNG", icc_profile=ODD_PROFILE)
    assert np.array_equal(picture(made("a.png", tagged, "--distance=0")), picture(tagged))
    assert difference(picture(made("a.png", tagged, "--distance=0.1")), picture(tagged)) <= 2


@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_openexr_is_linear_and_premultiplied(dtype):
    data = exr({"RGBA": np.array([[[0.5, 0.25, 0.05, 0.5], [0, 0, 0, 0], [0.18, np.nan, -1, 1]]], dtype)})
    assert picture(data)[0].tolist() == [[255, 188, 89, 128], [0, 0, 0, 0], [118, 0, 0, 255]]


def test_openexr_s_primaries():
    p3 = 0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329
    data = exr({"RGB": np.float32([[[0.5776, 0.0802, 0.0452]]])}, chromaticities=p3)
    assert difference(picture(data), (216, 69, 50, 255)) <= 1


@pytest.mark.parametrize(("left", "top"), [(12, 21), (8, 19), (14, 23), (-50, 90)])
def test_openexr_s_data_window_is_placed_in_its_display_window(left, top):
    values = np.float32(noise(3, 4) > 128)
    data = exr(
        {"Y": values}, dataWindow=window(left, top, left + 3, top + 2), displayWindow=window(10, 20, 15, 24)
    )
    expected = Image.new("RGBA", (6, 5))
    expected.paste(Image.fromarray(np.uint8(values * 255)), (left - 10, top - 20))
    assert np.array_equal(picture(data), expected)


def test_openexr_s_picture_is_found_among_named_layers():
    one, none = np.ones((2, 2), "f2"), np.zeros((2, 2), "f2")
    layers = {f"View.Ambient.{name}": none for name in "RGB"} | {
        f"View.Combined.{name}": one for name in "RGBA"
    }
    assert (picture(exr(layers)) == 255).all()


def test_openexr_that_is_cut_deep_or_too_large():
    data = exr({"RGB": np.float32(noise(64, 64, 3))})
    with pytest.raises(DamagedFile):
        picture(data[:-100])
    with pytest.raises(LimitExceeded):
        picture(exr({"Y": np.ones((99, 99), "f2")}, displayWindow=window(0, 0, 3, 3)), max_image_pixels=100)
    deep, file = np.empty((1, 1), object), io.BytesIO()
    deep[0, 0] = np.float32([1, 2])
    OpenEXR.File({"type": OpenEXR.deepscanline, "compression": OpenEXR.ZIPS_COMPRESSION}, {"Z": deep}).write(
        file
    )
    with pytest.raises(UnsupportedFile, match="deep"):
        picture(file.getvalue())


@pytest.mark.parametrize(
    "data",
    [
        to_file(DEPTHS),
        to_file(DEPTHS[None]),
        to_file(DEPTHS[None, None]),
        npz(depth=np.asfortranarray(DEPTHS[None])),
        b"Pf\n5 2\n-1.0\n" + DEPTHS[::-1].astype("<f4").tobytes(),
        b"Pf 5 2 1\n" + DEPTHS[::-1].astype(">f4").tobytes(),
        tiff(DEPTHS.astype("f8"), compression="zlib", predictor=True),
        exr({"Z": DEPTHS}),
    ],
    ids=["npy", "1×H×W", "1×1×H×W", "npz", "PFM", "big-endian PFM", "TIFF", "OpenEXR"],
)
def test_a_float_map_may_hold_anything(data):
    library, source = opened(data)
    assert library.check(source)[:2] == (5, 2)
    assert np.array_equal(library.samples(source)[..., 0], DEPTHS, equal_nan=True)
    library, source = opened(data[:-30])
    with pytest.raises(DamagedFile):
        library.check(source)


def test_an_npz_holds_one_array_within_the_limit():
    with pytest.raises(UnsupportedFile, match="2 arrays"):
        samples(npz(a=DEPTHS, b=DEPTHS))
    with pytest.raises(LimitExceeded):
        picture(npz(a=np.zeros((999, 999))), max_image_pixels=1000)


@pytest.mark.parametrize(
    ("mode", "compression"),
    [
        ("1", "group4"),
        ("1", "raw"),
        ("P", "tiff_lzw"),
        ("PA", "raw"),
        ("LA", "packbits"),
        ("RGBA", "tiff_deflate"),
    ],
)
def test_a_tiff_that_libtiff_wrote(mode, compression):
    image = Image.fromarray(noise(21, 27, 3 + ("A" in mode))).convert(mode)
    assert np.array_equal(picture(saved(image, "TIFF", compression=compression)), image.convert("RGBA"))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("compression", ["raw", "jpeg"])
def test_a_ycbcr_tiff(compression, orientation):
    image = Image.fromarray(noise(2, 3, 3).repeat(16, 0).repeat(16, 1))
    data = saved(image.convert("YCbCr"), "TIFF", compression=compression, exif=exif(orientation))
    assert difference(picture(data), picture(saved(image, "PNG", exif=exif(orientation)))) <= 4


def test_a_tiff_s_extra_channels():
    pixels = np.uint8([[[100, 50, 0, 9, 128]]])
    data = tiff(pixels, photometric="rgb", planarconfig="contig", extrasamples=["unspecified", "assocalpha"])
    assert picture(data).tolist() == [[[199, 100, 0, 128]]]
    assert picture(tiff(pixels[..., :4], photometric="rgb", extrasamples=["unspecified"]))[0, 0, 3] == 255


def test_heic_without_its_decoder_says_what_to_install(monkeypatch):
    data = saved(noise(64, 64, 3), "HEIF")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(UnsupportedFile, match=r"HEIC.*\[heic\]"):
        picture(data)
