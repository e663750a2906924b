"""A file with all its pixels opens, and one without them is damaged. Any other refusal says what the file is."""

import re
import struct

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from compositor.errors import CompositorError, DamagedFile, LimitExceeded, UnsupportedFile
from compositor.util.heif import Item, read_items, write_items
from tests.assets.helpers import chunk, exif, exr, noise, picture, saved, tiff

PIXELS = noise(12, 12, 3).repeat(8, 0).repeat(8, 1)
JPEGS = {
    "plain": saved(PIXELS, "JPEG"),
    "grey": saved(PIXELS[..., 0], "JPEG"),
    "progressive": saved(PIXELS, "JPEG", progressive=True),
    "restarts": saved(PIXELS, "JPEG", restart_marker_blocks=2),
}


def with_exif_last(format):
    items, primary = read_items(saved(PIXELS, format))
    note = Item(b"Exif", [memoryview(bytes(4) + exif(1)[6:] + bytes(99))], links={b"cdsc": [1]})
    return write_items([items[primary], note], b"avifmif1" if format == "AVIF" else b"heicmif1")


@pytest.mark.parametrize("size", [None, (12, 12)])
@pytest.mark.parametrize("kind", JPEGS)
def test_a_jpeg_with_an_irregular_end_equals_the_whole_one(kind, size):
    data = JPEGS[kind]
    for irregular in data[:-2], data[:-1], data[:-2] + bytes(40) + data[-2:]:
        assert np.array_equal(picture(irregular, size), picture(data, size))


@pytest.mark.parametrize(
    ("data", "spare"),
    [
        (saved(PIXELS, "PNG"), 20),
        (saved(PIXELS, "PNG")[:-12] + chunk(b"tEXt", b"Comment\0hello") + chunk(b"IEND"), 40),
        (saved(PIXELS, "GIF"), 2),
        (saved(PIXELS, "WEBP", exif=exif(1)), 30),
        (saved(PIXELS, "TIFF") + bytes(20), 20),
        (with_exif_last("AVIF"), 110),
        (with_exif_last("HEIF"), 110),
    ],
    ids=["PNG", "PNG with text", "GIF", "WebP", "TIFF", "AVIF", "HEIC"],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_what_follows_the_pixels_may_be_missing(data, spare):
    whole = picture(data)
    for lost in {1, 2, spare // 2, spare - 1, spare}:
        assert np.array_equal(picture(data[:-lost]), whole)
    with pytest.raises(DamagedFile):
        picture(data[: -spare - 40])


@pytest.mark.parametrize("kind", JPEGS)
def test_a_jpeg_cut_anywhere_in_its_pixels_is_damaged(kind):
    data = JPEGS[kind]
    markers = [found.start() for found in re.finditer(rb"\xff[\xda\xc4\xd0-\xd7]", data)]
    for end in [*markers, *range(10, len(data) - 8, 97)]:
        with pytest.raises(DamagedFile):
            picture(data[:end])
    if kind != "progressive":  # There the end mark says that no finer scans were meant to follow.
        with pytest.raises(DamagedFile):
            picture(data[:-60] + data[-2:])


def test_a_png_with_one_byte_changed_is_damaged():
    data = bytearray(saved(PIXELS, "PNG", compress_level=0))
    data[500] ^= 1
    with pytest.raises(DamagedFile, match="checksum"):
        picture(bytes(data))


def test_a_jpeg_that_lost_whole_restart_intervals_is_damaged():
    data = JPEGS["restarts"]
    first, second = (found.start() for found in list(re.finditer(rb"\xff\xd0", data))[:2])
    with pytest.raises(DamagedFile):
        picture(data[:first] + data[second:])


@pytest.mark.parametrize("format", ["AVIF", "HEIF"])
def test_past_a_limit_is_not_damaged(format):
    data = saved(PIXELS, format).replace(struct.pack(">II", 96, 96), struct.pack(">II", 17_000, 17_000))
    with pytest.raises(LimitExceeded, match="17,000×17,000"):
        picture(data)
    if format == "AVIF":
        with pytest.raises(LimitExceeded, match="decoder takes at most"):
            picture(data, max_image_pixels=10**9)


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"%PDF-1.7\n\xe2\xe3", "this is a PDF"),
        (b"8BPS\0\1", "Photoshop"),
        (b"PK\3\4" + bytes(40), "zip"),
        (b"RIFF\0\0\0\0AVI ", "AVI video"),
        (b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        (b'{"error": "expired"}', "JSON"),
        (b"Not found", "this is text"),
        (saved(PIXELS, "JPEG2000"), "JPEG 2000"),
        (JPEGS["plain"].replace(b"\xff\xc0\0\x11\x08", b"\xff\xc1\0\x11\x0c"), "12-bit JPEG"),
        (bytes(range(7, 99)), "is not PNG"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_kind_of_file(data, kind):
    with pytest.raises(UnsupportedFile, match=kind):
        picture(data)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP"])
def test_changed_bytes_give_a_picture_or_an_error_with_no_raw_bytes(format):
    data, random, causes = saved(PIXELS[:64, :64], format, exif=exif(6)), np.random.default_rng(1), []
    for _ in range(60):
        changed = np.frombuffer(data, np.uint8).copy()
        changed[random.integers(0, min(len(data), 400), 3)] = random.integers(0, 256, 3)
        try:
            assert picture(changed.tobytes(), max_image_pixels=10**6).shape[2] == 4
        except CompositorError as error:
            causes.append(str(error))
    assert causes
    assert not [cause for cause in causes if re.search(r"\\x|\bb'|[^ -~×]", cause)]


def test_a_flood_of_empty_chunks_is_past_a_limit():
    data = saved(PIXELS, "PNG")
    with pytest.raises(LimitExceeded, match="chunks"):
        picture(data[:33] + chunk(b"IDAT") * 300_000 + data[33:])


def every_kind():
    small = PIXELS[::4, ::4].copy()
    image, deep = Image.fromarray(small), small * np.uint16(257)
    packings = "raw", "tiff_lzw", "packbits", "tiff_adobe_deflate", "jpeg"
    yield from {format: saved(small, format) for format in ("PNG", "WEBP", "AVIF", "GIF", "BMP")}.items()
    yield from {
        f"TIFF {name}": saved(small, "TIFF", compression=name, strip_size=800) for name in packings
    }.items()
    yield "TIFF palette", saved(image.convert("P"), "TIFF", compression="tiff_lzw")
    yield "TIFF with alpha", saved(image.convert("RGBA"), "TIFF", compression="tiff_lzw")
    yield "TIFF fax", saved(image.convert("1"), "TIFF", compression="group4")
    yield "TIFF tiles", tiff(deep, photometric="rgb", tile=(16, 16), compression="lzw")
    yield "JPEG XL", bytes(imagecodecs.jpegxl_encode(small, effort=1))
    yield "OpenEXR", exr({"RGB": np.float16(small / 255)})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("data", [pytest.param(data, id=name) for name, data in every_kind()])
def test_a_file_cut_anywhere_is_right_or_damaged(data):
    whole = picture(data)
    for end in {*range(40, len(data), 1 + len(data) // 20), *range(max(len(data) - 200, 40), len(data), 3)}:
        try:
            assert np.array_equal(picture(data[:end]), whole), end
        except DamagedFile:
            continue
