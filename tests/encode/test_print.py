"""Resolution, profiles, TIFF and PDF, each read back by a program other than the one that wrote it."""

import io
from pathlib import Path

import imagecodecs
import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageCms

import compositor.assets
from compositor.encode import avif
from compositor.encode.formats import check_encodable
from compositor.errors import InvalidInput, TimedOut
from compositor.frame import Frame
from compositor.util.watch import Watch, watched
from tests.assets.helpers import difference, noise

ADOBE_RGB = bytes(imagecodecs.cms_profile("adobergb"))
SRGB = ImageCms.createProfile("sRGB")
PICTURES = ["png", "jpeg", "webp", "avif", "tiff"]


def opened(data):
    return Image.open(io.BytesIO(data))


def patches(alpha=255):
    colors = [[(200, 80, 60, alpha), (60, 160, 90, 255)], [(70, 110, 170, 255), (128, 128, 128, 255)]]
    return np.uint8(colors).repeat(32, 0).repeat(48, 1)


def centres(pixels):
    return np.asarray(pixels)[16::32, 24::48]


def printed(data, scale):
    page = pypdfium2.PdfDocument(data)[0]
    return page.get_size(), np.asarray(page.render(scale=scale).to_pil().convert("RGB"))


@pytest.fixture
def press(corpus):
    return Image.open(corpus / "formats/sharp/Channel_digital_image_CMYK_color.jpg").info["icc_profile"]


def test_output_is_marked_as_srgb():
    frame = Frame(patches())
    assert opened(frame.encode("png")).info["srgb"] == 0
    assert b"nclx\0\x01\0\x0d" in frame.encode("avif")
    for format in "jpeg", "webp", "tiff":
        profile = opened(frame.encode(format)).info["icc_profile"]
        assert "sRGB" in ImageCms.getProfileDescription(io.BytesIO(profile))
        assert profile[24:26] == (2000).to_bytes(2), "the time of day would make equal pictures differ"
    assert "srgb" not in opened(Frame(np.float32([[0.5]])).encode()).info


@pytest.mark.parametrize("dpi", [300, 254.5])
@pytest.mark.parametrize("format", PICTURES)
def test_dpi_is_recorded(format, dpi):
    image = opened(Frame(patches(), dpi).encode(format))
    if format in ("png", "tiff", "jpeg"):
        assert image.info["dpi"] == pytest.approx((dpi, dpi), abs=0.5 if format == "jpeg" else 0.02)
    if format != "png":
        assert [image.getexif()[tag] for tag in (282, 283, 296)] == [dpi, dpi, 2]


@pytest.mark.parametrize("alpha", [255, 77])
def test_tiff_is_exact(alpha):
    pixels = noise(300, 400, 4)
    pixels[..., 3] = alpha
    image = opened(Frame(pixels).encode("tif"))
    assert image.mode == ("RGB" if alpha == 255 else "RGBA")
    assert np.array_equal(image.convert("RGBA"), pixels)


def test_tiff_holds_ids_and_depth_as_they_are():
    for array in np.uint32([[0, 1, 70_000]]), np.float32([[0, 0.3, 1]]):
        assert np.array_equal(opened(Frame(array).encode("tiff")), array)


@pytest.mark.parametrize(("quality", "tolerance"), [(None, 1), (95, 3)])
@pytest.mark.parametrize(("dpi", "points"), [(144, (48, 32)), (None, (72, 48))])
def test_a_pdf_page_is_the_picture_at_its_true_size(dpi, points, quality, tolerance):
    size, page = printed(Frame(patches(alpha=128), dpi).encode("pdf", quality), 96 / points[0])
    expected = centres(patches())[..., :3].copy()
    expected[0, 0] = 227, 167, 157
    assert size == pytest.approx(points)
    assert difference(centres(page), expected) <= tolerance


def test_a_pdf_page_past_200_inches_has_larger_units():
    data = Frame(patches(), 0.2).encode("pdf")
    assert b"/UserUnit 3" in data
    assert pypdfium2.PdfDocument(data)[0].get_size()[0] * 3 == pytest.approx(96 / 0.2 * 72)


