import io
import subprocess
import sys
import zlib

import imagecodecs
import numpy as np
import pytest
import simplejpeg
from PIL import Image

from compositor.errors import InvalidInput
from compositor.frame import Frame
from tests.assets.helpers import difference, noise, picture


def decoded(data):
    return Image.open(io.BytesIO(data))


def flat(color, width=32, height=32):
    return Frame(np.full((height, width, 4), color, np.uint8))


@pytest.mark.parametrize("opaque", [True, False])
@pytest.mark.parametrize("shape", [(1, 1), (1, 300_000), (300_000, 1), (3, 200_000), (37, 53), (701, 903)])
def test_png_is_exact(shape, opaque):
    pixels = noise(*shape, 4)
    pixels[..., 3] = 255
    pixels[-1, -1, 3] -= not opaque
    data = Frame(pixels).encode()
    assert decoded(data).mode == ("RGB" if opaque else "RGBA")
    assert np.array_equal(decoded(data).convert("RGBA"), pixels)


def test_png_checksums_hold_across_bands():
    data, stream = Frame(noise(700, 900, 4)).encode()[8:], []
    while data:
        end = 8 + int.from_bytes(data[:4])
        assert zlib.crc32(data[4:end]) == int.from_bytes(data[end : end + 4])
        stream += [data[8:end]] if data[4:8] == b"IDAT" else []
        data = data[end + 4 :]
    assert len(stream) > 2
    assert len(zlib.decompress(b"".join(stream))) == 700 * (900 * 4 + 1)


def test_png_sizes(corpus):
    photo = Image.open(sorted(corpus.glob("photos/*/*.jpg"))[0]).resize((960, 540))
    file = io.BytesIO()
    photo.save(file, "PNG")
    assert len(Frame(np.asarray(photo.convert("RGBA"))).encode()) < 1.15 * file.tell()
    assert len(flat(255, 1920, 1080).encode()) < 40_000


def test_a_view_of_a_larger_array_is_encoded():
    pixels = noise(20, 30, 4)[::-1, 3:20]
    assert np.array_equal(decoded(Frame(pixels).encode()), pixels)
    assert np.array_equal(np.load(io.BytesIO(Frame(pixels).encode("npy"))), pixels)


@pytest.mark.parametrize(
    ("color", "expected"),
    [
        ((255, 0, 0, 128), (255, 127, 127)),
        ((0, 255, 0, 0), (255, 255, 255)),
        ((10, 90, 200, 255), (10, 90, 200)),
    ],
)
def test_jpeg_is_flattened_on_white(color, expected):
    assert difference(decoded(flat(color).encode("jpeg")), expected) <= 2


@pytest.mark.parametrize(("quality", "subsampling"), [(85, "420"), (95, "444")])
@pytest.mark.parametrize("shape", [(1401, 1003), (9, 40_000), (40_000, 9)])
def test_a_jpeg_made_in_strips_shows_what_one_made_whole_does(shape, quality, subsampling):
    pixels = noise(*shape, 4) | np.uint8([0, 0, 0, 255])
    whole = simplejpeg.encode_jpeg(pixels, quality, "RGBX", subsampling)
    assert np.array_equal(picture(Frame(pixels).encode("jpeg", quality)), picture(whole))


@pytest.mark.parametrize("format", ["webp", "avif"])
@pytest.mark.parametrize("alpha", [128, 255])
def test_webp_and_avif_keep_alpha(format, alpha):
    image = decoded(flat((200, 100, 50, alpha)).encode(format))
    assert image.format == format.upper()
    assert difference(image.convert("RGBA"), (200, 100, 50, alpha)) <= 3


@pytest.mark.parametrize("format", ["jpeg", "webp", "avif"])
def test_quality(format):
    frame = Frame(noise(48, 48, 4))
    assert len(frame.encode(format, 20)) < len(frame.encode(format, 90))
    with pytest.raises(InvalidInput, match="quality"):
        frame.encode(format, 0)


def test_webp_at_100_is_lossless():
    pixels = noise(20, 20, 4)
    assert np.array_equal(decoded(Frame(pixels).encode("webp", 100)), pixels)


def test_ids_and_depth():
    ids, depth = Frame(np.uint32([[0, 1, 300, 65535]])), Frame(np.float32([[0, 0.5, 1]]))
    assert imagecodecs.png_decode(ids.encode()).tolist() == [[0, 1, 300, 65535]]
    assert imagecodecs.png_decode(depth.encode()).tolist() == [[0, 0x8000, 0xFFFF]]
    for frame in ids, depth:
        assert np.array_equal(frame.image, decoded(frame.encode()))
        loaded = np.load(io.BytesIO(frame.encode("npy")))
        assert loaded.dtype == frame.array.dtype
        assert np.array_equal(loaded, frame.array)
        with pytest.raises(InvalidInput, match="png or npy"):
            frame.encode("jpeg")


@pytest.mark.parametrize(("format", "side"), [("jpeg", 65_500), ("webp", 16_383), ("avif", 32_768)])
def test_each_format_s_longest_side(format, side):
    assert decoded(flat(255, side, 2).encode(format)).width == side
    with pytest.raises(InvalidInput, match="at most"):
        flat(255, side + 1, 2).encode(format)


def test_save_goes_by_the_suffix_and_leaves_only_whole_files(tmp_path):
    flat(255).save(tmp_path / "a.JPG")
    assert Image.open(tmp_path / "a.JPG").format == "JPEG"
    with pytest.raises(InvalidInput, match=r"\.png"):
        flat(255).save(tmp_path / "a.bmp")
    (tmp_path / "folder.png").mkdir()
    with pytest.raises(OSError, match=r"folder\.png"):
        flat(255).save(tmp_path / "folder.png")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.JPG", "folder.png"]


def test_changing_the_image_leaves_the_frame_alone():
    frame = flat(255)
    frame.image.putpixel((0, 0), (1, 2, 3, 4))
    assert (frame.array == 255).all()


def test_clients_can_use_frames_without_the_engine():
    code = "import sys, compositor.frame, compositor.assets.memory\n"
    code += "sys.exit(bool({'wgpu', 'fastapi'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
