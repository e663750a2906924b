"""Files that other programs wrote, against other decoders and known targets."""

import io

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from compositor.assets.color import to_srgb
from compositor.assets.memory import to_file
from compositor.assets.resize import resize
from compositor.errors import DamagedFile
from tests.assets.helpers import difference, picture, samples, saved


def opened(path, size=None):
    return picture(path.read_bytes(), size)


def premultiplied(pixels):
    pixels = np.asarray(pixels, float)
    return np.dstack([pixels[..., :3] * pixels[..., 3:] / 255, pixels[..., 3]])


def test_every_file_opens(corpus):
    paths = [path for path in corpus.glob("formats/*/*") if path.suffix != ".txt"]
    assert len(paths) > 200
    for path in paths:
        assert opened(path).shape[:2] == samples(path.read_bytes()).shape[:2], path


def test_the_png_suite_agrees_with_pillow_s_own_decoder(corpus):
    # Pillow misses colour keys at these depths; `test_png_depths_and_transparency` has them.
    keyed = {"tbbn0g04", "tbbn2c16", "tbgn2c16", "tbwn0g16"}
    for path in corpus.glob("formats/pngsuite/*.png"):
        image = ImageOps.exif_transpose(Image.open(path))
        if image.mode == "I;16":
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        channels = 3 if path.stem in keyed else 4
        tolerance = 1 if path.stem.endswith("16") else 0
        expected = np.asarray(image.convert("RGBA"))
        assert (
            difference(to_srgb(samples(path.read_bytes()), None)[..., :channels], expected[..., :channels])
            <= tolerance
        ), path


def test_the_png_suite_s_gamma_files_show_one_picture(corpus):
    # Each has solid patches beside stripes of the same lightness, made for a gamma of 0.35 to 2.5.
    patches = [opened(path)[2:21:6, [0, 18]] for path in sorted(corpus.glob("formats/pngsuite/g??n0g16.png"))]
    assert len(patches) == 6
    assert np.ptp(patches, axis=0).max() <= 3


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9, 0.99])
def test_a_tiled_heic_without_its_last_tiles_is_damaged(corpus, share):
    data = (corpus / "formats/pillow_heif/arrow.heic").read_bytes()
    kept = data[: int(len(data) * share)]
    for cut in kept, kept.ljust(len(data), b"\0"):
        with pytest.raises(DamagedFile):
            picture(cut)


def test_all_eight_orientations_show_one_scene(corpus):
    first, *others = (opened(path, (180, 120)) for path in sorted(corpus.glob("formats/exif/*.jpg")))
    assert len(others) == 7
    for other in others:
        assert np.abs(other.astype(int) - first).mean() < 1


@pytest.mark.parametrize(
    ("name", "twin", "mean_difference"),
    [
        ("pillow/tiff_16bit_RGB.tiff", "pillow/tiff_16bit_RGB_target.png", 0.5),
        ("pillow/tiff_16bit_RGBa.tiff", "pillow/tiff_16bit_RGBa_target.png", 0.5),
        ("pillow/hopper.bmp", "pillow/hopper.png", 0),
        ("pillow/pal8topdown.bmp", "pillow/pal8.bmp", 0),
        ("pillow/rgb32.bmp", "pillow/rgb24.bmp", 0),
        ("pillow/hopper_orientation_6.webp", "pillow/hopper.png", 6),
        ("pillow/avif_hopper.avif", "pillow/hopper.png", 6),
        ("pillow/transparent.webp", "pillow/transparent.png", 2),
        ("pillow_heif/LA_8__128x128.heif", "pillow_heif/LA_8__128x128.png", 1),
        ("pillow_heif/RGBA_8__128x128.heif", "pillow_heif/RGBA_8__128x128.png", 1),
        ("pillow_heif/RGBA_10__128x128.heif", "pillow_heif/RGBA_16__128x128.png", 1),
    ],
)
def test_a_file_looks_like_its_twin(corpus, name, twin, mean_difference):
    actual = premultiplied(opened(corpus / "formats" / name))
    expected = premultiplied(Image.open(corpus / "formats" / twin).convert("RGBA"))
    assert np.abs(actual - expected).mean() <= mean_difference


def test_cmyk_with_no_profile_is_read_as_print(corpus):
    tagged, bare = (opened(path, (200, 100)) for path in sorted(corpus.glob("formats/sharp/*CMYK*")))
    assert np.abs(tagged.astype(int) - bare).mean() < 3


@pytest.mark.parametrize("name", ["pil_sample_cmyk.jpg", "tiff_strip_cmyk_jpeg.tif"])
def test_the_small_press_profile_agrees_with_a_full_one(corpus, name):
    full = Image.open(corpus / "formats/sharp/Channel_digital_image_CMYK_color.jpg").info["icc_profile"]
    path, srgb = corpus / "formats/pillow" / name, ImageCms.createProfile("sRGB")
    expected = ImageCms.profileToProfile(Image.open(path), io.BytesIO(full), srgb, outputMode="RGB")
    assert np.abs(premultiplied(opened(path)) - premultiplied(expected.convert("RGBA"))).mean() <= 2


def test_profiles(corpus):
    def profile(name):
        return Image.open(corpus / "formats/sharp" / name).info["icc_profile"]

    orange = saved(Image.new("RGBA", (900, 900), (200, 100, 50, 3)), "PNG", icc_profile=profile("p3.png"))
    assert difference(picture(orange), (215, 93, 31, 3)) <= 1
    press = profile("Channel_digital_image_CMYK_color.jpg")
    for format in "JPEG", "TIFF":
        cyan = saved(Image.new("CMYK", (16, 16), (255, 0, 0, 0)), format, icc_profile=press)
        assert difference(picture(cyan), (0, 174, 239, 255)) <= 3


@pytest.mark.parametrize(
    "name",
    [
        "exif/Landscape_6.jpg",
        "sharp/Channel_digital_image_CMYK_color.jpg",
        "pillow/pil123p.png",
        "sharp/p3.png",
        "pngsuite/g10n2c08.png",
        "pngsuite/ccwn3p08.png",
    ],
)
def test_an_image_opened_in_pillow_equals_its_file(corpus, name):
    path = corpus / "formats" / name
    assert difference(picture(to_file(Image.open(path))), opened(path)) <= 1


def test_small_levels_of_a_jpeg_stay_close_to_the_whole_decoding(corpus):
    for path in sorted(corpus.glob("photos/*/*.jpg"))[:2]:
        whole = opened(path)
        for factor in 8, 16, 32:
            size = whole.shape[1] // factor, whole.shape[0] // factor
            assert (np.abs(opened(path, size).astype(int) - resize(whole, size)) > 2).mean() < 0.002