@pytest.mark.parametrize("format", PICTURES)
def test_an_rgb_profile_is_converted_to_and_embedded(format):
    image = opened(Frame(patches()).encode(format, 98, ADOBE_RGB))
    assert image.info["icc_profile"] == ADOBE_RGB
    assert difference(centres(image)[0, 0, :3], (175, 81, 63)) <= 3
    expected = ImageCms.profileToProfile(Image.fromarray(patches()[..., :3]), SRGB, io.BytesIO(ADOBE_RGB))
    assert difference(centres(image), centres(expected)) <= 3


@pytest.mark.parametrize("format", ["jpeg", "tiff"])
def test_a_cmyk_profile_gives_inks_on_white_paper(press, format, tmp_path):
    (tmp_path / "press.icc").write_bytes(press)
    Frame(patches(alpha=0)).save(tmp_path / f"a.{format}", 95, tmp_path / "press.icc")
    image = Image.open(tmp_path / f"a.{format}")
    flat = Image.alpha_composite(Image.new("RGBA", (96, 64), "white"), Image.fromarray(patches(alpha=0)))
    expected = ImageCms.profileToProfile(flat.convert("RGB"), SRGB, io.BytesIO(press), outputMode="CMYK")
    assert (image.mode, image.info["icc_profile"]) == ("CMYK", press)
    assert difference(centres(image)[0, 0], 0) <= 1
    assert difference(centres(image), centres(expected)) <= 3


@pytest.mark.parametrize("quality", [None, 95])
def test_a_pdf_in_another_profile_shows_the_same_colours(press, quality):
    for profile, tolerance in (ADOBE_RGB, 4), (press, 12):  # The viewer has its own idea of the press.
        _, page = printed(Frame(patches(), 72).encode("pdf", quality, profile), 1)
        assert difference(centres(page), centres(patches())[..., :3]) <= tolerance


def test_profiles_that_cannot_serve_are_refused(press):
    only_read = next(Path(compositor.assets.__file__).parent.rglob("*.icc")).read_bytes()
    for format, profile, cause in [
        ("png", b"hello", "not an ICC profile"),
        ("png", ADOBE_RGB[:140], "damaged"),
        ("png", bytes(imagecodecs.cms_profile("gray", gamma=2.2)), "neither RGB nor CMYK"),
        ("tiff", only_read, "only to read"),
        ("png", press, "needs one of jpeg, tiff, pdf"),
        ("npy", ADOBE_RGB, "not npy"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            check_encodable(format, (1, 1), profile=profile)


def test_a_format_s_other_names():
    assert Frame(patches()).encode("jpg") == Frame(patches()).encode("JPEG")
    with pytest.raises(InvalidInput, match="not one of"):
        Frame(patches()).encode("bmp")


@pytest.mark.parametrize("opaque", [True, False])
def test_a_large_avif_is_a_grid_of_cells(monkeypatch, opaque):
    monkeypatch.setattr(avif, "_MOST_IN_ONE", 0)
    monkeypatch.setattr(avif, "_CELL_SIDE", 128)
    down, across = np.mgrid[:200, :302]
    alpha = 255 - (not opaque) * np.maximum(across - 150, 0)
    pixels = np.dstack([down, across // 2, (down + across) // 2, alpha]).astype(np.uint8)
    data = Frame(pixels, 300).encode("avif", 90)
    assert b"grid" in data
    assert difference(opened(data).convert("RGBA"), pixels) <= 5
    assert opened(data).getexif()[282] == 300
    assert opened(Frame(pixels).encode("avif", profile=ADOBE_RGB)).info["icc_profile"] == ADOBE_RGB
    odd = pixels[:199, :301]
    assert difference(opened(Frame(odd).encode("avif", 90)).convert("RGBA"), odd) <= 5

    def call_off():
        raise TimedOut("no longer wanted")

    with watched(Watch(call_off)), pytest.raises(TimedOut):
        Frame(pixels).encode("avif")
